package moverwatch.baseline;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.LongPredicate;
import java.util.stream.IntStream;
import moverwatch.cdc.CaptureInstance;
import moverwatch.cdc.CapturePlan;
import moverwatch.change.Change;
import moverwatch.change.Encoder;
import moverwatch.change.Layout;
import moverwatch.change.Lsn;
import moverwatch.spill.SpillIndex;
import moverwatch.spill.SpillLog;
import org.jspecify.annotations.Nullable;

/**
 * The first known values of columns that were added to the config, for changes from before CDC captured them. The table
 * is read when the first is asked for, and its values are kept outside the heap.
 */
public final class StandIns implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    private final PastTable past;
    private final CapturePlan plan;
    private final Columns columns;
    private final SpillLog log = new SpillLog();
    private final SpillIndex index = new SpillIndex();
    private boolean loaded;

    public StandIns(PastTable past, CapturePlan plan) {
        this.past = past;
        this.plan = plan;
        columns = Columns.of(plan.wanted());
    }

    /** The layout with these columns after its own. Records still name them as incomplete. */
    public Layout extend(Layout layout) {
        List<Layout.Column> all = new ArrayList<>(layout.columns());
        missingFrom(layout).forEach(name -> all.add(new Layout.Column(name, 0, true, plan.isHashed(name))));
        return new Layout(all, layout.key(), layout.uncaptured());
    }

    /** Gives a change of a layout the columns that that lacks, or nothing if its row was gone before any value was known. */
    public Function<Change, Optional<Change>> filling(Layout layout) {
        int[] places = missingFrom(layout).stream().mapToInt(columns::indexOf).toArray();
        if (places.length == 0) {
            return Optional::of;
        }
        return change -> find(layout.rowKey(change.image()))
                .filter(known -> IntStream.of(places).noneMatch(place -> Change.UNAVAILABLE.equals(known.get(place))))
                .map(known -> change.map(image -> {
                    List<@Nullable Object> filled = new ArrayList<>(image);
                    IntStream.of(places).forEach(place -> filled.add(known.get(place)));
                    return filled;
                }));
    }

    private static List<String> missingFrom(Layout layout) {
        return layout.uncaptured().stream()
                .filter(name -> layout.columns().stream()
                        .noneMatch(column -> column.name().equalsIgnoreCase(name)))
                .toList();
    }

    private synchronized Optional<List<@Nullable Object>> find(String key) {
        if (!loaded) {
            load();
            loaded = true;
        }
        long position = index.find(key.getBytes(UTF_8), has(key));
        if (position == SpillIndex.NONE) {
            return Optional.empty();
        }
        ByteBuffer entry = log.entry(position);
        Encoder.readSlice(entry);
        return Optional.of(Encoder.readValues(entry));
    }

    private void load() {
        try (var versions = new RowVersions()) {
            past.read(plan, plan.wanted(), StandIns::firstCaptured, PATIENCE, () -> {}, versions);
            var entry = new Encoder();
            versions.forEachPart(byKey -> byKey.forEach((key, row) -> {
                RowVersions.Image image = row.present;
                if (image != null) {
                    long position = log.end();
                    log.add(entry.clear()
                            .text(key)
                            .values(image.columns().into(columns).apply(image.values()))
                            .written());
                    index.put(key.getBytes(UTF_8), position, has(key));
                }
            }));
        }
    }

    /** Where no instance has all the columns yet, the table's present values are the first known. */
    private static Optional<Lsn> firstCaptured(CapturePlan now) {
        return now.best()
                .map(CaptureInstance::start)
                .filter(start -> now.wanted().stream().allMatch(column -> now.captures(column, start)));
    }

    private LongPredicate has(String key) {
        return position -> Encoder.readText(log.entry(position)).equals(key);
    }

    @Override
    public synchronized void close() {
        log.close();
    }
}
