package moverwatch.operate;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import moverwatch.base.Code;
import moverwatch.base.Problem;
import moverwatch.capture.LeftTables;
import moverwatch.capture.Survey;
import moverwatch.cdc.CaptureInstance;
import moverwatch.change.Lsn;
import moverwatch.config.Config;
import moverwatch.config.RuleConfig;
import moverwatch.config.TableConfig;
import moverwatch.config.TableName;
import moverwatch.deliver.Limits;
import moverwatch.run.Wiring;
import moverwatch.state.Decisions;
import moverwatch.state.EventFilter;
import moverwatch.state.EventReports;
import moverwatch.state.EventState;
import moverwatch.state.Installation;
import moverwatch.state.LeaseTable;
import moverwatch.state.Positions;
import moverwatch.state.RuleProgress;
import moverwatch.state.Shipment;
import moverwatch.state.Stage;
import moverwatch.state.StageResult;
import moverwatch.state.StageResults;
import moverwatch.state.Status;
import moverwatch.state.Task;
import moverwatch.state.TrackedTable;
import org.jspecify.annotations.Nullable;

/**
 * {@code status}: the stored account, with the figures that go with it.
 *
 * @param figures those that need a look at CDC; the rest is worth showing even while CDC is off
 * @param problem why there are none
 * @param failures for each event type that is blocked, why its newest failed event failed
 * @param now by the database's clock
 */
public record Overview(
        Optional<LeaseTable.Holder> lease,
        Optional<Installation.State> installation,
        Map<Task, StageResults.Entry> results,
        Optional<Figures> figures,
        Optional<Problem> problem,
        Map<EventState, Long> events,
        List<Decisions.Entry> decisions,
        List<Reconciling.Compared> comparisons,
        Map<RuleConfig, Limits.Limit> limits,
        Map<String, String> failures,
        Instant now) {
    /** A site that runs single cycles from a scheduler has no lease in between. */
    private static final Duration LEAST_SILENCE = Duration.ofMinutes(15);

    /** How far capture, the tables and the rules have got. */
    public record Figures(
            Survey survey,
            List<TableFigures> tables,
            List<RuleFigures> rules,
            List<Parked> parked,
            List<StageResult.Warning> leftTables) {}

    /** {@code tracked} is null for a table that no cycle has got to. */
    public record TableFigures(TableName name, @Nullable TrackedTable tracked, Duration lag, int unconfirmed) {}

    /** {@code progress} is that in the table in which it is furthest behind. It has judged all before {@code time}. */
    public record RuleFigures(
            RuleConfig rule,
            @Nullable Lsn progress,
            @Nullable Instant time,
            int shipmentsToJudge,
            boolean checked) {}

    /** A rule that no longer reads a table, and would go on there if it did again. */
    public record Parked(
            String rule,
            TableName table,
            Lsn progress,
            @Nullable Instant time,
            long shipmentsToJudge,
            Instant since) {}

    public static Overview of(Config config, Wiring wiring) {
        Optional<Installation.State> installation = wiring.installation().find();
        Optional<Figures> figures = Optional.empty();
        Map<RuleConfig, Limits.Limit> limits = Map.of();
        Optional<Problem> problem = Optional.empty();
        try {
            figures = Optional.of(figures(config, wiring));
            limits = new Limits(config, wiring.cdc(config)).all();
        } catch (Problem e) {
            // During maintenance the DBA may have turned CDC off.
            problem = Optional.of(e)
                    .filter(found -> found.code() != Code.CDC_OFF
                            || installation
                                    .map(Installation.State::maintenanceSince)
                                    .isEmpty());
        }
        return of(config.tables(), wiring, installation, figures, problem, limits);
    }

    /** What needs no config, for when there is none that can be read. */
    public static Overview withoutConfig(Wiring wiring) {
        return of(List.of(), wiring, wiring.installation().find(), Optional.empty(), Optional.empty(), Map.of());
    }

    private static Overview of(
            List<TableConfig> tables,
            Wiring wiring,
            Optional<Installation.State> installation,
            Optional<Figures> figures,
            Optional<Problem> problem,
            Map<RuleConfig, Limits.Limit> limits) {
        Map<Task, StageResults.Entry> results = wiring.results().all();
        return new Overview(
                wiring.lease().holder(),
                installation,
                results,
                figures,
                problem,
                wiring.reports().counts(),
                wiring.decisions().latest(5),
                Reconciling.Compared.of(
                        tables, wiring.tables().all(), wiring.baselines().latest()),
                limits,
                failures(results, wiring.reports()),
                wiring.clock().now());
    }

    private static Map<String, String> failures(Map<Task, StageResults.Entry> results, EventReports reports) {
        Map<String, String> failures = new HashMap<>();
        results.forEach((task, entry) -> {
            if (task.stage() == Stage.DELIVER && entry.status() instanceof Status.Blocked) {
                var failed = new EventFilter(
                        List.of(EventState.FAILED), List.of(), List.of(), List.of(task.item()), List.of());
                reports.events(failed, 1).stream()
                        .flatMap(event -> Stream.ofNullable(event.failure()))
                        .forEach(why -> failures.put(task.item(), why));
            }
        });
        return failures;
    }

    public Optional<Instant> lastCycleAt() {
        return installation.map(Installation.State::lastCycleAt);
    }

    /** Whether no daemon has been at work for long, or ever. The account cannot say so: the daemon writes it. */
    public boolean isUnattended(Config config) {
        Duration patience = Collections.max(List.of(config.interval().multipliedBy(3), LEAST_SILENCE));
        return lease.isEmpty()
                && lastCycleAt().map(last -> last.plus(patience).isBefore(now)).orElse(true);
    }

    public Optional<Problem> blocking(Task task) {
        return Optional.ofNullable(results.get(task))
                .flatMap(entry -> entry.status().blockedBy());
    }

    /** What keeps a table's changes from the workspace: a problem that stops all tables, or else one of its own. */
    public Optional<Problem> holdingUp(TableName table) {
        var holdups = new Holdups(results, Optional.empty());
        // During maintenance nothing of the table is on its way.
        boolean inMaintenance =
                installation.map(Installation.State::maintenanceSince).isPresent();
        return (inMaintenance ? holdups.ofTable(table) : holdups.blocking(table))
                .map(Holdups.Block::problem)
                .findFirst();
    }

    private static Figures figures(Config config, Wiring wiring) {
        Survey survey = wiring.survey(config);
        RuleProgress progress = wiring.progress();
        Positions positions = progress.positions();
        Map<String, RuleProgress.Rule> known = progress.rules();
        List<Shipment> ahead = wiring.shipments().after(positions.lowest());
        List<RuleFigures> rules = config.rules().stream()
                .map(rule -> new RuleFigures(
                        rule,
                        positions.of(rule).values().stream()
                                .map(Positions.Position::progressLsn)
                                .reduce(Lsn::min)
                                .orElse(null),
                        positions.of(rule).values().stream()
                                .flatMap(position -> time(position, survey, ahead).stream())
                                .min(Comparator.naturalOrder())
                                .orElse(null),
                        positions.unjudged(rule, ahead).size(),
                        known.containsKey(rule.name()) && known.get(rule.name()).isChecked(rule)))
                .toList();
        List<Parked> parked = new ArrayList<>();
        for (Positions.Position position : positions.all()) {
            Instant left = position.leftAt();
            survey.tracked().stream()
                    .filter(table -> left != null && table.id() == position.tableId())
                    .forEach(table -> parked.add(new Parked(
                            position.ruleName(),
                            table.name(),
                            position.progressLsn(),
                            time(position, survey, ahead).orElse(null),
                            ahead.stream().filter(position::hasYetToJudge).count(),
                            requireNonNull(left))));
        }
        return new Figures(
                survey,
                config.tables().stream()
                        .map(table -> figures(table.name(), survey))
                        .toList(),
                rules,
                parked,
                LeftTables.warnings(survey, wiring.cdc(config)));
    }

    /** From our own tables, because CDC forgets an LSN's time after three days. */
    private static Optional<Instant> time(Positions.Position position, Survey survey, List<Shipment> ahead) {
        return Stream.concat(
                        ahead.stream()
                                .filter(position::hasYetToJudge)
                                .flatMap(shipment ->
                                        Stream.ofNullable(shipment.contents().firstCommit())),
                        survey.tracked().stream()
                                .filter(table -> table.id() == position.tableId())
                                .flatMap(table -> Stream.ofNullable(table.checkpointTime())))
                .min(Comparator.naturalOrder());
    }

    /** A table that has nothing left to ship does not lag, however old its checkpoint is. */
    private static TableFigures figures(TableName name, Survey survey) {
        TrackedTable table = TrackedTable.named(name, survey.tracked()).orElse(null);
        if (table == null) {
            return new TableFigures(name, null, Duration.ZERO, 0);
        }
        Lsn next = table.checkpoint().next();
        List<CaptureInstance> instances = survey.catalog().tables().stream()
                .filter(found -> found.name().matches(name))
                .flatMap(found -> found.instances().stream())
                .toList();
        boolean caughtUp = instances.stream().anyMatch(instance -> instance.covers(next))
                && instances.stream().noneMatch(instance -> instance.hasChangesFrom(next));
        return new TableFigures(
                name,
                table,
                caughtUp ? Duration.ZERO : survey.lag(table),
                survey.unconfirmed(table).size());
    }
}
