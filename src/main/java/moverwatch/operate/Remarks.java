package moverwatch.operate;

import static java.util.Comparator.comparing;
import static java.util.Comparator.naturalOrder;
import static java.util.Comparator.nullsFirst;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import moverwatch.base.Text;
import moverwatch.config.Config;
import moverwatch.operate.Remark.Kind;
import moverwatch.run.Wiring;
import moverwatch.state.Chronicle;
import moverwatch.state.Reconciliation;
import moverwatch.state.Shipment;
import moverwatch.state.TableEdits;
import moverwatch.state.TrackedTable;

/** Works out what happened in a period beside its changes, and what is not known of it. */
record Remarks(
        Config config,
        Chronicle chronicle,
        List<Chronicle.Quiet> quiet,
        List<TableEdits.TableEdit> tableEdits,
        List<TrackedTable> tables,
        List<Shipment> unconfirmed,
        Holdups holdups,
        Period period) {
    static Remarks of(Config config, Wiring wiring, Chronicle chronicle, List<Chronicle.Quiet> quiet, Period period) {
        return new Remarks(
                config,
                chronicle,
                quiet,
                new TableEdits(wiring.database()).all(),
                wiring.tables().all(),
                wiring.shipments().unconfirmed(),
                Holdups.of(wiring),
                period);
    }

    /** All that our own tables tell, by kind and then by time. */
    List<Remark> fromDatabase() {
        return Stream.of(
                        purged(),
                        new DecisionRemarks(chronicle.decisions(), tables).all(),
                        restores(),
                        new HoldupRemarks(config, holdups, tables, unconfirmed).all(),
                        comparisons(),
                        ConfigRemarks.onTables(tableEdits),
                        ConfigRemarks.onRules(chronicle.edits()))
                .flatMap(some -> some)
                .filter(remark -> period.overlaps(remark.from(), remark.until()))
                .sorted(comparing(Remark::kind).thenComparing(Remark::from, nullsFirst(naturalOrder())))
                .toList();
    }

    /** The query API does not tell a workspace's retention, so this goes by the first change that it is known to have shown. */
    List<Remark> onWorkspace(Optional<Archive.Oldest> oldest) {
        Optional<Instant> first = chronicle.judgements().stream()
                .flatMap(each -> Stream.ofNullable(each.firstCommit()))
                .min(naturalOrder());
        Instant held = oldest.map(Archive.Oldest::committed).orElse(null);
        boolean lost = first.isPresent()
                && (held == null || held.truncatedTo(ChronoUnit.MILLIS).isAfter(first.get()));
        boolean startKnown = chronicle.judgements().stream().allMatch(each -> each.version() != null);
        String rest = " Their events are still shown. A change that had no event is not.";
        List<Remark> remarks = new ArrayList<>();
        if (lost) {
            Instant sent = oldest.map(Archive.Oldest::sent).orElse(null);
            remarks.add(new Remark(
                    Kind.MISSING,
                    startKnown ? first.get() : null,
                    sent,
                    null,
                    (sent == null
                                    ? "The workspace no longer holds any change."
                                    : "The workspace no longer holds the changes that were sent before "
                                            + Text.time(sent) + ".")
                            + rest));
        } else if (!startKnown) {
            remarks.add(new Remark(
                    Kind.MISSING,
                    null,
                    held,
                    null,
                    "The workspace holds no change" + (held == null ? "" : " from before " + Text.time(held))
                            + ", and may have let some go." + rest));
        }
        Instant start = lost ? first.get() : held;
        if (startKnown && (start == null || period.from().isBefore(start))) {
            remarks.add(new Remark(
                    Kind.COVERAGE,
                    null,
                    start,
                    null,
                    start == null
                            ? "The workspace holds no change at all."
                            : "The first change that moverwatch knows of was committed at " + Text.time(start) + "."));
        }
        return remarks.stream()
                .filter(remark -> period.overlaps(remark.from(), remark.until()))
                .toList();
    }

    private Stream<Remark> purged() {
        return chronicle.purgedBefore().stream()
                .map(before -> new Remark(
                        Kind.PURGED,
                        null,
                        before,
                        null,
                        "Events from before " + Text.time(before)
                                + " may have been purged. Only the inbox can show which reviews those started."));
    }

    /** A decision tells of each restore too, but only for its own table. */
    private Stream<Remark> restores() {
        return chronicle.sources().stream()
                .map(Chronicle.EarlierSource::endedAt)
                .distinct()
                .map(at -> new Remark(
                        Kind.RESTORE,
                        at,
                        at,
                        null,
                        "The database was found restored at " + Text.time(at)
                                + ". What was decided between the restore point and the restore is not on record."));
    }

    /** The daily comparisons that found nothing make one remark for each table. */
    private Stream<Remark> comparisons() {
        return Stream.concat(
                quiet.stream()
                        .map(all -> new Remark(
                                Kind.RECONCILIATION,
                                all.fromTime(),
                                all.toTime(),
                                TrackedTable.nameOf(all.tableId(), tables).toString(),
                                Text.count(all.comparisons(), "comparison") + " of "
                                        + TrackedTable.nameOf(all.tableId(), tables)
                                                .toString()
                                        + " with its baseline, the last at " + Text.time(all.toTime())
                                        + ", found no difference.")),
                chronicle.comparisons().stream().map(Chronicle.Comparison::done).map(done -> {
                    boolean gap =
                            done.cause() == Reconciliation.Cause.GAP || done.cause() == Reconciliation.Cause.COLUMN;
                    return new Remark(
                            gap ? Kind.GAP : Kind.RECONCILIATION,
                            start(done),
                            done.toTime(),
                            TrackedTable.nameOf(done.tableId(), tables).toString(),
                            done.describe(TrackedTable.nameOf(done.tableId(), tables))
                                    + (done.cause() == Reconciliation.Cause.GAP
                                                    || done.cause() == Reconciliation.Cause.ROUTINE
                                            ? ""
                                            : " That was at " + Text.time(done.toTime()) + ".")
                                    + (gap
                                            ? " Only each row's net change is known, so a move there and back is not."
                                            : ""));
                }));
    }

    private static Instant start(Reconciliation done) {
        return Objects.requireNonNullElse(done.fromTime(), done.toTime());
    }
}
