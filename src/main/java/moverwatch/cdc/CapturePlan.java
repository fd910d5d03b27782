package moverwatch.cdc;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;

import java.util.Comparator;
import java.util.List;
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
        if (captured(instance).size() < wanted.size()) {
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
        List<SourceTable.Column> columns = captured(instance).stream()
                .sorted(comparing(column -> capturedAs(instance, column).ordinal()))
                .toList();
        List<Integer> key = key().sorted(comparing(SourceTable.Column::keyOrdinal))
                .map(columns::indexOf)
                .toList();
        List<String> uncaptured = wanted.stream()
                .filter(column -> !instance.columns().containsKey(column.id()))
                .map(SourceTable.Column::name)
                .toList();
        return new Layout(
                columns.stream()
                        .map(column -> shipped(column, capturedAs(instance, column)))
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
        boolean hashed = config.hash().stream().anyMatch(column.name()::equalsIgnoreCase);
        return new Layout.Column(captured.name(), captured.ordinal(), column.keepsBefore(), hashed);
    }

    private static CaptureInstance.Column capturedAs(CaptureInstance instance, SourceTable.Column column) {
        return requireNonNull(instance.columns().get(column.id()));
    }

    private List<SourceTable.Column> captured(CaptureInstance instance) {
        return wanted.stream()
                .filter(column -> instance.columns().containsKey(column.id()))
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
