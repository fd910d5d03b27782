package moverwatch.run;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import moverwatch.base.Code;
import moverwatch.base.Problem;
import moverwatch.capture.CaptureWatch;
import moverwatch.capture.Capturer;
import moverwatch.capture.LeftTables;
import moverwatch.capture.Survey;
import moverwatch.cdc.CapturePlan;
import moverwatch.change.Lsn;
import moverwatch.config.Config;
import moverwatch.config.TableConfig;
import moverwatch.config.TableName;
import moverwatch.reconcile.Reconciler;
import moverwatch.state.Baseline;
import moverwatch.state.Gap;
import moverwatch.state.ReadyTable;
import moverwatch.state.Reconciliation;
import moverwatch.state.Stage;
import moverwatch.state.StageResult;
import moverwatch.state.Status;
import moverwatch.state.Task;
import org.jspecify.annotations.Nullable;

/** A cycle's work on the tables: capturing, shipping and reconciling them, and which of them need that again. */
final class TableWork {
    private final Stages stages;
    private final Config config;
    private final Account account;
    private final BackgroundBaselines background;

    /** At first all, and then those that failed or have something more to send. */
    private final Set<TableConfig> toShip;

    private final Map<TableConfig, BackgroundBaselines.Job> toReconcile = new LinkedHashMap<>();
    private final Set<TableConfig> toLookAtAgain = new LinkedHashSet<>();
    private @Nullable Survey survey;
    private Map<TableName, CapturePlan> plans = Map.of();

    TableWork(Stages stages, Account account, BackgroundBaselines background) {
        this.stages = stages;
        this.account = account;
        this.background = background;
        config = stages.config();
        toShip = new LinkedHashSet<>(config.tables());
    }

    /** The last one, unless CDC was not looked at. */
    Optional<Survey> survey() {
        return Optional.ofNullable(survey);
    }

    Map<TableName, CapturePlan> plans() {
        return plans;
    }

    boolean hasWork() {
        return toShip.stream().anyMatch(this::isDue);
    }

    /** During maintenance CDC and the tables are left alone. */
    void keepHandsOff(Instant since) {
        String message =
                "Maintenance began at " + since + ", and nothing is captured until `moverwatch maintenance end`.";
        account.record(new StageResult(
                Task.of(Stage.CAPTURE), Status.done(), List.of(new StageResult.Warning(Code.MAINTENANCE, message))));
        config.tables()
                .forEach(table -> account.record(new StageResult(
                        Task.of(Stage.CAPTURE, table.name()), new Status.Waiting(Status.Reason.MAINTENANCE, message))));
        toShip.clear();
        toReconcile.clear();
    }

    List<ReadyTable> capture(Runnable fence) {
        Capturer.Pass pass =
                stages.capturer().captureAll(toShip.stream().filter(this::isDue).toList(), fence);
        survey = pass.survey();
        plans = pass.survey().plans(config.tables());
        StageResult job = CaptureWatch.job(pass.survey());
        List<StageResult.Warning> warnings = new ArrayList<>(job.warnings());
        // Once the silence blocks the stage, that says the same.
        pass.unanswered()
                .filter(_ -> job.status().blockedBy().isEmpty())
                .ifPresent(problem -> warnings.add(new StageResult.Warning(problem.code(), problem.getMessage())));
        warnings.addAll(LeftTables.warnings(pass.survey(), stages.reconciler().cdc()));
        account.record(new StageResult(job.task(), job.status(), List.copyOf(warnings)));
        pass.tables().forEach((table, outcome) -> {
            account.record(outcome.result());
            ReadyTable ready = outcome.ready();
            Gap gap = outcome.gap();
            if (ready != null) {
                planBaseline(ready, pass.survey().baselines().get(ready.table().id()));
                return;
            }
            account.record(
                    new StageResult(Task.of(Stage.SHIP, table.name()), new Status.Done("Nothing can be shipped yet.")));
            if (!account.isBlocked(outcome.result().task())) {
                toShip.remove(table);
            }
            if (gap != null) {
                toReconcile.put(
                        table,
                        job(
                                gap.plan(),
                                gap,
                                () -> Optional.of(stages.reconciler().bridge(gap))));
            }
        });
        return pass.tables().values().stream()
                .flatMap(outcome -> Stream.ofNullable(outcome.ready()))
                .toList();
    }

    void ship(List<ReadyTable> tables) {
        List<StageResult> results = stages.shipper().shipAll(tables);
        for (int i = 0; i < tables.size(); i++) {
            TableConfig table = tables.get(i).plan().config();
            StageResult result = results.get(i);
            Code code = result.status().blockedBy().map(Problem::code).orElse(null);
            account.record(code == Code.GAP || code == Code.CHANGE_TABLE_DAMAGED ? withFacts(table, result) : result);
            if (code == null) {
                toShip.remove(table);
            }
        }
    }

    /** Says whether there is a reason for another round. */
    boolean reconcile() {
        toShip.addAll(toLookAtAgain);
        toLookAtAgain.clear();
        Map<TableConfig, BackgroundBaselines.Job> due = new LinkedHashMap<>(toReconcile);
        due.values().removeIf(job -> !account.isDue(job.task()));
        Set<TableConfig> offered = Set.copyOf(due.keySet());
        List<BackgroundBaselines.Ended> ended = background.advance(due);
        toReconcile.keySet().removeIf(table -> offered.contains(table) && !due.containsKey(table));
        for (BackgroundBaselines.Ended end : ended) {
            TableConfig table = end.job().table();
            // The config may have changed meanwhile.
            if (config.tables().contains(table)) {
                account.record(end.result());
                // After a passing failure, a new look decides what is to be done.
                if (end.toShip() || account.isBlocked(end.result().task())) {
                    toShip.add(table);
                }
                // The cycle may end before its next round.
                Task shipping = Task.of(Stage.SHIP, table.name());
                if (end.toShip() && isDone(Stage.SHIP, table) && end.result().status() instanceof Status.Done) {
                    account.record(new StageResult(
                            shipping,
                            new Status.Waiting(Status.Reason.DAEMON, "It has just been compared with its baseline.")));
                }
            }
        }
        if (!ended.isEmpty() && background.isBusy()) {
            account.pollSoon();
        }
        return background.isBusy();
    }

    void sendAgain(Set<TableName> names) {
        config.tables().stream()
                .filter(table ->
                        names.contains(table.name()) && isDone(Stage.CAPTURE, table) && isDone(Stage.SHIP, table))
                .forEach(toShip::add);
    }

    /** For each table that is being shipped, the last commit that changed it. What came after max LSN is the next cycle's. */
    Map<TableName, Lsn> newestChanges() {
        Map<TableName, Lsn> newest = new HashMap<>();
        plans.forEach((name, plan) -> {
            if (!account.isStalled(Task.of(Stage.CAPTURE, name)) && !account.isStalled(Task.of(Stage.SHIP, name))) {
                Lsn last = plan.table().instances().stream()
                        .flatMap(instance -> Stream.ofNullable(instance.newest()))
                        .reduce(Lsn.ZERO, Lsn::max);
                newest.put(name, last.min(requireNonNull(survey).server().maxLsn()));
            }
        });
        return newest;
    }

    private BackgroundBaselines.Job job(CapturePlan plan, @Nullable Gap gap, Supplier<Optional<Reconciliation>> work) {
        return new BackgroundBaselines.Job(plan.config(), gap, () -> {
            Optional<Reconciliation> compared = stages.reconciler().cdc().unlessOvertaken(plan, work);
            compared.ifPresent(done -> Reconciler.log(plan.name(), done));
            return compared;
        });
    }

    private void planBaseline(ReadyTable ready, @Nullable Baseline baseline) {
        TableConfig table = ready.plan().config();
        BackgroundBaselines.Job job = job(
                ready.plan(),
                null,
                () -> stages.reconciler().update(table, ready.table().id(), false));
        if (stages.reconciler().awaitsColumn(ready, baseline)) {
            toLookAtAgain.add(table);
            account.record(new StageResult(
                    job.task(),
                    new Status.Waiting(
                            Status.Reason.BRIDGE,
                            "A column was dropped and added again, and CDC has yet to take it up.")));
            return;
        }
        if (!stages.reconciler().isDue(ready, baseline)) {
            account.record(new StageResult(job.task(), Status.done()));
            return;
        }
        Optional<StageResult> failure = background.recentFailure(table);
        if (failure.isEmpty()) {
            toReconcile.put(table, job);
        }
        // One that failed for a passing reason keeps that result, and with it its growing wait.
        if (!account.isBlocked(job.task())) {
            account.record(failure.orElse(new StageResult(
                    job.task(), new Status.Waiting(Status.Reason.BASELINE, "The table is being read."))));
        }
    }

    /** A read that cleanup cut short cannot tell how much is gone, but a new look can. */
    private StageResult withFacts(TableConfig table, StageResult failed) {
        Survey fresh = stages.capturer().surveys().get();
        StageResult facts = stages.capturer().capture().preview(table, fresh);
        if (facts.status().blockedBy().isPresent()) {
            return facts;
        }
        return fresh.isBridging(fresh.catalog().plan(table))
                ? new StageResult(
                        failed.task(),
                        new Status.Blocked(new Problem(
                                Code.BRIDGE_PENDING,
                                "CDC has just lost changes, which the baseline will make up for.")))
                : failed;
    }

    private boolean isDue(TableConfig table) {
        Task baseline = Task.of(Stage.RECONCILE, table.name());
        boolean onlyForBaseline = isDone(Stage.SHIP, table) && account.isBlocked(baseline) && !account.isDue(baseline);
        return !onlyForBaseline
                && account.isDue(Task.of(Stage.CAPTURE, table.name()))
                && account.isDue(Task.of(Stage.SHIP, table.name()));
    }

    private boolean isDone(Stage stage, TableConfig table) {
        return account.find(Task.of(stage, table.name()))
                .filter(result -> result.status() instanceof Status.Done)
                .isPresent();
    }
}
