package moverwatch.deliver;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import moverwatch.base.Backoff;
import moverwatch.base.Clock;
import moverwatch.base.Code;
import moverwatch.base.Counters;
import moverwatch.base.Problem;
import moverwatch.base.Progress;
import moverwatch.state.Deliveries;
import moverwatch.state.DueEvents;
import moverwatch.state.Match;

/**
 * One try at the due events of one type. When the inbox refuses an event, a few other people's events tell whether the
 * fault is that event's, or the statement's, or a lock on the whole inbox.
 */
final class Delivery {
    private static final int EVENTS_LISTED = 50_000;
    private static final int EVENTS_PER_TRANSACTION = 1000;
    private static final int EVENTS_AT_FIRST = 16;

    /** EmpowerID's inbox job may have to wait for a transaction's rows. */
    private static final Duration LONGEST_TRANSACTION = Duration.ofMillis(500);

    private static final int CHARACTERS_PER_TRANSACTION = Match.MAX_JSON_LENGTH;
    private static final int PROBES = 7;

    /** So many probes that time out show that the whole inbox is locked. */
    private static final int LOCK_PROBES = 2;

    private static final Backoff RETRIES = new Backoff(Duration.ofMinutes(1), Duration.ofMinutes(64));

    private final Deliverer stage;
    private final Clock clock;
    private final Inbox inbox;
    private final DueEvents events;
    private final Consumer<Problem> rejections;
    private final Deque<Deliveries.Due> queue = new ArrayDeque<>();
    private final Map<String, Refused> lockedSubjects = new HashMap<>();
    private boolean statementWorks;
    private int lastRaised;
    private boolean givenUp;

    /** As many as fit the time. A refusal halves it, so that a run of bad events claims few rows in vain. */
    private int batchSize = EVENTS_AT_FIRST;

    Delivery(Deliverer stage, DueEvents events, Consumer<Problem> rejections) {
        this.stage = stage;
        this.events = events;
        this.rejections = rejections;
        clock = stage.clock();
        inbox = new Inbox(stage.config().inbox());
    }

    /** Throws {@link Refused} if the inbox is locked, for all we can tell. The events then wait as they were. */
    void run() {
        var progress = new Progress("Delivering " + events.eventType(), "event", events.size(), clock);
        long next = events.firstId();
        while (next <= events.lastId() && !givenUp) {
            queue.addAll(stage.deliveries().first(EVENTS_LISTED, events.part(next, events.lastId()), clock.now()));
            next = (queue.isEmpty() ? events.lastId() : queue.getLast().id()) + 1;
            while (!queue.isEmpty() && !givenUp) {
                if (stage.isPaused()) {
                    return;
                }
                int before = queue.size();
                deliver(nextBatch());
                progress.add(before - queue.size(), before - queue.size());
            }
        }
    }

    private List<Deliveries.Due> nextBatch() {
        List<Deliveries.Due> batch = new ArrayList<>();
        long characters = 0;
        for (Deliveries.Due event : queue) {
            characters += event.characters();
            boolean full = batch.size() == batchSize || characters > CHARACTERS_PER_TRANSACTION;
            if (full && !batch.isEmpty()) {
                break;
            }
            batch.add(event);
        }
        return batch;
    }

    /** The batch is the head of the queue. */
    private void deliver(List<Deliveries.Due> batch) {
        Duration began = clock.monotonic();
        Refused refused = raise(batch).orElse(null);
        if (refused == null) {
            batch.forEach(event -> queue.removeFirst());
            long millis = Math.max(1, clock.monotonic().minus(began).toMillis());
            long fitting = batch.size() * LONGEST_TRANSACTION.toMillis() / millis;
            batchSize = Math.clamp(fitting, 1, Math.min(EVENTS_PER_TRANSACTION, batchSize * 2));
            return;
        }
        batchSize = Math.max(1, batchSize / 2);
        List<Deliveries.Due> before =
                batch.stream().filter(event -> event.id() < refused.eventId).toList();
        if (before.size() < batch.size() && !before.isEmpty()) {
            deliver(before);
        }
        // It is not at the head if an earlier event has now failed too, or if it became due after we listed them.
        if (!queue.isEmpty() && queue.getFirst().id() == refused.eventId) {
            blame(queue.removeFirst(), refused);
        } else if (batch.stream().noneMatch(event -> event.id() == refused.eventId)) {
            givenUp = true;
        }
    }

    private void blame(Deliveries.Due event, Refused refused) {
        if (refused.isLock()) {
            if (!lockedSubjects.containsKey(event.subject()) && !anotherPasses(event)) {
                throw refused;
            }
            lockedSubjects.put(event.subject(), refused);
        } else if (refused.lookup == null && !statementWorks && queue.size() > PROBES) {
            statementWorks = stage.deliveries().raisedSinceRejection(events, clock.now()) || anotherPasses(event);
            if (!statementWorks) {
                int attempts =
                        queue.stream().mapToInt(Deliveries.Due::attempts).min().orElseThrow();
                String verdict = "The inbox rejected every event of type '" + events.eventType() + "' that was tried";
                fail(
                        events.part(event.id(), events.lastId()),
                        attempts,
                        verdict + ". For event " + event.id() + ": " + refused.reason());
                report(verdict + ". All are", refused);
                givenUp = true;
                return;
            }
        }
        fail(events.part(event.id(), event.id()), event.attempts(), refused.reason());
        report(
                (refused.lookup == null ? "The inbox rejected event " : "The lookup failed for event ") + event.id()
                        + ", which is",
                refused);
    }

    /** Delivers one of the next events of other people: the newest, or else any, so that each try looks at others. */
    private boolean anotherPasses(Deliveries.Due refused) {
        Set<String> subjects = new HashSet<>(lockedSubjects.keySet());
        subjects.add(refused.subject());
        List<Deliveries.Due> others = new ArrayList<>();
        for (Deliveries.Due event : queue) {
            if (subjects.add(event.subject())) {
                others.add(event);
            }
        }
        int locks = 0;
        for (int probe = 0; probe < PROBES && !others.isEmpty(); probe++) {
            Deliveries.Due other = others.remove(
                    probe == 0 ? others.size() - 1 : stage.random().nextInt(others.size()));
            Refused result = raise(List.of(other)).orElse(null);
            if (result == null) {
                queue.remove(other);
                // One that its lookup skipped has shown nothing of the inbox.
                if (lastRaised > 0) {
                    return true;
                }
            } else if (result.isLock() && ++locks == LOCK_PROBES) {
                throw result;
            }
        }
        return false;
    }

    /** Rows go to the inbox together. If it refuses them, they go again one by one, which shows the event. */
    private Optional<Refused> raise(List<Deliveries.Due> batch) {
        Optional<Refused> refusal = raise(batch, true);
        return refusal.filter(refused -> refused.eventId == Refused.ONE_OF_SEVERAL)
                        .isPresent()
                ? raise(batch, false)
                : refusal;
    }

    private Optional<Refused> raise(List<Deliveries.Due> batch, boolean together) {
        clock.keepAlive();
        DueEvents range = events.part(batch.getFirst().id(), batch.getLast().id());
        long delivery = stage.random().nextLong();
        var raising = new Raising(stage.config(), inbox, events.eventType(), lockedSubjects, delivery, together);
        try {
            List<Deliveries.Payload> raised = stage.deliveries().raise(range, delivery, clock.now(), raising::insert);
            raised.forEach(this::count);
            lastRaised = raised.size();
            statementWorks |= lastRaised > 0;
            return Optional.empty();
        } catch (Refused refused) {
            return Optional.of(refused);
        }
    }

    private void count(Deliveries.Payload event) {
        Counters.Raised raised = event.commitTime()
                .map(commit -> new Counters.Raised(
                        1, 1, Math.max(0, Duration.between(commit, clock.now()).toMillis())))
                .orElse(new Counters.Raised(1, 0, 0));
        stage.counters().raised().increment();
        stage.counters()
                .byOutlet()
                .merge(new Counters.Outlet(event.ruleName(), events.eventType()), raised, Counters.Raised::plus);
    }

    private void fail(DueEvents failed, int attempts, String reason) {
        Instant now = clock.now();
        stage.deliveries().fail(failed, reason, now, now.plus(RETRIES.after(attempts + 1, clock)));
    }

    private void report(String verdict, Refused refused) {
        rejections.accept(new Problem(
                refused.lookup == null ? Code.INBOX_REJECTED : Code.LOOKUP_FAILED,
                verdict + " kept and tried again (`moverwatch events list --state failed`). "
                        + (refused.lookup == null ? stage.config().inbox().file() : refused.lookup.file()) + ": "
                        + refused.summary(),
                refused.problem));
    }
}
