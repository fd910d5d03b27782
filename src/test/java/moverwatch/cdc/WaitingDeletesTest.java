package moverwatch.cdc;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import moverwatch.change.Layout;
import moverwatch.change.LongText;
import moverwatch.change.Lsn;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class WaitingDeletesTest {
    private static final Layout KEYED_BY_FIRST = new Layout(List.of(), List.of(0), List.of());

    @Property(tries = 15, seed = "1")
    void pairsAsAListInMemoryWould(@ForAll long seed) {
        var random = new Random(seed);
        List<Delete> model = new ArrayList<>();
        Map<Object, Delete> lastByKey = new HashMap<>();
        try (var deletes = new WaitingDeletes(KEYED_BY_FIRST)) {
            for (int ordinal = 1; ordinal <= 600; ordinal++) {
                List<Object> image = image(random);
                if (random.nextInt(600) > ordinal - 100) {
                    var delete = new Delete(new Lsn(-1, ordinal), ordinal, image);
                    deletes.add(delete);
                    model.add(delete);
                    lastByKey.put(image.getFirst(), delete);
                    continue;
                }
                Lsn seqval = random.nextBoolean() && !model.isEmpty()
                        ? model.getFirst().seqval()
                        : new Lsn(-1, random.nextInt(1200));
                Delete expected = model.stream()
                        .filter(delete -> delete.seqval().equals(seqval))
                        .findFirst()
                        .or(() -> Optional.ofNullable(lastByKey.get(image.getFirst()))
                                .filter(model::contains))
                        .orElse(null);
                model.remove(expected);
                assertThat(deletes.take(seqval, image)).isEqualTo(expected);
            }
            List<Delete> unpaired = new ArrayList<>();
            deletes.giveUp(unpaired::add);
            assertThat(unpaired).isEqualTo(model);
        }
    }

    @Test
    void findsEachOfMoreDeletesThanTheIndexKeepsInMemory() {
        int count = 200_000;
        try (var deletes = new WaitingDeletes(KEYED_BY_FIRST)) {
            for (long id = 1; id <= count; id++) {
                deletes.add(new Delete(new Lsn(id, 0), id, List.of(id)));
            }
            long paired = IntStream.range(0, count)
                    .mapToLong(i -> count - i)
                    .filter(id ->
                            deletes.take(new Lsn(id, (int) id % 2), List.of(id)).ordinal() == id)
                    .count();
            assertThat(paired).isEqualTo(count);
        }
    }

    private static List<Object> image(Random random) {
        return Arrays.asList(
                "key " + random.nextInt(1000),
                null,
                random.nextBoolean(),
                random.nextLong(),
                random.nextFloat(),
                random.nextDouble(),
                "é😀".repeat(random.nextInt(3000)),
                new LongText("😀".repeat(LongText.HEAD), random.nextLong(), "d".repeat(32), "e".repeat(64)));
    }
}
