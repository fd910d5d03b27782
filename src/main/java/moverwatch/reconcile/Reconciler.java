package moverwatch.reconcile;

import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.random.RandomGenerator;
import moverwatch.base.Backoff;
import moverwatch.base.Clock;
import moverwatch.base.Code;
import moverwatch.base.Digest;
import moverwatch.base.Log;
import moverwatch.base.Problem;
import moverwatch.baseline.Comparer;
import moverwatch.baseline.Heartbeat;
import moverwatch.cdc.CapturePlan;
import moverwatch.cdc.Cdc;
import moverwatch.change.Change;
import moverwatch.change.Lsn;
import moverwatch.change.LsnRange;
import moverwatch.config.TableConfig;
import moverwatch.config.TableName;
import moverwatch.state.Baseline;
import moverwatch.state.Baselines;
import moverwatch.state.Gap;
import moverwatch.state.ReadyTable;
import moverwatch.state.Reconciliation;
import moverwatch.state.Shipment;
import moverwatch.state.Shipments;
import moverwatch.state.TrackedTable;
import moverwatch.state.TrackedTables;
import org.jspecify.annotations.Nullable;

/** The stage beside the others: takes each table's baseline, compares the table with it, and so bridges gaps. */
public record Reconciler(
        Duration every,
        TrackedTables tables,
        Shipments shipments,
        Baselines baselines,
        Comparer comparer,
        Heartbeat heartbeat,
        Cdc cdc,
        Clock clock,
        RandomGenerator random) {
    /** A journal is folded into its baseline once it has this many entries, or more changes than the table has rows. */
    private static final int MOST_JOURNAL_ENTRIES = 2000;

    private static final int FEW_CHANGES = 100_000;
    private static final int TRIES_FOR_A_FREE_LSN = 6;

    /** Whether {@link #update} has anything to do. */
    public boolean isDue(ReadyTable table, @Nullable Baseline baseline) {
        return table.plan().config().baseline()
                && (baseline == null
                        || needsComparing(baseline, table.plan(), table.table().checkpoint())
                        || needsFolding(baseline));
    }

    /** Whether the table must be shipped further before its comparison for a column that was added again. */
    public boolean awaitsColumn(ReadyTable table, @Nullable Baseline baseline) {
        return baseline != null
                && !canCompare(baseline, table.plan(), table.table().checkpoint());
    }

    /** Takes a table's first baseline, compares the table with it if that is due or asked for, or else folds its journal in.
     * Shipping may go on meanwhile.
     */
    public Optional<Reconciliation> update(TableConfig configured, int tableId, boolean asked) {
        Instant started = clock.now();
        Baseline baseline = baselines.open(tableId, random.nextLong() >> 1);
        TrackedTable table = table(tableId);
        CapturePlan plan = cdc.plan(configured);
        requireSameTable(table, plan);
        // First, so that the journal stays bounded while comparisons fail.
        if (needsFolding(baseline)) {
            baselines.replace(
                    baseline.isTaken()
                            ? replacement(
                                    baseline, table.checkpoint(), comparer.fold(baseline, table.checkpoint()), null)
                            : new Baselines.Replacement(baseline, table.checkpoint(), null, Map.of(), 0, null));
            return update(configured, tableId, asked);
        }
        if (asked && !canCompare(baseline, plan, table.checkpoint())) {
            throw new Problem(
                    Code.WORK_REMAINS,
                    "A column of " + plan.name()
                            + " was dropped and added again. The daemon compares the table once it has shipped what the old one holds.");
        }
        if (!asked && !needsComparing(baseline, plan, table.checkpoint())) {
            return Optional.empty();
        }
        Lsn restored = baseline.restoredLsn();
        Lsn asOf =
                restored != null && plan.instanceAt(restored.next()).isPresent() && canCompare(baseline, plan, restored)
                        ? restored
                        : table.checkpoint();
        Reconciliation.Cause cause = !baseline.isTaken()
                ? Reconciliation.Cause.FIRST
                : restored != null
                        ? Reconciliation.Cause.RESTORE
                        : plan.wanted().stream().anyMatch(baseline::hadAnother)
                                ? Reconciliation.Cause.COLUMN
                                : Reconciliation.Cause.ROUTINE;
        Comparer.Found found = comparer.compare(
                plan, baseline, asOf, cause == Reconciliation.Cause.ROUTINE ? Change.UNEXPLAINED : Change.RECOVERED);
        Reconciliation done = summary(tableId, cause, baseline.comparedAt(), started, found);
        Baselines.Replacement next = replacement(baseline, asOf, found, done);
        if (found.differencesId() == null) {
            baselines.replace(next);
        } else {
            storeAtAFreeLsn(next, found, configured, started);
        }
        return Optional.of(done);
    }

    /** Moves the checkpoint to the gap's end, and leaves what changed inside it as a shipment. */
    public Reconciliation bridge(Gap gap) {
        TrackedTable table = gap.table();
        Baseline baseline = baselines.open(table.id(), random.nextLong() >> 1);
        if (!baseline.isTaken() || table(table.id()).revision() != table.revision()) {
            throw new Problem(
                    Code.STATE_CONFLICT, "Another replica or command has dealt with the gap in " + table.name() + ".");
        }
        Comparer.Found found = comparer.compare(gap.plan(), baseline, gap.end(), Change.RECOVERED);
        Reconciliation done =
                summary(table.id(), Reconciliation.Cause.GAP, table.checkpointTime(), gap.endTime(), found);
        // The name stays, so that the next look still notices a rename.
        TrackedTable.Identity now = table.at(gap.end(), gap.endTime())
                .identifiedBy(gap.plan(), gap.server())
                .identity();
        TrackedTable moved = table.at(gap.end(), gap.endTime())
                .identifiedAs(
                        new TrackedTable.Identity(table.name(), now.objectId(), now.columns(), now.recoveryFork()));
        baselines.replace(
                replacement(baseline, gap.end(), found, done),
                table,
                moved,
                shipment(table, new LsnRange(table.checkpoint().next(), gap.end()), found, gap.endTime()));
        return done;
    }

    private boolean needsComparing(Baseline baseline, CapturePlan plan, Lsn checkpoint) {
        if (!canCompare(baseline, plan, checkpoint)) {
            return false;
        }
        Instant last = baseline.comparedAt();
        return last == null
                || baseline.restoredLsn() != null
                // A column that it lacks, or that was dropped and added again, once CDC captures all of them.
                || (Comparer.capturedAfter(plan, checkpoint).equals(plan.wanted())
                        && !Baseline.idsOf(plan.wanted()).equals(baseline.columnIds()))
                || (!every.isZero() && !clock.now().isBefore(last.plus(every)));
    }

    /** A baseline that is written anew without one of its columns could never show what was missed in that. */
    private static boolean canCompare(Baseline baseline, CapturePlan plan, Lsn asOf) {
        return plan.wanted().stream()
                .filter(baseline::hadAnother)
                .allMatch(column -> plan.captures(column, asOf.next()));
    }

    private static boolean needsFolding(Baseline baseline) {
        if (baseline.restoredLsn() != null) {
            return false;
        }
        return baseline.journalEntries() >= MOST_JOURNAL_ENTRIES
                || baseline.journalChanges() > Math.max(FEW_CHANGES, baseline.rows());
    }

    /** Rules judge in the order of LSNs, so the differences need one after the checkpoint at which the table has no change. */
    private void storeAtAFreeLsn(
            Baselines.Replacement next, Comparer.Found found, TableConfig configured, Instant time) {
        for (int tries = 1; tries <= TRIES_FOR_A_FREE_LSN; tries++) {
            TrackedTable table = table(next.old().tableId());
            var slot =
                    new LsnRange(table.checkpoint().next(), table.checkpoint().next());
            heartbeat.await(Duration.ofMinutes(5));
            CapturePlan plan = cdc.plan(configured);
            requireSameTable(table, plan);
            boolean free = shipments.after(table.checkpoint()).stream()
                            .noneMatch(shipment -> shipment.tableId() == table.id())
                    && plan.segments(slot).stream()
                            .map(segment ->
                                    cdc.cuts(plan, segment, 1).iterator().next())
                            .allMatch(cut -> cut.rows() == 0)
                    // Cleanup raises the mark before it deletes.
                    && cdc.plan(configured).instanceAt(slot.from()).isPresent();
            if (free && table(table.id()).revision() == table.revision()) {
                baselines.replace(
                        next, table, table.at(slot.to(), table.checkpointTime()), shipment(table, slot, found, time));
                return;
            }
            clock.sleep(Backoff.POLLING.after(tries, clock));
        }
        throw new Problem(Code.STATE_CONFLICT, "The table is being shipped, so it will be compared again.");
    }

    /** Where nothing differed, it only shows that the range was bridged. */
    private Shipment shipment(TrackedTable table, LsnRange range, Comparer.Found found, Instant time) {
        long changes = found.inserted() + found.updated() + found.deleted();
        return Shipment.open(table.id(), range, range.from(), changes, time, clock.now())
                .shaped(Digest.randomId(random), "")
                .with(new Shipment.Body(found.differencesId(), true, false))
                .in(changes == 0 ? Shipment.State.CONFIRMED : Shipment.State.OPEN);
    }

    private Reconciliation summary(
            int tableId, Reconciliation.Cause cause, @Nullable Instant from, Instant to, Comparer.Found found) {
        return new Reconciliation(
                tableId,
                cause,
                from,
                to,
                clock.now(),
                found.rows(),
                found.inserted(),
                found.updated(),
                found.deleted());
    }

    private static Baselines.Replacement replacement(
            Baseline old, Lsn asOf, Comparer.Found found, @Nullable Reconciliation done) {
        return new Baselines.Replacement(old, asOf, found.setId(), found.columnIds(), found.rows(), done);
    }

    /** For callers that do not print the result. */
    public static void log(TableName table, Reconciliation done) {
        if (done.cause() == Reconciliation.Cause.ROUTINE && done.differed() > 0) {
            Log.warn(
                    Code.UNEXPLAINED_CHANGES,
                    done.describe(table)
                            + " CDC never saw that, so any event that a rule finds in them is held. See `moverwatch events list`.");
        } else {
            Log.info(done.describe(table));
        }
    }

    private static void requireSameTable(TrackedTable table, CapturePlan plan) {
        if (table.identity().objectId() != plan.table().objectId()
                || plan.instanceAt(table.checkpoint().next()).isEmpty()) {
            throw new Problem(Code.STATE_CONFLICT, "CDC's capture of " + plan.name() + " has just changed.");
        }
    }

    private TrackedTable table(int id) {
        return tables.all().stream()
                .filter(table -> table.id() == id)
                .findFirst()
                .orElseThrow();
    }
}
