package moverwatch.operate;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import moverwatch.base.Code;
import moverwatch.base.Problem;
import moverwatch.capture.Survey;
import moverwatch.cdc.CaptureInstance;
import moverwatch.change.Lsn;
import moverwatch.config.Config;
import moverwatch.config.RuleConfig;
import moverwatch.config.TableName;
import moverwatch.deliver.Limits;
import moverwatch.run.Wiring;
import moverwatch.state.Decisions;
import moverwatch.state.EventState;
import moverwatch.state.Installation;
import moverwatch.state.LeaseTable;
import moverwatch.state.Positions;
import moverwatch.state.RuleProgress;
import moverwatch.state.Shipment;
import moverwatch.state.Shipments;
import moverwatch.state.StageResults;
import moverwatch.state.Task;
import moverwatch.state.TrackedTable;
import org.jspecify.annotations.Nullable;

/**
 * {@code status}: the stored account, with the figures that go with it.
 *
 * @param figures those that need a look at CDC; the rest is worth showing even while CDC is off
 * @param problem why there are none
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
        Map<RuleConfig, Limits.Limit> limits) {

    /** How far capture, the tables and the rules have got. */
    public record Figures(Survey survey, List<TableFigures> tables, List<RuleFigures> rules, List<Parked> parked) {}

    /** {@code tracked} is null for a table that no cycle has got to. */
    public record TableFigures(TableName name, @Nullable TrackedTable tracked, Duration lag, int unconfirmed) {}

    /** {@code progress} is that in the table in which it is furthest behind. */
    public record RuleFigures(RuleConfig rule, @Nullable Lsn progress, int shipmentsToJudge, boolean checked) {}

    /** A rule that no longer reads a table, and would go on there if it did again. */
    public record Parked(String rule, TableName table, Lsn progress, long shipmentsToJudge, Instant since) {}

    public static Overview of(Config config, Wiring wiring) {
        Optional<Installation.State> installation = wiring.installation().find();
        Optional<Figures> figures = Optional.empty();
        Map<RuleConfig, Limits.Limit> limits = Map.of();
        Optional<Problem> problem = Optional.empty();
        try {
            figures = Optional.of(figures(config, wiring.survey(config), wiring.progress(), wiring.shipments()));
            limits = new Limits(config, wiring.cdc(config)).all();
        } catch (Problem e) {
            // During maintenance the DBA may have turned CDC off.
            problem = Optional.of(e)
                    .filter(found -> found.code() != Code.CDC_OFF
                            || installation
                                    .map(Installation.State::maintenanceSince)
                                    .isEmpty());
        }
        return new Overview(
                wiring.lease().holder(),
                installation,
                wiring.results().all(),
                figures,
                problem,
                wiring.reports().counts(),
                wiring.decisions().latest(5),
                Reconciling.Compared.of(
                        config.tables(),
                        wiring.tables().all(),
                        wiring.baselines().latest()),
                limits);
    }

    /** What blocks the first of these tasks that is blocked. */
    public Optional<Problem> blocking(Task... tasks) {
        return Stream.of(tasks)
                .flatMap(task -> Stream.ofNullable(results.get(task)))
                .flatMap(entry -> entry.status().blockedBy().stream())
                .findFirst();
    }

    private static Figures figures(Config config, Survey survey, RuleProgress progress, Shipments shipments) {
        Positions positions = progress.positions();
        Map<String, RuleProgress.Rule> known = progress.rules();
        List<Shipment> ahead = shipments.after(positions.lowest());
        List<RuleFigures> rules = config.rules().stream()
                .map(rule -> new RuleFigures(
                        rule,
                        positions.of(rule).values().stream()
                                .map(Positions.Position::progressLsn)
                                .reduce(Lsn::min)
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
                            ahead.stream().filter(position::hasYetToJudge).count(),
                            requireNonNull(left))));
        }
        return new Figures(
                survey,
                config.tables().stream()
                        .map(table -> figures(table.name(), survey))
                        .toList(),
                rules,
                parked);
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
