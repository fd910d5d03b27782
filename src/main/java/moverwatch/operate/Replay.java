package moverwatch.operate;

import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import moverwatch.base.Code;
import moverwatch.base.Counters;
import moverwatch.base.Deadline;
import moverwatch.base.Problem;
import moverwatch.base.Progress;
import moverwatch.capture.Survey;
import moverwatch.cdc.CapturePlan;
import moverwatch.cdc.Cdc;
import moverwatch.cdc.RunMode;
import moverwatch.change.Lsn;
import moverwatch.change.LsnRange;
import moverwatch.config.Config;
import moverwatch.config.RuleConfig;
import moverwatch.config.TableConfig;
import moverwatch.config.TableName;
import moverwatch.confirm.Confirmer;
import moverwatch.deliver.Outlook;
import moverwatch.detect.RuleLint;
import moverwatch.run.Account;
import moverwatch.run.CycleReport;
import moverwatch.run.Wiring;
import moverwatch.ship.RecordFormat;
import moverwatch.ship.RecordReader;
import moverwatch.ship.Sender;
import moverwatch.state.Events;
import moverwatch.state.Positions;
import moverwatch.state.Shipment;
import moverwatch.state.ShipmentLog;
import moverwatch.state.Stage;
import moverwatch.state.StageResults;
import moverwatch.state.Task;
import moverwatch.state.TrackedTable;

/**
 * {@code replay}: takes a range through the stages again, and can raise what was never raised. Its shipments are kept in
 * memory, so it moves no checkpoint and no progress.
 */
public final class Replay {
    /** What a replay came to. */
    public record Result(TableName table, long changes, long found, long raised, List<Problem> errors) {}

    private static final class InMemory implements ShipmentLog {
        final Map<Lsn, Shipment> byStart = new TreeMap<>();

        @Override
        public List<Shipment> unconfirmed() {
            return byStart.values().stream().filter(Shipment::isUnconfirmed).toList();
        }

        @Override
        public Shipment save(Shipment shipment) {
            byStart.put(shipment.range().from(), shipment);
            return shipment;
        }
    }

    private record Judged(RuleConfig rule, LsnRange range) {}

    private final Wiring wiring;
    private final Config config;
    private final Cdc cdc;
    private final RecordReader reader;
    private final Sender sender;
    private final Account account;
    private final InMemory log = new InMemory();
    private final Set<Judged> judged = new HashSet<>();

    /** For one run. */
    public Replay(Wiring wiring, Config config) {
        this.wiring = wiring;
        this.config = config;
        cdc = wiring.cdc(config);
        reader = wiring.reader(config, cdc);
        sender = wiring.sender(config, reader);
        account = new Account(wiring.clock());
    }

    public Result run(TableConfig configured, Bounds bounds, boolean detect) {
        long foundBefore = wiring.counters().detected().sum();
        long raisedBefore = wiring.counters().raised().sum();
        Survey survey = wiring.survey(config);
        CapturePlan plan = survey.catalog().plan(configured);
        TrackedTable table = survey.tracked(plan)
                .orElseThrow(
                        () -> new Problem(
                                Code.USAGE,
                                plan.name()
                                        + " has not been read yet, so there is nothing to replay. Run `moverwatch run --once` first."));
        Problem.throwIfPresent(survey.restore(plan));
        LsnRange range = bounds.in(cdc, plan, survey.server());

        try (RecordFormat format = reader.format(survey.source(), table.id(), plan)) {
            // Someone else's instance may hold a bridged gap's changes, whose movers have been raised under other ids.
            List<Cdc.Cut> cuts = range.without(wiring.baselines().bridged(table.id())).stream()
                    .flatMap(part -> reader.cuts(plan, part).stream())
                    .toList();
            cuts.forEach(cut ->
                    log.save(sender.open(format, cut, cut.segment().range().from(), null)));
            send(format, reader.progress("Replaying", plan, cuts));
            if (detect) {
                judgeAndDeliver(format, table, new RuleLint(config.tables(), survey.plans(config.tables())));
            }
        }
        Counters counters = wiring.counters();
        return new Result(
                plan.name(),
                log.byStart.values().stream()
                        .mapToLong(shipment -> shipment.contents().changes())
                        .sum(),
                counters.detected().sum() - foundBefore,
                counters.raised().sum() - raisedBefore,
                new CycleReport(account.results(), null).errors());
    }

    private void send(RecordFormat format, Progress progress) {
        for (Shipment shipment : log.unconfirmed()) {
            if (shipment.isDue(wiring.clock().now())) {
                log.save(sender.send(format, shipment, RunMode.CUSTOM_RANGE, false, progress, log));
            }
        }
    }

    private void judgeAndDeliver(RecordFormat format, TrackedTable table, RuleLint lint) {
        TableName name = format.plan().config().name();
        Confirmer confirmer = wiring.confirmer(config);
        account.runRounds(Deadline.after(config.interval(), wiring.clock()), () -> {
            account.run(
                    Task.of(Stage.SHIP, name),
                    () -> send(format, reader.progress("Sending again", format.plan(), List.of())));
            account.attempt(
                    Task.of(Stage.CONFIRM), () -> confirmer.confirmAll(format.source(), Map.of(table.id(), name), log));
            config.readersOf(name)
                    .forEach(rule -> account.run(Task.of(rule), () -> {
                        wiring.installation().ownFiles().use(rule);
                        lint.inspect(rule);
                        judge(rule, format.source(), table);
                    }));
            return !log.unconfirmed().isEmpty()
                    && !account.isBlocked(Task.of(Stage.SHIP, name))
                    && !account.isBlocked(Task.of(Stage.CONFIRM));
        });
        if (!log.unconfirmed().isEmpty()) {
            Problem.throwIfPresent(account.results().stream()
                    .flatMap(result -> result.status().blockedBy().stream())
                    .findFirst());
            throw new Problem(
                    Code.WORK_REMAINS,
                    "The workspace has not shown all of "
                            + log.unconfirmed().getFirst().range()
                            + ". Run the replay again; it raises nothing twice.");
        }
        endWhereWhole(name, table);
        Map<Task, StageResults.Entry> stored = wiring.results().all();
        wiring.deliverer(config)
                .deliverAll(new Outlook(
                        rule -> Optional.ofNullable(stored.get(Task.of(rule)))
                                .filter(entry -> entry.result().isStalled())
                                .isPresent(),
                        Map.of()))
                .forEach(account::record);
    }

    /** The events of a type stay held unless each of its rules has got to the end. */
    private void endWhereWhole(TableName configured, TrackedTable table) {
        LsnRange range = log.byStart.values().stream().map(Shipment::range).reduce(LsnRange.NONE, LsnRange::span);
        Map<String, List<RuleConfig>> byType = config.readersOf(configured).stream()
                .filter(rule -> !rule.shadow())
                .collect(Collectors.groupingBy(
                        RuleConfig::eventType,
                        () -> new TreeMap<>(String.CASE_INSENSITIVE_ORDER),
                        Collectors.toList()));
        for (List<RuleConfig> rules : byType.values()) {
            if (rules.stream().map(Task::of).noneMatch(account::isBlocked)) {
                new Events(wiring.database())
                        .endReplay(rules, table.name(), range, wiring.clock().now());
            }
        }
    }

    private void judge(RuleConfig rule, String source, TrackedTable table) {
        // What lies beyond a rule's progress is the daemon's: only there does the brake know what is still to come.
        Lsn limit = wiring.progress()
                .positions()
                .find(rule.name(), table.id())
                .map(Positions.Position::progressLsn)
                .orElse(rule.tables().size() == 1 && rule.lookback().isZero() ? table.checkpoint() : Lsn.ZERO);
        for (Shipment shipment : List.copyOf(log.byStart.values())) {
            var range =
                    new LsnRange(shipment.range().from(), shipment.range().to().min(limit));
            var work = new Judged(rule, range);
            if (shipment.isUnconfirmed()
                    || shipment.contents().changes() == 0
                    || range.isEmpty()
                    || judged.contains(work)) {
                continue;
            }
            if (wiring.judge()
                    .judgeAgain(
                            rule,
                            source,
                            TrackedTable.of(rule, wiring.tables().all()),
                            table.name(),
                            shipment,
                            range)) {
                judged.add(work);
            } else {
                log.save(shipment.in(Shipment.State.SENT));
            }
        }
    }
}
