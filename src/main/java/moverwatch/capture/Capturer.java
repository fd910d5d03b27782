package moverwatch.capture;

import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import moverwatch.base.Backoff;
import moverwatch.base.Clock;
import moverwatch.base.Problem;
import moverwatch.cdc.CapturePlan;
import moverwatch.cdc.Cdc;
import moverwatch.cdc.ServerFacts;
import moverwatch.change.Lsn;
import moverwatch.config.Config;
import moverwatch.config.TableConfig;
import moverwatch.state.ReadyTable;
import moverwatch.state.Recoveries;
import moverwatch.state.RuleProgress;
import moverwatch.state.Shipment;
import moverwatch.state.Shipments;
import moverwatch.state.Stage;
import moverwatch.state.StageResult;
import moverwatch.state.Status;
import moverwatch.state.Task;
import moverwatch.state.TrackedTable;
import moverwatch.state.TrackedTables;
import org.jspecify.annotations.Nullable;

/** The first stage: has CDC capture each table as configured, and makes sure that nothing is missing after its checkpoint. */
public final class Capturer {
    /** Its six waits outlast the five seconds between two scans of a capture job. */
    private static final Backoff FIRST_MARK = new Backoff(Duration.ofMillis(130), Duration.ofSeconds(5));

    private static final int WAITS_FOR_FIRST_MARK = 6;

    private final Config config;
    private final Supplier<Survey> surveys;
    private final TrackedTables tables;
    private final Shipments shipments;
    private final RuleProgress progress;
    private final Recoveries recoveries;
    private final CaptureInstances instances;
    private final FirstRead firstRead;

    /** What became of a table. One whose shipment is lost is blocked, and can still be read on. */
    public record Captured(StageResult result, @Nullable ReadyTable ready) {}

    public Capturer(
            Config config,
            Cdc cdc,
            Supplier<Survey> surveys,
            TrackedTables tables,
            Shipments shipments,
            RuleProgress progress,
            Recoveries recoveries) {
        this.config = config;
        this.surveys = surveys;
        this.tables = tables;
        this.shipments = shipments;
        this.progress = progress;
        this.recoveries = recoveries;
        instances = new CaptureInstances(config, cdc, shipments, progress);
        firstRead = new FirstRead(config.startAt(), cdc);
    }

    public Map<TableConfig, Captured> captureAll(List<TableConfig> wanted, Survey survey, Clock clock) {
        Map<TableConfig, Captured> captured = new LinkedHashMap<>();
        List<TableConfig> fresh = new ArrayList<>();
        for (TableConfig table : wanted) {
            clock.keepAlive();
            Captured first = capture(table, survey);
            captured.put(table, first);
            if (first.result().status().waitsOn(Status.Reason.START)
                    && TrackedTable.named(table.name(), survey.tracked()).isEmpty()) {
                fresh.add(table);
            }
        }
        // Until a new table has its first low-water mark, there is no checkpoint by which to notice a gap.
        for (int waits = 1; waits <= WAITS_FOR_FIRST_MARK && !fresh.isEmpty(); waits++) {
            clock.sleep(FIRST_MARK.after(waits, clock));
            Survey later = surveys.get();
            List<TableConfig> marked =
                    fresh.stream().filter(table -> !awaitsMark(table, later)).toList();
            marked.forEach(table -> captured.put(table, capture(table, later)));
            fresh.removeAll(marked);
        }
        return captured;
    }

    /** What a cycle would come to for a table, changing nothing. */
    public StageResult preview(TableConfig table, Survey survey) {
        return StageResult.of(Task.of(Stage.CAPTURE, table.name()), warnings -> {
            CapturePlan plan = survey.catalog().plan(table);
            Problem.throwIfPresent(survey.obstacle(plan));
            if (survey.tracked(plan).isEmpty()) {
                firstRead.requireChoice(plan);
            }
            return new Status.Done(instances.describe(plan, survey));
        });
    }

    private static boolean awaitsMark(TableConfig table, Survey survey) {
        return survey.catalog().tables().stream()
                .filter(found -> found.name().matches(table.name()))
                .flatMap(found -> found.instances().stream())
                .anyMatch(instance -> instance.start() == null);
    }

    private Captured capture(TableConfig configured, Survey survey) {
        var ready = new AtomicReference<@Nullable ReadyTable>();
        StageResult result = StageResult.of(Task.of(Stage.CAPTURE, configured.name()), warnings -> {
            TrackedTable.named(configured.name(), survey.tracked())
                    .flatMap(table -> CaptureWatch.retention(table, survey))
                    .ifPresent(warnings::add);
            ReadyTable table = prepare(survey.catalog().plan(configured), survey, warnings);
            if (!table.table().started()) {
                return new Status.Waiting(
                        Status.Reason.START,
                        "It starts once the capture job has reached it, or with the first commit after \"startAt\".");
            }
            ready.set(table);
            Problem.throwIfPresent(new Continuity(survey.server(), table.plan(), table.table())
                    .lostAmong(table.unconfirmed())
                    .map(Continuity.Gap::problem));
            return Status.done();
        });
        return new Captured(result, ready.get());
    }

    private ReadyTable prepare(CapturePlan surveyed, Survey survey, List<StageResult.Warning> warnings) {
        ServerFacts server = survey.server();
        // This comes before any check for a gap, so that capturing resumes while the gap waits for an operator.
        CapturePlan plan = instances.provide(surveyed, survey, warnings);
        TrackedTable table = survey.tracked(plan).orElse(null);
        if (table == null) {
            firstRead.requireChoice(plan);
            table = tables.add(
                    TrackedTable.Identity.of(plan, Lsn.ZERO, server.recoveryFork()), firstRead.startTime(server));
        }
        new Continuity(server, plan, table).requireWhole();
        List<Shipment> unconfirmed = survey.unconfirmed(table);
        TrackedTable identified = table.identifiedBy(plan, server);
        if (!table.name().equals(plan.name())) {
            table = recoveries.rename(
                    identified,
                    progress.positions()
                            .judged(table.id(), config.readersOf(plan.config().name())));
            unconfirmed = shipments.unconfirmed().stream()
                    .filter(shipment -> shipment.tableId() == identified.id())
                    .toList();
        } else if (!table.equals(identified)) {
            table = tables.save(identified);
        }
        if (!table.started()) {
            TrackedTable next = firstRead.attempt(plan, table, server, warnings);
            table = tables.save(next.started() ? next.identifiedBy(plan, server) : next);
            new Continuity(server, plan, table).requireWhole();
        } else if (plan.equals(surveyed)) {
            instances.dropSpare(plan, table, survey, warnings);
        }
        return new ReadyTable(survey.source(), server, plan, table, unconfirmed);
    }
}
