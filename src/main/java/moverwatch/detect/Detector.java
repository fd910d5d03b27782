package moverwatch.detect;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import moverwatch.base.Code;
import moverwatch.base.Findings;
import moverwatch.base.Log;
import moverwatch.change.Lsn;
import moverwatch.change.LsnRange;
import moverwatch.config.Config;
import moverwatch.config.RuleConfig;
import moverwatch.state.RuleProgress;
import moverwatch.state.Shipment;
import moverwatch.state.Store;
import moverwatch.state.TrackedTable;

/** The third stage: moves each rule up to the point to which all of its tables are confirmed without holes. */
public final class Detector {
    /** Shipments are judged together until they add up to this many changes. */
    private static final long CHANGES_AT_ONCE = 50_000;

    /** The query names each of them. */
    private static final int SHIPMENTS_AT_ONCE = 500;

    private final Config config;
    private final Store store;
    private final Evaluator evaluator;
    private long eventsFound;

    /**
     * Where a rule stands after a round.
     *
     * @param found whether it stored new events
     * @param waiting whether shipped changes are left for it to judge
     */
    public record Outcome(RuleConfig rule, boolean found, boolean waiting) {}

    public Detector(Config config, Store store, Evaluator evaluator) {
        this.config = config;
        this.store = store;
        this.evaluator = evaluator;
    }

    public static String subject(RuleConfig rule) {
        return "Rule " + rule.name();
    }

    public long eventsFound() {
        return eventsFound;
    }

    public List<Outcome> judgeAll(String source, Findings findings) {
        // Checkpoints first: every shipment below one that we have seen is then sure to be in the list.
        List<TrackedTable> tracked = store.tables().all();
        Map<String, RuleProgress.Position> positions = store.rules().all();
        Lsn lowest = RuleProgress.lowest(positions);
        List<Shipment> unconfirmed = store.shipments().unconfirmed();
        List<Shipment> ahead = store.shipments().after(lowest);
        List<RuleProgress.Step> skips = new ArrayList<>();
        List<Outcome> outcomes = new ArrayList<>();
        for (RuleConfig rule : config.rules()) {
            RuleProgress.Position position = positions.get(rule.name());
            List<TrackedTable> tables = TrackedTable.of(rule, tracked);
            if (position == null || tables.size() < rule.tables().size()) {
                continue;
            }
            var run = new Run(source, rule, tables, position.progress());
            long before = eventsFound;
            findings.attempt(subject(rule), () -> {
                checkIfEdited(rule, position);
                run.judge(run.own(ahead), run.own(unconfirmed)).ifPresent(skips::add);
            });
            outcomes.add(new Outcome(rule, eventsFound > before, run.waiting));
        }
        store.rules().skip(skips);
        return outcomes;
    }

    /** A mistake shows when it is deployed, not at the next change, and an idle cycle still calls nothing. */
    private void checkIfEdited(RuleConfig rule, RuleProgress.Position position) {
        if (!position.isChecked(rule)) {
            evaluator.check(rule);
            store.rules().markChecked(rule);
        }
    }

    /** One rule in one round. */
    private final class Run {
        private final String source;
        private final RuleConfig rule;
        private final List<TrackedTable> tables;
        private Lsn progress;
        private boolean waiting = true;

        Run(String source, RuleConfig rule, List<TrackedTable> tables, Lsn progress) {
            this.source = source;
            this.rule = rule;
            this.tables = tables;
            this.progress = progress;
        }

        List<Shipment> own(List<Shipment> shipments) {
            Set<Integer> ids = tables.stream().map(TrackedTable::id).collect(Collectors.toSet());
            return shipments.stream()
                    .filter(shipment -> ids.contains(shipment.tableId()))
                    .toList();
        }

        /** Returns the step over a last stretch without changes, if there is one. */
        Optional<RuleProgress.Step> judge(List<Shipment> ahead, List<Shipment> unconfirmed) {
            Lsn shipped = tables.stream().map(TrackedTable::checkpoint).reduce(Lsn.MAX, Lsn::min);
            Lsn target = Stream.concat(unconfirmed.stream(), ahead.stream())
                    .filter(shipment -> shipment.state().compareTo(Shipment.State.CONFIRMED) < 0)
                    // One that this rule has judged holds it back only if the rule looks back.
                    .filter(shipment -> shipment.range().to().isAfter(progress)
                            || !rule.lookback().isZero())
                    .map(shipment -> shipment.range().from().previous())
                    .reduce(shipped, Lsn::min);
            List<Shipment> filled = ahead.stream()
                    .filter(shipment ->
                            shipment.contents().changes() > 0 || shipment.state() == Shipment.State.ACCEPTED)
                    .toList();
            while (target.isAfter(progress)) {
                var range = new LsnRange(progress.next(), stepEnd(filled, target));
                List<Shipment> inRange = filled.stream()
                        .filter(shipment -> shipment.range().overlaps(range))
                        .toList();
                if (inRange.isEmpty()) {
                    break;
                }
                if (!judge(range, inRange)) {
                    return Optional.empty();
                }
            }
            waiting = shipped.isAfter(target) && shipped.isAfter(progress);
            return target.isAfter(progress)
                    ? Optional.of(new RuleProgress.Step(rule.name(), progress, target))
                    : Optional.empty();
        }

        private Lsn stepEnd(List<Shipment> filled, Lsn target) {
            long changes = 0;
            int shipments = 0;
            for (Shipment shipment : filled) {
                if (shipment.range().to().isAfter(progress)) {
                    changes += shipment.contents().changes();
                    if (changes >= CHANGES_AT_ONCE || ++shipments == SHIPMENTS_AT_ONCE) {
                        return shipment.range().to().min(target);
                    }
                }
            }
            return target;
        }

        private boolean judge(LsnRange range, List<Shipment> inRange) {
            Window window = Window.over(
                    source,
                    tables.stream().map(TrackedTable::name).toList(),
                    range,
                    inRange,
                    first -> rule.lookback().isZero()
                            ? List.of()
                            : own(store.shipments().lookingBack(progress, first.minus(rule.lookback()))));
            List<Shipment> missed = evaluator.evaluate(rule, window, (matches, last) -> {
                var step = new RuleProgress.Step(rule.name(), progress, last ? range.to() : progress);
                eventsFound += store.events()
                        .add(rule, matches, step, evaluator.clock().now());
                progress = step.to();
            });
            for (Shipment shipment : missed) {
                store.shipments().unconfirm(shipment);
                Log.warn(
                        Code.SHIPMENT_SHORT,
                        "The query of rule " + rule.name() + " saw only part of shipment " + shipment.id()
                                + ". Its result is thrown away," + " and the shipment must be confirmed again.");
            }
            return missed.isEmpty();
        }
    }
}
