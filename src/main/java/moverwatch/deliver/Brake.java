package moverwatch.deliver;

import static java.util.Comparator.comparing;

import java.time.Duration;
import java.util.Optional;
import moverwatch.base.Clock;
import moverwatch.base.Code;
import moverwatch.base.Log;
import moverwatch.base.Problem;
import moverwatch.base.Text;
import moverwatch.change.LsnRange;
import moverwatch.state.Deliveries;
import moverwatch.state.DueEvents;

/** Holds a bulk change before its first event reaches the inbox. To do that it must see the change whole. */
public record Brake(Limits limits, Deliveries deliveries, BulkChanges bulkChanges, Clock clock) {
    private static final Duration WINDOW = Duration.ofHours(1);

    /** The part of these events that may go into the inbox now. The others are held, or wait for their rules. */
    Optional<DueEvents> pass(DueEvents found, Outlook outlook) {
        // Events held within the hour count too, or the tail of a bulk change would slip through behind them.
        long earlier =
                deliveries.raisedOrHeldSince(found.eventType(), clock.now().minus(WINDOW));
        Limits.Limit limit = limits.of(found.eventType());
        LsnRange unfinished = bulkChanges.unfinished(
                found, limit.events(), limit.events() - earlier - found.size(), outlook, clock.now());
        // Counted again, because a rule that is no longer behind has stored all that it found.
        DueEvents whole = deliveries.due(unfinished, clock.now()).stream()
                .filter(due -> !due.released() && due.eventType().equalsIgnoreCase(found.eventType()))
                .max(comparing(due -> due.eventType().equals(found.eventType())))
                .orElse(null);
        if (whole == null) {
            return Optional.empty();
        }
        Optional<String> why = earlier + whole.size() > limit.events()
                ? Optional.of("with the " + earlier + " of the last hour they would pass the limit of " + limit.events()
                        + " (" + limit.basis() + ")")
                : bulkChanges
                        .abandonedBy(whole, clock.now())
                        .map(rule -> "rule " + rule
                                + " was changed or removed when it had judged only part of a large change");
        if (why.isEmpty()) {
            return Optional.of(whole);
        }
        int held = deliveries.hold(whole, clock.now());
        Log.error(
                new Problem(
                        Code.BRAKE_ON,
                        "The brake holds " + Text.count(held, "event") + " of type '" + whole.eventType() + "': "
                                + why.get()
                                + ". Shipping goes on. See `moverwatch events list`, then `events release` or `events discard`."));
        return Optional.empty();
    }
}
