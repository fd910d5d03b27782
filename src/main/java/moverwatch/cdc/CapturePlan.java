package moverwatch.cdc;

import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingInt;
import static java.util.Objects.requireNonNull;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import moverwatch.base.Code;
import moverwatch.base.Problem;
import moverwatch.change.Layout;
import moverwatch.change.Lsn;
import moverwatch.change.LsnRange;
import moverwatch.config.TableConfig;
import moverwatch.config.TableName;

/**
 * Which capture instance serves which LSNs of a table. It follows from the catalog alone: at any LSN, the best instance
 * whose low-water mark is not above it. So a hand-over needs no state, and a gap is an LSN that none covers.
 *
 * @param wanted the key and the listed columns, in the table's order
 */
public record CapturePlan(TableConfig config, SourceTable table, List<SourceTable.Column> wanted) {
    /** A range and the instance that it is read from. */
    public record Segment(CaptureInstance instance, LsnRange range) {}

    /** How well an instance suits the config, worst first. */
    public enum Suitability {
        LACKS_COLUMNS,
        OURS_WITH_MORE,
        THEIRS,
        OURS_EXACTLY
    }

    public TableName name() {
        return table.name();
    }

    public Suitability fit(CaptureInstance instance) {
        if (!instance.columns()
                .keySet()
                .containsAll(wanted.stream().map(SourceTable.Column::id).toList())) {
            return Suitability.LACKS_COLUMNS;
        }
        if (!instance.isOurs()) {
            return Suitability.THEIRS;
        }
        return instance.columns().size() == wanted.size() ? Suitability.OURS_EXACTLY : Suitability.OURS_WITH_MORE;
    }

    /** The instance that new changes are, or will be, read from. */
    public Optional<CaptureInstance> best() {
        return usable().max(ranking());
    }

    /** Whether an instance has all the wanted columns. */
    public boolean isCaptured() {
        return best().filter(instance -> fit(instance) != Suitability.LACKS_COLUMNS)
                .isPresent();
    }

    public Optional<CaptureInstance> instanceAt(Lsn position) {
        return usable().filter(instance -> instance.covers(position)).max(ranking());
    }

    /** The instance that reaches furthest back. */
    public Optional<CaptureInstance> earliest() {
        return usable().filter(instance -> instance.start() != null)
                .min(comparing(instance -> requireNonNull(instance.start())));
    }

    /** Whether the instance that serves this position has the column. */
    public boolean captures(SourceTable.Column column, Lsn position) {
        return instanceAt(position)
                .filter(instance -> instance.columns().containsKey(column.id()))
                .isPresent();
    }

    /** The wanted column of a name, whatever its letter case. */
    public Optional<SourceTable.Column> column(String name) {
        return wanted.stream()
                .filter(column -> column.name().equalsIgnoreCase(name))
                .max(comparing(column -> column.name().equals(name)));
    }

    public boolean isHashed(String column) {
        return config.hash().stream().anyMatch(column::equalsIgnoreCase);
    }

    public Optional<Lsn> lowWaterMark() {
        return earliest().map(CaptureInstance::start);
    }

    /** The range, cut at the hand-over if there is one in it. Empty when its start is not covered. */
    public List<Segment> segments(LsnRange range) {
        Optional<CaptureInstance> first = instanceAt(range.from());
        if (range.isEmpty() || first.isEmpty()) {
            return List.of();
        }
        CaptureInstance last = instanceAt(range.to()).orElseThrow();
        if (last.equals(first.get())) {
            return List.of(new Segment(last, range));
        }
        Lsn handOver = requireNonNull(last.start());
        return List.of(
                new Segment(first.get(), new LsnRange(range.from(), handOver.previous())),
                new Segment(last, new LsnRange(handOver, range.to())));
    }

    /** An unreadable change table looks empty, so this comes before any conclusion from an instance. */
    public void requireReadable(CaptureInstance instance) {
        if (!instance.readable()) {
            throw new Problem(
                    Code.SQL_PERMISSION_MISSING,
                    "The login lacks the SELECT permission on the change table of " + name()
                            + ". Have a DBA run: GRANT SELECT" + " ON cdc." + TableName.quote(instance.name() + "_CT")
                            + " TO moverwatch;");
        }
    }

    public Layout layout(CaptureInstance instance) {
        List<SourceTable.Column> columns = captured(instance);
        List<Integer> key = key().sorted(comparingInt(SourceTable.Column::keyOrdinal))
                .map(columns::indexOf)
                .toList();
        List<String> uncaptured = wanted.stream()
                .filter(column -> !columns.contains(column))
                .map(SourceTable.Column::name)
                .toList();
        return new Layout(
                columns.stream()
                        .map(column ->
                                shipped(column, capturedAs(instance, column).orElseThrow()))
                        .toList(),
                key,
                uncaptured);
    }

    /** The columns that records will have once an instance captures them all. */
    public List<Layout.Column> wantedColumns() {
        return wanted.stream()
                .map(column -> shipped(column, new CaptureInstance.Column(column.name(), 0)))
                .toList();
    }

    private Layout.Column shipped(SourceTable.Column column, CaptureInstance.Column captured) {
        return new Layout.Column(captured.name(), captured.ordinal(), column.keepsBefore(), isHashed(column.name()));
    }

    /** A column that was dropped and added again has its history under its old id. */
    private Optional<CaptureInstance.Column> capturedAs(CaptureInstance instance, SourceTable.Column column) {
        return Optional.ofNullable(instance.columns().get(column.id()))
                .or(() -> instance.columns().entrySet().stream()
                        .filter(old -> old.getValue().name().equalsIgnoreCase(column.name()))
                        .filter(old -> table.columns().stream().noneMatch(present -> present.id() == old.getKey()))
                        .map(Map.Entry::getValue)
                        .findFirst());
    }

    /** The wanted columns that an instance has values for, in the order of its {@link #layout}. */
    public List<SourceTable.Column> captured(CaptureInstance instance) {
        return wanted.stream()
                .filter(column -> capturedAs(instance, column).isPresent())
                .sorted(comparingInt(
                        column -> capturedAs(instance, column).orElseThrow().ordinal()))
                .toList();
    }

    private Stream<SourceTable.Column> key() {
        return wanted.stream().filter(column -> column.keyOrdinal() > 0);
    }

    private Stream<CaptureInstance> usable() {
        return table.instances().stream()
                .filter(instance -> key().allMatch(column -> instance.columns().containsKey(column.id())));
    }

    /** Of two that both lack columns, the newer of ours has those that were shipped last, and they must go on. */
    private Comparator<CaptureInstance> ranking() {
        return comparing(this::fit)
                .thenComparing(CaptureInstance::isOurs)
                .thenComparing(CaptureInstance::created)
                .thenComparing(CaptureInstance::name);
    }
}
