package moverwatch.capture;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import moverwatch.base.Code;
import moverwatch.base.Digest;
import moverwatch.base.Problem;
import moverwatch.cdc.CaptureInstance;
import moverwatch.cdc.CapturePlan;
import moverwatch.cdc.Cdc;
import moverwatch.change.Lsn;
import moverwatch.change.LsnRange;
import moverwatch.config.Config;
import moverwatch.config.TableConfig;
import moverwatch.state.Decision;
import moverwatch.state.Positions;
import moverwatch.state.Recoveries;
import moverwatch.state.RuleProgress;
import moverwatch.state.Shipment;
import moverwatch.state.TrackedTable;

/** {@code accept-gap}: the only way past a gap or a restore. It skips no more than is really lost. */
public record GapAcceptance(
        Config config,
        Cdc cdc,
        Supplier<Survey> surveys,
        RuleProgress progress,
        Recoveries recoveries,
        RandomGenerator random) {

    /**
     * Returns what was accepted, or nothing when the table has no gap that needs it.
     *
     * @param bridgingFailed whether the daemon has tried to bridge the gap, and cannot
     */
    public List<String> accept(TableConfig tableConfig, boolean bridgingFailed, Decision decision) {
        Survey survey = surveys.get();
        CapturePlan plan = survey.catalog().plan(tableConfig);
        if (!bridgingFailed && survey.isBridging(plan)) {
            return List.of();
        }
        List<String> accepted = new ArrayList<>();
        acceptRestore(tableConfig, decision).ifPresent(accepted::add);
        acceptLoss(tableConfig, decision).ifPresent(accepted::add);
        return List.copyOf(accepted);
    }

    private Optional<String> acceptRestore(TableConfig tableConfig, Decision decision) {
        Survey survey = surveys.get();
        CapturePlan plan = survey.catalog().plan(tableConfig);
        return survey.tracked(plan).flatMap(table -> {
            var continuity = survey.continuity(table, plan);
            Optional<String> facts = continuity.restore().map(Continuity.Breach::facts);
            facts.ifPresent(text -> acceptRestore(survey, continuity, false, text, decision));
            return facts;
        });
    }

    /** With {@code compare} the baseline stays, and shows what the restored table holds beyond it. */
    void acceptRestore(Survey survey, Continuity continuity, boolean compare, String facts, Decision decision) {
        TrackedTable table = continuity.table();
        CaptureInstance earliest = earliest(continuity.plan());
        // Our tables are restored with the rest, so the checkpoint is normally still right. Where it comes from another
        // log, as after an import, all that CDC holds is read again, and the event keys keep that from doubling
        // anything.
        boolean foreignLog = continuity.needsRewinding();
        TrackedTable.Identity was = table.identity();
        table = table.identifiedAs(new TrackedTable.Identity(
                was.name(), was.objectId(), was.columns(), survey.server().recoveryFork()));
        if (foreignLog) {
            table = table.at(requireNonNull(earliest.start()).previous(), earliest.startTime());
            Instant startTime = table.startTime();
            Lsn beforeStart = startTime == null ? null : cdc.moment(startTime).lastUntil();
            // What came before startAt was never ours to raise.
            if (beforeStart != null && beforeStart.isAfter(table.checkpoint())) {
                table = table.at(beforeStart, startTime);
            }
        }
        Positions positions = progress.positions();
        Map<Integer, Lsn> judged = new TreeMap<>();
        survey.tracked()
                .forEach(each -> judged.put(each.id(), positions.judged(each.id(), config.readersOf(each.name()))));
        recoveries.acceptRestore(table, foreignLog, compare, judged, Digest.randomId(random), facts, decision);
    }

    private Optional<String> acceptLoss(TableConfig tableConfig, Decision decision) {
        Survey survey = surveys.get();
        CapturePlan plan = survey.catalog().plan(tableConfig);
        TrackedTable table = survey.tracked(plan).orElse(null);
        if (table == null) {
            return Optional.empty();
        }
        var continuity = survey.continuity(table, plan);
        List<Shipment> lost = survey.unconfirmed(table).stream()
                .filter(shipment -> continuity.lost(shipment).isPresent())
                .toList();
        String facts = Stream.concat(
                        continuity.breach().stream(),
                        lost.stream().flatMap(shipment -> continuity.lost(shipment).stream()))
                .map(Continuity.Breach::facts)
                .collect(joining(" "));
        if (facts.isEmpty()) {
            return Optional.empty();
        }
        CaptureInstance earliest = earliest(plan);
        Lsn start = requireNonNull(earliest.start());
        List<Shipment> accepted = new ArrayList<>();
        List<Shipment> remainders = new ArrayList<>();
        for (Shipment shipment : lost) {
            LsnRange range = shipment.range();
            accepted.add(shipment.over(new LsnRange(range.from(), range.to().min(start.previous())))
                    .in(Shipment.State.ACCEPTED));
            if (!start.isAfter(range.to())) {
                remainders.add(Shipment.open(
                                table.id(),
                                new LsnRange(start, range.to()),
                                start,
                                shipment.contents().changes(),
                                shipment.contents().firstCommit(),
                                decision.at())
                        .shaped(Digest.randomId(random), ""));
            }
        }
        if (start.previous().isAfter(table.checkpoint())) {
            table = table.at(start.previous(), earliest.startTime());
        }
        // The name stays, so that the daemon still notices a rename.
        TrackedTable.Identity now = table.identifiedBy(plan, survey.server()).identity();
        table = table.identifiedAs(
                new TrackedTable.Identity(table.name(), now.objectId(), now.columns(), now.recoveryFork()));
        recoveries.acceptGap(table, accepted, remainders, facts, decision);
        return Optional.of(facts);
    }

    private static CaptureInstance earliest(CapturePlan plan) {
        return plan.earliest()
                .orElseThrow(
                        () -> new Problem(
                                Code.GAP,
                                plan.name()
                                        + " has no running capture instance, so the gap has no end yet. Let the daemon run a cycle, which"
                                        + " enables CDC or says what a DBA must do, and try again once the capture job has started on it."));
    }
}
