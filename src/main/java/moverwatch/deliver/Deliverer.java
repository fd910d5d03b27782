package moverwatch.deliver;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.random.RandomGenerator;
import moverwatch.base.Backoff;
import moverwatch.base.Clock;
import moverwatch.base.Code;
import moverwatch.base.Counters;
import moverwatch.base.Problem;
import moverwatch.base.Progress;
import moverwatch.change.Lsn;
import moverwatch.config.Config;
import moverwatch.config.RuleConfig;
import moverwatch.db.SqlProblem;
import moverwatch.state.Deliveries;
import moverwatch.state.DueEvents;
import moverwatch.state.Installation;
import moverwatch.state.StageResult;
import moverwatch.state.Status;

/** The last stage: puts events into the inbox, unless the brake or a pause holds them back. */
public record Deliverer(
        Config config,
        Deliveries deliveries,
        Installation installation,
        Brake brake,
        WaitingEvents waiting,
        Counters counters,
        Clock clock,
        RandomGenerator random) {
    private static final int EVENTS_LISTED = 50_000;
    private static final int EVENTS_PER_TRANSACTION = 1000;
    private static final Backoff RETRIES = new Backoff(Duration.ofMinutes(1), Duration.ofMinutes(64));

    /** Gives failed events another try at once: a restart or a new config usually means that someone has mended something. */
    public void retryFailed() {
        deliveries.retryFailed(config.rules(), clock.now());
    }

    /** Whether {@link #deliverAll} has anything to look at. */
    public boolean hasWork() {
        return !deliveries.due(Lsn.MAX, clock.now()).isEmpty() && !isPaused();
    }

    /**
     * Delivers all that is due. Released events do not pass the brake again.
     *
     * @param stalled says of a rule that nobody should wait for it
     */
    public List<StageResult> deliverAll(Predicate<RuleConfig> stalled) {
        Map<String, Problem> rejections = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        for (DueEvents due : deliveries.due(Lsn.MAX, clock.now())) {
            if (isPaused()) {
                break;
            }
            (due.released() ? Optional.of(due) : brake.pass(due, stalled))
                    .ifPresent(events -> deliver(events, rejections));
        }
        return waiting
                .results(
                        config.rules().stream()
                                .filter(rule -> !rule.shadow())
                                .map(RuleConfig::eventType)
                                .toList(),
                        Status.Reason.RULE)
                .stream()
                .map(result -> Optional.ofNullable(rejections.get(result.task().item()))
                        .map(rejection ->
                                new StageResult(result.task(), new Status.Blocked(rejection), result.warnings()))
                        .orElse(result))
                .toList();
    }

    private boolean isPaused() {
        return installation.get().paused();
    }

    private void deliver(DueEvents events, Map<String, Problem> rejections) {
        var progress = new Progress("Delivering " + events.eventType(), "event", events.size(), clock);
        long next = events.firstId();
        while (next <= events.lastId()) {
            List<Deliveries.Due> due = deliveries.first(EVENTS_LISTED, events.part(next, events.lastId()), clock.now());
            for (int from = 0; from < due.size(); from += EVENTS_PER_TRANSACTION) {
                if (isPaused()) {
                    return;
                }
                List<Deliveries.Due> batch = due.subList(from, Math.min(due.size(), from + EVENTS_PER_TRANSACTION));
                if (batch.size() == 1
                        || raise(events.part(
                                        batch.get(0).id(),
                                        batch.get(batch.size() - 1).id()))
                                .isPresent()) {
                    deliverSingly(events, batch, rejections);
                }
                progress.add(batch.size(), batch.size());
            }
            next = (due.isEmpty() ? events.lastId() : due.get(due.size() - 1).id()) + 1;
        }
    }

    /** One event that the inbox rejects must not keep the others out. */
    private void deliverSingly(DueEvents events, List<Deliveries.Due> batch, Map<String, Problem> rejections) {
        for (Deliveries.Due event : batch) {
            clock.keepAlive();
            if (batch.size() > 1 && isPaused()) {
                return;
            }
            raise(events.part(event.id(), event.id())).ifPresent(rejection -> {
                Instant now = clock.now();
                String reason = rejection instanceof SqlProblem sql ? sql.serverMessage() : rejection.getMessage();
                deliveries.fail(event.id(), reason, now, now.plus(RETRIES.after(event.attempts() + 1, clock)));
                rejections.putIfAbsent(
                        events.eventType(),
                        new Problem(
                                Code.INBOX_REJECTED,
                                "The inbox rejected event " + event.id()
                                        + ", which is kept and tried again (`moverwatch events list --state failed`). "
                                        + config.inbox().file() + ": " + rejection.getMessage(),
                                rejection));
            });
        }
    }

    /** Returns why the inbox would not take the events. An outage is not their fault, and is thrown. */
    private Optional<Problem> raise(DueEvents events) {
        try {
            counters.raised()
                    .add(deliveries.raise(
                            events,
                            random.nextLong(),
                            clock.now(),
                            (transaction, claimed) ->
                                    new Inbox(config.inbox()).insert(transaction, events.eventType(), claimed)));
            return Optional.empty();
        } catch (Problem e) {
            if (e.isPassing() || e.code() == Code.SQL_LOGIN_FAILED) {
                throw e;
            }
            return Optional.of(e);
        }
    }
}
