package moverwatch.deliver;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.random.RandomGenerator;
import moverwatch.base.Clock;
import moverwatch.base.Code;
import moverwatch.base.Findings;
import moverwatch.base.Log;
import moverwatch.base.Problem;
import moverwatch.base.Progress;
import moverwatch.base.Text;
import moverwatch.config.Config;
import moverwatch.db.SqlProblem;
import moverwatch.state.Deliveries;
import moverwatch.state.Store;

/** The last stage: puts events into the inbox, unless the brake or a pause holds them back. */
public final class Deliverer {
    private static final int EVENTS_LISTED = 50_000;
    private static final int EVENTS_PER_TRANSACTION = 1000;
    private static final Duration BRAKE_WINDOW = Duration.ofHours(1);
    private static final Duration FIRST_RETRY = Duration.ofMinutes(1);
    private static final int MOST_DOUBLINGS = 6;

    private final Config config;
    private final Store store;
    private final Deliveries deliveries;
    private final Inbox inbox;
    private final Clock clock;
    private final RandomGenerator random;
    private long eventsRaised;

    public Deliverer(Config config, Store store, Clock clock, RandomGenerator random) {
        this.config = config;
        this.store = store;
        this.clock = clock;
        this.random = random;
        deliveries = store.deliveries();
        inbox = new Inbox(config.inbox());
    }

    public long eventsRaised() {
        return eventsRaised;
    }

    /** Gives failed events another try at once: a restart or a new config usually means that someone has mended something. */
    public void retryFailed() {
        deliveries.retryFailed(config.rules(), clock.now());
    }

    /** Delivers all that is due, but for the types of which more may be about to come. Released events wait for nothing. */
    public void deliverAll(Set<String> incompleteTypes, Findings findings) {
        for (Deliveries.Lot lot : deliveries.lots(clock.now())) {
            if (isPaused()) {
                return;
            }
            boolean incomplete = incompleteTypes.stream().anyMatch(lot.eventType()::equalsIgnoreCase);
            if (lot.released() || (!incomplete && passesBrake(lot))) {
                deliver(lot, findings);
            }
        }
    }

    private boolean isPaused() {
        return store.installation().get().paused();
    }

    /** Events held within the hour count too, or the tail of a bulk change would slip through behind them. */
    private boolean passesBrake(Deliveries.Lot lot) {
        long earlier = deliveries.raisedOrHeldSince(lot.eventType(), clock.now().minus(BRAKE_WINDOW));
        if (earlier + lot.size() <= config.maxEventsPerHour()) {
            return true;
        }
        int held = deliveries.hold(lot, clock.now());
        Log.error(new Problem(
                Code.BRAKE_ON,
                "The brake holds " + Text.count(held, "event") + " of type '" + lot.eventType() + "': with the "
                        + earlier + " of the last"
                        + " hour they would pass maxEventsPerHour (" + config.maxEventsPerHour()
                        + "). Shipping goes on. See `moverwatch"
                        + " events list`, then `events release` or `events discard`."));
        return false;
    }

    private void deliver(Deliveries.Lot lot, Findings findings) {
        var progress = new Progress("Delivering " + lot.eventType(), "event", lot.size(), clock);
        long next = lot.firstId();
        while (next <= lot.lastId()) {
            List<Deliveries.Due> due = deliveries.first(EVENTS_LISTED, lot.part(next, lot.lastId()), clock.now());
            for (int from = 0; from < due.size(); from += EVENTS_PER_TRANSACTION) {
                if (isPaused()) {
                    return;
                }
                List<Deliveries.Due> batch = due.subList(from, Math.min(due.size(), from + EVENTS_PER_TRANSACTION));
                if (batch.size() == 1
                        || raise(lot.part(
                                        batch.get(0).id(),
                                        batch.get(batch.size() - 1).id()))
                                .isPresent()) {
                    deliverSingly(lot, batch, findings);
                }
                progress.add(batch.size(), batch.size());
            }
            next = (due.isEmpty() ? lot.lastId() : due.get(due.size() - 1).id()) + 1;
        }
    }

    /** One event that the inbox rejects must not keep the others out. */
    private void deliverSingly(Deliveries.Lot lot, List<Deliveries.Due> events, Findings findings) {
        for (Deliveries.Due event : events) {
            clock.keepAlive();
            if (events.size() > 1 && isPaused()) {
                return;
            }
            raise(lot.part(event.id(), event.id())).ifPresent(rejection -> {
                Instant now = clock.now();
                String reason = rejection instanceof SqlProblem sql ? sql.serverMessage() : rejection.getMessage();
                deliveries.fail(
                        event.id(),
                        reason,
                        now,
                        now.plus(FIRST_RETRY.multipliedBy(1L << Math.min(event.attempts(), MOST_DOUBLINGS))));
                findings.alarm(
                        lot.eventType(),
                        new Problem(
                                Code.INBOX_REJECTED,
                                "The inbox rejected event " + event.id()
                                        + ", which is kept and tried again (`moverwatch events list --state failed`). "
                                        + config.inbox().file() + ": " + rejection.getMessage()));
            });
        }
    }

    /** Returns why the inbox would not take the events. An outage is not their fault, and is thrown. */
    private Optional<Problem> raise(Deliveries.Lot lot) {
        try {
            eventsRaised += deliveries.raise(
                    lot,
                    random.nextLong(),
                    clock.now(),
                    (transaction, events) -> inbox.insert(transaction, lot.eventType(), events));
            return Optional.empty();
        } catch (Problem e) {
            if (e.isPassing() || e.code() == Code.SQL_LOGIN_FAILED) {
                throw e;
            }
            return Optional.of(e);
        }
    }
}
