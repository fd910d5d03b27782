package moverwatch.capture;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import java.util.List;
import java.util.Optional;
import moverwatch.base.Code;
import moverwatch.base.Problem;
import moverwatch.base.Text;
import moverwatch.cdc.CaptureInstance;
import moverwatch.cdc.CapturePlan;
import moverwatch.cdc.ServerFacts;
import moverwatch.change.Lsn;
import moverwatch.config.TableName;
import moverwatch.state.Shipment;
import moverwatch.state.TrackedTable;
import org.jspecify.annotations.Nullable;

/** Whether CDC still holds everything after a table's checkpoint, and if not, the facts. */
record Continuity(ServerFacts server, CapturePlan plan, TrackedTable table) {
    /** A stretch of a table's history that CDC cannot supply. */
    record Gap(Code code, TableName table, String facts) {
        Problem problem() {
            return new Problem(
                    code,
                    facts + " Review that period by other means, then run: moverwatch accept-gap "
                            + Text.shellWord(table.toString()));
        }
    }

    void requireWhole() {
        Problem.throwIfPresent(breach().map(Gap::problem));
    }

    /** The first of these that has to be sent again and cannot be. */
    Optional<Gap> lostAmong(List<Shipment> unconfirmed) {
        return unconfirmed.stream()
                .filter(Shipment::needsSending)
                .flatMap(shipment -> lost(shipment).stream())
                .findFirst();
    }

    /** What keeps the table from being read on, until an operator accepts it. */
    Optional<Gap> breach() {
        return restore()
                .or(this::gap)
                .or(this::replacedTable)
                .or(this::replacedColumn)
                .or(this::uncapturedColumn);
    }

    Optional<Gap> restore() {
        String fork = table.identity().recoveryFork();
        if (fork != null && server.recoveryFork() != null && !fork.equalsIgnoreCase(server.recoveryFork())) {
            return restored("its recovery fork changed from " + fork + " to " + server.recoveryFork());
        }
        return isAheadOfLog()
                ? restored("CDC's log ends at " + place(server.maxLsn(), server.maxLsnTime()))
                : Optional.empty();
    }

    /** A new instance can start above max LSN, and the checkpoint then rightly waits just before it. */
    boolean isAheadOfLog() {
        return table.checkpoint().isAfter(server.maxLsn())
                && plan.instanceAt(table.checkpoint()).isPresent()
                && plan.table().instances().stream()
                        .noneMatch(instance -> table.checkpoint().next().equals(instance.start()));
    }

    private Optional<Gap> restored(String evidence) {
        return stop(
                Code.DATABASE_RESTORED,
                "The database was restored: " + evidence + ", and the checkpoint of " + plan.name() + " is "
                        + checkpoint()
                        + ". Changes and inbox rows from after the restore point are"
                        + " gone, and reviews that they started may run again.");
    }

    Optional<Gap> gap() {
        if (!table.started() || plan.instanceAt(table.checkpoint().next()).isPresent()) {
            return Optional.empty();
        }
        Optional<CaptureInstance> earliest = plan.earliest();
        Instant checkpointTime = table.checkpointTime();
        boolean recreated = earliest.isEmpty()
                || (checkpointTime != null && earliest.get().created().isAfter(checkpointTime));
        return stop(
                Code.GAP,
                "Changes of " + plan.name() + " after " + checkpoint() + " and before "
                        + resumption()
                        + " may be lost: "
                        + (recreated ? "its capture instance was dropped or re-created" : "CDC's cleanup removed them")
                        + " before they were read.");
    }

    /** A shipment that the workspace has not shown whole, and that CDC can no longer supply. */
    Optional<Gap> lost(Shipment shipment) {
        if (plan.instanceAt(shipment.range().from()).isPresent()) {
            return Optional.empty();
        }
        // Until a shipment has been read whole, only a time before its first commit is known.
        String period = shipment.sending().sends() == 0
                ? "after " + shipment.contents().firstCommit()
                : shipment.contents().firstCommit() + " to "
                        + shipment.contents().lastCommit();
        return stop(
                Code.GAP,
                "The workspace has not shown all of shipment " + shipment.id() + " of " + plan.name() + ", "
                        + shipment.range()
                        + " (committed " + period + "), and CDC now starts at " + resumption()
                        + ", so it cannot be sent again. The table's rules wait there.");
    }

    private Optional<Gap> replacedTable() {
        if (!table.started() || table.identity().objectId() == plan.table().objectId()) {
            return Optional.empty();
        }
        return stop(
                Code.GAP,
                "Another table has taken the name " + plan.name() + ", so changes of the old one after " + checkpoint()
                        + " may be lost.");
    }

    /** Someone else's instance can cover the checkpoint after ours was dropped, and lack what ours had. */
    private Optional<Gap> uncapturedColumn() {
        return plan.wanted().stream()
                .filter(column -> table.started()
                        && table.identity()
                                .column(column.name())
                                .filter(TrackedTable.Column::captured)
                                .isPresent()
                        && !plan.captures(column, table.checkpoint().next()))
                .findFirst()
                .flatMap(column -> stop(
                        Code.GAP,
                        "Changes of the column " + column.name() + " of " + plan.name() + " after " + checkpoint()
                                + " and before "
                                + startOf(plan.best()
                                        .filter(best -> best.columns().containsKey(column.id())))
                                + " may be lost: the capture instance that had it was dropped or cleaned up."));
    }

    private Optional<Gap> replacedColumn() {
        return plan.wanted().stream()
                .filter(column -> table.identity()
                        .column(column.name())
                        .filter(known -> known.id() != column.id())
                        .isPresent())
                .findFirst()
                .flatMap(column -> stop(
                        Code.COLUMN_DROPPED,
                        "The column " + column.name() + " of " + plan.name() + " was dropped and added again after "
                                + checkpoint()
                                + ". CDC has none of its changes from then until a new"
                                + " capture instance starts."));
    }

    private String checkpoint() {
        return place(table.checkpoint(), table.checkpointTime());
    }

    private String resumption() {
        return startOf(plan.earliest());
    }

    private static String startOf(Optional<CaptureInstance> found) {
        return found.filter(instance -> instance.start() != null)
                .map(instance -> place(requireNonNull(instance.start()), instance.startTime()))
                .orElse("the start of a new capture instance");
    }

    private Optional<Gap> stop(Code code, String facts) {
        return Optional.of(new Gap(code, plan.name(), facts));
    }

    private static String place(Lsn lsn, @Nullable Instant time) {
        return time == null ? lsn.toString() : lsn + " (" + time + ")";
    }
}
