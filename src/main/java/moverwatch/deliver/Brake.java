package moverwatch.deliver;

import static java.util.Comparator.comparing;

import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import moverwatch.base.Clock;
import moverwatch.base.Code;
import moverwatch.base.Log;
import moverwatch.base.Problem;
import moverwatch.base.Text;
import moverwatch.change.Lsn;
import moverwatch.config.Config;
import moverwatch.config.RuleConfig;
import moverwatch.state.Deliveries;
import moverwatch.state.DueEvents;
import moverwatch.state.Positions;
import moverwatch.state.RuleProgress;
import moverwatch.state.Shipment;
import moverwatch.state.Shipments;

/** Holds a bulk change before its first event reaches the inbox. To do that it must see the change whole. */
public record Brake(Config config, Deliveries deliveries, Shipments shipments, RuleProgress progress, Clock clock) {
    private static final Duration WINDOW = Duration.ofHours(1);

    /**
     * The part of these events that may go into the inbox now. The others are held, or wait for their rules.
     *
     * @param stalled says of a rule that nobody should wait for it
     */
    Optional<DueEvents> pass(DueEvents found, Predicate<RuleConfig> stalled) {
        // Events held within the hour count too, or the tail of a bulk change would slip through behind them.
        long earlier =
                deliveries.raisedOrHeldSince(found.eventType(), clock.now().minus(WINDOW));
        // Counted again, because a rule that is no longer behind has stored all that it found.
        DueEvents whole = deliveries.due(wholeBefore(found, earlier, stalled), clock.now()).stream()
                .filter(due -> !due.released() && due.eventType().equalsIgnoreCase(found.eventType()))
                .max(comparing(due -> due.eventType().equals(found.eventType())))
                .orElse(null);
        if (whole == null || earlier + whole.size() <= config.maxEventsPerHour()) {
            return Optional.ofNullable(whole);
        }
        int held = deliveries.hold(whole, clock.now());
        Log.error(
                new Problem(
                        Code.BRAKE_ON,
                        "The brake holds " + Text.count(held, "event") + " of type '" + whole.eventType()
                                + "': with the " + earlier
                                + " of the last hour they would pass maxEventsPerHour (" + config.maxEventsPerHour()
                                + "). Shipping goes on. See `moverwatch events list`, then `events release` or `events discard`."));
        return Optional.empty();
    }

    /** The LSN before which the rules of this type have found all that was shipped in one cycle with it. */
    private Lsn wholeBefore(DueEvents found, long earlier, Predicate<RuleConfig> stalled) {
        Positions positions = progress.positions();
        List<RuleConfig> rules = config.rules().stream()
                .filter(rule -> !rule.shadow() && rule.eventType().equalsIgnoreCase(found.eventType()))
                .toList();
        List<Shipment> ahead = shipments.after(positions.lowestInUse());
        if (rules.stream().allMatch(rule -> positions.unjudged(rule, ahead).isEmpty())) {
            return Lsn.MAX;
        }
        List<Deliveries.Newest> newest = deliveries.newest(found, clock.now());
        Set<Shipment> unjudged = new HashSet<>();
        boolean halfJudged = false;
        for (RuleConfig rule : rules) {
            List<Shipment> left = positions.unjudged(rule, ahead);
            boolean half = newest.stream()
                    .filter(event -> event.ruleName().equalsIgnoreCase(rule.name()))
                    .anyMatch(event -> positions.of(rule).values().stream()
                                    .allMatch(at -> event.commitLsn().isAfter(at.progressLsn()))
                            || left.stream()
                                    .anyMatch(shipment -> shipment.state() == Shipment.State.CONFIRMED
                                            && shipment.range().contains(event.commitLsn())));
            halfJudged |= half;
            if (half || !stalled.test(rule)) {
                unjudged.addAll(left);
            }
        }
        long possible = earlier
                + found.size()
                + unjudged.stream()
                        .mapToLong(shipment -> shipment.contents().changes())
                        .sum();
        return !halfJudged && possible <= config.maxEventsPerHour()
                ? Lsn.MAX
                : unjudged.stream().map(Shipment::cycleStart).reduce(Lsn.MAX, Lsn::min);
    }
}
