package moverwatch.baseline;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import moverwatch.base.Digest;
import moverwatch.change.Change;
import moverwatch.change.Encoder;
import moverwatch.change.Lsn;
import moverwatch.state.Baseline;
import org.jspecify.annotations.Nullable;

/** Finds what differs between a baseline and the table, and hands over the table's rows for the next baseline. */
final class Comparison {
    private final Baseline baseline;
    private final Columns columns;
    private final int operation;
    private final BiPredicate<List<@Nullable Object>, List<@Nullable Object>> sameKey;
    private final BiConsumer<String, ByteBuffer> rows;
    private final Consumer<Change> differences;
    private final IdentityHashMap<Columns, UnaryOperator<List<@Nullable Object>>> projections = new IdentityHashMap<>();
    private final IdentityHashMap<Columns, List<Columns.@Nullable Column>> counterparts = new IdentityHashMap<>();
    private final IdentityHashMap<Columns, Boolean> alike = new IdentityHashMap<>();
    private final Encoder encoder = new Encoder();
    private final MessageDigest sha256 = Digest.sha256();

    long tableRows;
    long inserted;
    long updated;
    long deleted;
    /** Values that a column lost when it was dropped and added again. */
    long emptied;

    /**
     * Nothing differs from a baseline that has yet to be taken.
     *
     * @param sameKey asks the database whether two rows of {@code columns} have one key
     */
    Comparison(
            Baseline baseline,
            Columns columns,
            int operation,
            BiPredicate<List<@Nullable Object>, List<@Nullable Object>> sameKey,
            BiConsumer<String, ByteBuffer> rows,
            Consumer<Change> differences) {
        this.baseline = baseline;
        this.columns = columns;
        this.operation = operation;
        this.sameKey = sameKey;
        this.rows = rows;
        this.differences = differences;
    }

    void compare(Map<String, RowVersions.Versions> byKey) {
        Map<String, RowVersions.Image> gone = new LinkedHashMap<>();
        Map<String, List<String>> goneByFoldedKey = new HashMap<>();
        byKey.forEach((key, versions) -> {
            if (versions.present == null && versions.baseline != null) {
                gone.put(key, versions.baseline);
                goneByFoldedKey
                        .computeIfAbsent(RowVersions.folded(key), folded -> new ArrayList<>())
                        .add(key);
            }
        });
        byKey.forEach((key, versions) -> {
            RowVersions.Image present = versions.present;
            RowVersions.Image old = versions.baseline;
            if (present == null) {
                return;
            }
            // A key that is only spelt differently is the same row, if the column's collation says so.
            for (String other : old != null || gone.isEmpty()
                    ? List.<String>of()
                    : goneByFoldedKey.getOrDefault(RowVersions.folded(key), List.of())) {
                RowVersions.Image candidate = gone.get(other);
                if (old == null && candidate != null && sameKey.test(project(candidate), project(present))) {
                    old = gone.remove(other);
                }
            }
            compare(key, old, present);
        });
        gone.forEach((key, old) -> {
            List<@Nullable Object> before = project(old);
            IntStream.range(0, before.size())
                    .filter(i -> !baseline.covers(columns.list().get(i).name()))
                    .forEach(i -> before.set(i, Change.UNAVAILABLE));
            deleted++;
            differences.accept(change(key, before, null));
        });
    }

    private void compare(String key, RowVersions.@Nullable Image old, RowVersions.Image present) {
        tableRows++;
        boolean asItIs = isAlike(present.columns());
        if (asItIs
                && (old == null
                        ? !baseline.isTaken()
                        : isAlike(old.columns()) && old.bytes().equals(present.bytes()))) {
            rows.accept(key, present.bytes());
            return;
        }
        List<@Nullable Object> after = project(present);
        if (old == null) {
            if (baseline.isTaken()) {
                inserted++;
                differences.accept(change(
                        key,
                        null,
                        after.stream()
                                .map(value -> Change.UNAVAILABLE.equals(value) ? null : value)
                                .toList()));
            }
        } else {
            List<@Nullable Object> before = project(old);
            List<Columns.@Nullable Column> was = counterparts.computeIfAbsent(old.columns(), this::counterparts);
            List<@Nullable Object> shownAfter = new ArrayList<>(after);
            for (int i = 0; i < after.size(); i++) {
                Columns.Column then = was.get(i);
                if (Change.UNAVAILABLE.equals(after.get(i))) {
                    // CDC has no old value of a text column that changed later, so the baseline's must do.
                    after.set(i, then == null ? Change.UNAVAILABLE : before.get(i));
                    shownAfter.set(i, Change.UNAVAILABLE.equals(after.get(i)) ? null : after.get(i));
                }
                if (then != null
                        && then.id() != columns.list().get(i).id()
                        && before.get(i) != null
                        && after.get(i) == null) {
                    emptied++;
                }
                if (then == null || !differs(then, before.get(i), columns.list().get(i), after.get(i))) {
                    before.set(i, shownAfter.get(i));
                }
            }
            if (!before.equals(shownAfter)) {
                updated++;
                differences.accept(change(key, before, shownAfter));
            }
        }
        rows.accept(key, encoder.clear().values(after).written());
    }

    /** A column that was dropped and added again is empty until someone fills it, which moves nobody. */
    private static boolean differs(
            Columns.Column then, @Nullable Object old, Columns.Column now, @Nullable Object value) {
        return !Change.UNAVAILABLE.equals(old)
                && !(then.id() != now.id() && value == null)
                && !SameValue.test(old, then.type(), value, now.type());
    }

    /** For each of our columns, what it was in a stored row, if the baseline can vouch for it. */
    private List<Columns.@Nullable Column> counterparts(Columns stored) {
        return columns.list().stream()
                .<Columns.@Nullable Column>map(column -> {
                    int place = stored.indexOf(column.name());
                    if (place < 0 || !baseline.covers(column.name())) {
                        return null;
                    }
                    // The journal has an old instance's column under the id that its name has now.
                    Columns.Column found = stored.list().get(place);
                    int id = baseline.columnIds().getOrDefault(column.name().toLowerCase(Locale.ROOT), found.id());
                    return new Columns.Column(found.name(), id, found.type(), found.keyOrdinal(), false);
                })
                .toList();
    }

    private boolean isAlike(Columns other) {
        return alike.computeIfAbsent(other, columns::equals);
    }

    private List<@Nullable Object> project(RowVersions.Image image) {
        return projections
                .computeIfAbsent(image.columns(), stored -> stored.into(columns))
                .apply(image.values());
    }

    /** Its id comes from its shipment's LSN and from the key. */
    private Change change(String key, @Nullable List<@Nullable Object> before, @Nullable List<@Nullable Object> after) {
        long ordinal = inserted + updated + deleted;
        Lsn keyDigest = Lsn.of(Arrays.copyOf(sha256.digest(key.getBytes(UTF_8)), 10));
        return new Change(Lsn.ZERO, keyDigest, operation, ordinal, ordinal, Instant.EPOCH, before, after);
    }
}
