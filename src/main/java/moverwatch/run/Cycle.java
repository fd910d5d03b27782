package moverwatch.run;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import moverwatch.base.Clock;
import moverwatch.base.Code;
import moverwatch.base.Deadline;
import moverwatch.base.Problem;
import moverwatch.capture.CaptureWatch;
import moverwatch.capture.Capturer;
import moverwatch.capture.Survey;
import moverwatch.cdc.CapturePlan;
import moverwatch.change.Lsn;
import moverwatch.config.Config;
import moverwatch.config.RuleConfig;
import moverwatch.config.TableConfig;
import moverwatch.config.TableName;
import moverwatch.deliver.Outlook;
import moverwatch.detect.Detector;
import moverwatch.detect.RuleLint;
import moverwatch.state.DueEvents;
import moverwatch.state.ReadyTable;
import moverwatch.state.Shipment;
import moverwatch.state.Stage;
import moverwatch.state.StageResult;
import moverwatch.state.Status;
import moverwatch.state.Task;
import org.jspecify.annotations.Nullable;

/** One cycle: takes the backlog through the stages in rounds, until all is done or the next cycle is due. */
final class Cycle {
    private final Stages stages;
    private final Config config;
    private final Bookkeeping books;
    private final Account account;
    private final AccountWriter writer;
    private final Lease lease;
    private final BackgroundRules background;
    private final Clock clock;

    /** The tables to capture and ship: at first all, and then those that failed or have something to send again. */
    private final Set<TableConfig> toShip;

    private @Nullable Survey survey;
    private Detector.@Nullable Scope scope;
    private Map<Integer, TableName> tableNames = Map.of();
    private List<Shipment> unconfirmed = List.of();
    private Map<TableName, CapturePlan> plans = Map.of();
    private List<DueEvents> leftWaiting = List.of();

    Cycle(Stages stages, Account account, Lease lease, BackgroundRules background, Clock clock) {
        this.stages = stages;
        this.account = account;
        this.lease = lease;
        this.background = background;
        this.clock = clock;
        config = stages.config();
        books = stages.bookkeeping();
        writer = new AccountWriter(account, books.results().whileHeldBy(lease.holder()), clock);
        toShip = new LinkedHashSet<>(config.tables());
    }

    /** {@code prepare} is the check for CDC and the installation of our objects. */
    CycleReport run(Runnable prepare, Deadline deadline) {
        var more = new AtomicBoolean();
        account.runRounds(deadline, () -> {
            boolean finished = account.run(Task.CYCLE, () -> more.set(round(prepare)));
            writer.write();
            return finished && more.get();
        });
        var measured = new AtomicReference<@Nullable Measurements>();
        Survey last = survey;
        if (last != null && !account.isBlocked(Task.CYCLE)) {
            account.run(Task.PRUNING, () -> books.pruning().run(last.server()));
            account.run(Task.CYCLE, () -> {
                books.installation().noteCycle(clock.now());
                measured.set(books.measure(last, unconfirmed));
            });
            writer.writeWhole();
        }
        return new CycleReport(account.results(), measured.get());
    }

    /** Between cycles: delivers what was released, resumed or is due for another try. */
    void deliverMeanwhile() {
        account.run(Task.CYCLE, () -> {
            List<DueEvents> due =
                    account.isDue(Task.of(Stage.DELIVER)) ? stages.deliverer().due() : List.of();
            // Those that wait for their rules will not go before the next cycle.
            if (!due.isEmpty() && !due.equals(leftWaiting)) {
                deliver();
                leftWaiting = account.isBlocked(Task.of(Stage.DELIVER))
                        ? List.of()
                        : stages.deliverer().due();
                writer.writeDelivery();
            }
        });
    }

    /** Says whether another round can bring anything further. */
    private boolean round(Runnable prepare) {
        List<ReadyTable> ready = capture(prepare);
        // A table that no live rule reads must not keep a mover waiting.
        List<ReadyTable> later = ready.stream()
                .filter(table -> config.readersOf(table.name()).stream().allMatch(RuleConfig::shadow))
                .toList();
        ship(ready.stream().filter(table -> !later.contains(table)).toList());
        confirm();
        detect();
        deliver();
        if (!later.isEmpty()) {
            ship(later);
            confirm();
        }
        Detector.Scope known = requireNonNull(scope);
        boolean liveInBackground = config.rules().stream().anyMatch(rule -> !rule.shadow() && background.takes(rule));
        boolean judging = background.advance(
                config.rules(), account, rules -> stages.detector().judgeAll(rules, known));
        // This round may be the last, and the account must not end on a rule that is done and events that nobody has
        // seen.
        if (liveInBackground) {
            deliver();
        }

        unconfirmed = books.shipments().unconfirmed().stream()
                .filter(shipment -> tableNames.containsKey(shipment.tableId()))
                .toList();
        Set<TableName> toSendAgain = unconfirmed.stream()
                .filter(shipment -> shipment.isDue(clock.now()))
                .map(shipment -> tableNames.get(shipment.tableId()))
                .collect(Collectors.toSet());
        config.tables().stream()
                .filter(table -> toSendAgain.contains(table.name()) && isShipped(table))
                .forEach(toShip::add);
        boolean confirming = !account.isBlocked(Task.of(Stage.CONFIRM))
                && unconfirmed.stream().anyMatch(shipment -> !shipment.needsSending());
        return confirming || judging || toShip.stream().anyMatch(this::isDue);
    }

    private List<ReadyTable> capture(Runnable prepare) {
        List<TableConfig> due = toShip.stream().filter(this::isDue).toList();
        if (due.isEmpty()) {
            return List.of();
        }
        prepare.run();
        Survey fresh = stages.surveys().get();
        // Asked after the survey: should this replica freeze from here on, its writes lose their compare-and-set.
        lease.require();
        if (survey == null) {
            writer.stored().values().forEach(entry -> background.note(entry.result()));
        }
        account.record(CaptureWatch.job(fresh));
        Map<TableConfig, Capturer.Captured> captured = stages.capturer().captureAll(due, fresh, clock);
        stages.registry().update(lease.holder());
        tableNames = books.tableNames();
        plans = fresh.plans(config.tables());
        scope = new Detector.Scope(
                fresh.source(),
                new RuleLint(config.tables(), plans),
                fresh.server().minLsn());
        survey = fresh;
        background.wake();
        captured.forEach((table, outcome) -> {
            account.record(outcome.result());
            if (outcome.ready() == null) {
                account.record(new StageResult(
                        Task.of(Stage.SHIP, table.name()), new Status.Done("Nothing can be shipped yet.")));
                toShip.removeIf(each -> each.equals(table)
                        && !account.isBlocked(outcome.result().task()));
            }
        });
        return captured.values().stream()
                .flatMap(outcome -> Stream.ofNullable(outcome.ready()))
                .toList();
    }

    private void ship(List<ReadyTable> tables) {
        List<StageResult> results = stages.shipper().shipAll(tables);
        for (int i = 0; i < tables.size(); i++) {
            TableConfig table = tables.get(i).plan().config();
            StageResult result = results.get(i);
            Code code = result.status().blockedBy().map(Problem::code).orElse(null);
            // A read that cleanup cut short cannot tell how much is gone, but a new look can.
            StageResult facts = code == Code.GAP || code == Code.CHANGE_TABLE_DAMAGED
                    ? stages.capturer().preview(table, stages.surveys().get())
                    : result;
            account.record(facts.status().blockedBy().isPresent() ? facts : result);
            if (code == null) {
                toShip.remove(table);
            }
            background.wake();
        }
    }

    private void confirm() {
        if (!unconfirmed.isEmpty()) {
            background.wake();
        }
        account.attempt(
                Task.of(Stage.CONFIRM),
                () -> stages.confirmer().confirmAll(requireNonNull(scope).source(), tableNames, books.shipments()));
    }

    private void detect() {
        List<RuleConfig> due = config.rules().stream()
                .filter(rule -> !background.takes(rule) && account.isDue(Task.of(rule)))
                .toList();
        account.attempt(Task.of(Stage.DETECT), () -> {
            List<StageResult> results = new ArrayList<>(stages.detector().judgeAll(due, requireNonNull(scope)));
            results.forEach(background::note);
            results.add(Detector.overall(config));
            return results;
        });
    }

    private void deliver() {
        Map<TableName, Lsn> newestChange = new HashMap<>();
        plans.forEach((name, plan) -> {
            if (!isStalled(Task.of(Stage.CAPTURE, name)) && !isStalled(Task.of(Stage.SHIP, name))) {
                Lsn newest = plan.table().instances().stream()
                        .flatMap(instance -> Stream.ofNullable(instance.newest()))
                        .reduce(Lsn.ZERO, Lsn::max);
                // What was captured after the survey's max LSN is the next cycle's.
                newestChange.put(
                        name, newest.min(requireNonNull(survey).server().maxLsn()));
            }
        });
        account.attempt(
                Task.of(Stage.DELIVER),
                () -> stages.deliverer().deliverAll(new Outlook(rule -> isStalled(Task.of(rule)), newestChange)));
    }

    private boolean isStalled(Task task) {
        return account.find(task).filter(StageResult::isStalled).isPresent();
    }

    private boolean isDue(TableConfig table) {
        return account.isDue(Task.of(Stage.CAPTURE, table.name())) && account.isDue(Task.of(Stage.SHIP, table.name()));
    }

    private boolean isShipped(TableConfig table) {
        return Stream.of(Stage.CAPTURE, Stage.SHIP)
                .allMatch(stage -> account.find(Task.of(stage, table.name()))
                        .filter(result -> result.status() instanceof Status.Done)
                        .isPresent());
    }
}
