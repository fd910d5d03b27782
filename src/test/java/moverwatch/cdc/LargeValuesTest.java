package moverwatch.cdc;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.Reader;
import java.io.StringReader;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import moverwatch.change.Condenser;
import moverwatch.change.LongText;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class LargeValuesTest {
    @Test
    void everyPieceCountsAsProgress() throws Exception {
        var pieces = new AtomicInteger();

        new LargeValues(new Condenser(null), pieces::incrementAndGet).text(new StringReader("x".repeat(512_000)));

        assertThat(pieces.get()).isGreaterThanOrEqualTo(1000);
    }

    private static final String[] PARTS = {"a", "É", "😀", " ", "\u00A0", "\n"};

    @Property(tries = 50, seed = "1")
    void aStreamedValueIsCondensedAsAWholeOneIs(@ForAll long seed) throws SQLException {
        var random = new Random(seed);
        var text = new StringBuilder();
        while (text.length() < 70_000) {
            text.append(PARTS[random.nextInt(PARTS.length)].repeat(random.nextInt(3000)));
        }
        var condenser = new Condenser("key");
        var streamed = (LongText) new LargeValues(condenser, () -> {}).text(new StringReader(text.toString()));
        String trimmed = text.toString().replace('\u00A0', ' ').strip();

        assertThat(streamed).isEqualTo(condenser.condense(text.toString()));
        assertThat(streamed.length()).isEqualTo(trimmed.codePointCount(0, trimmed.length()));
    }

    @Test
    void tensOfMegabytesAreReadInPiecesAndOnlyTheirStartIsKept() throws SQLException {
        var spaces = new Reader() {
            private long position;

            @Override
            public int read(char[] buffer, int offset, int length) {
                Arrays.fill(buffer, offset, offset + length, ' ');
                buffer[offset] = position == 0 ? 'a' : ' ';
                position += length;
                return position > 20_000_000 ? -1 : length;
            }

            @Override
            public void close() {}
        };
        var condenser = new Condenser("key");
        var text = (LongText) new LargeValues(condenser, () -> {}).text(spaces);

        assertThat(text.head()).isEqualTo("a");
        assertThat(text.digest())
                .isEqualTo(condenser.condense("A").digest())
                .isNotEqualTo(new Condenser("other").condense("A").digest());
    }
}
