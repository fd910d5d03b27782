package moverwatch.simulation;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import moverwatch.state.EventState;

/** What an operator has seen waiting and decided, each event with the values that it showed then. */
final class Waits {
    /** With the number of the first hold that showed it. */
    private final Map<Mover, Integer> held = new HashMap<>();

    private final Set<Mover> rejected = new HashSet<>();
    private final Set<Mover> released = new HashSet<>();
    private final Set<Mover> doubted = new HashSet<>();
    private final List<Mover> discarded = new ArrayList<>();
    private final Set<Mover> discardedWithIt = new HashSet<>();
    private final Set<Mover> raisedWithIt = new HashSet<>();
    private final Map<Mover, Instant> judged = new HashMap<>();
    private final NavigableMap<Instant, Instant> captured = new TreeMap<>(Map.of(Instant.MIN, Instant.MIN));

    private int holds;

    void noteHeld(List<Outlets.Waiting> events) {
        holds++;
        for (Outlets.Waiting event : events) {
            if (event.rejected()) {
                event.movers().forEach(rejected::add);
            } else if (!event.explained()) {
                event.movers().forEach(mover -> held.putIfAbsent(mover, holds));
            }
        }
    }

    void noteReleased(List<Outlets.Waiting> events) {
        events.stream().flatMap(Outlets.Waiting::movers).forEach(released::add);
        noteDoubts(events);
    }

    void noteDiscarded(List<Outlets.Waiting> events) {
        events.forEach(event -> discarded.add(event.mover()));
        events.forEach(event -> discardedWithIt.addAll(event.shared()));
        noteDoubts(events);
    }

    private void noteDoubts(List<Outlets.Waiting> events) {
        events.stream()
                .filter(event -> event.state() == EventState.HELD && event.explained() && !event.rejected())
                .forEach(event -> doubted.add(event.mover()));
    }

    /** It was held with a reason beside it, and such an event does not follow its row. */
    boolean wasDoubted(Mover mover) {
        return doubted.contains(mover);
    }

    /** The event was held throughout a cycle in which its rule judged all up to this commit. */
    void noteJudged(Mover mover, Instant commit) {
        judged.put(mover, commit);
    }

    void noteCaptured(Instant now, Instant commit) {
        captured.put(now, commit);
    }

    /** By the brake, and before the inbox had been tried. */
    boolean wasHeld(Mover mover) {
        return held.containsKey(mover);
    }

    /** Whether an event of this person was ever held or discarded. */
    boolean knows(String subject) {
        return Stream.concat(held.keySet().stream(), discarded.stream())
                .anyMatch(mover -> mover.subject().equals(subject));
    }

    boolean wasHeldBefore(Mover one, Mover other) {
        return wasHeld(one) && wasHeld(other) && held.get(one) < held.get(other);
    }

    boolean wasHeldAfterRejection(Mover mover) {
        return rejected.contains(mover);
    }

    boolean wasReleased(Mover mover) {
        return released.contains(mover);
    }

    /** An event that is released at a pace goes on following until its turn, so it may have shown an earlier net move. */
    boolean wasReleasedSince(Instant began, Mover mover) {
        return wasReleased(mover)
                || released.stream()
                        .anyMatch(shown -> shown.outlet().equals(mover.outlet())
                                && shown.subject().equals(mover.subject())
                                && shown.from().equals(mover.from())
                                && !shown.committed().isBefore(began)
                                && shown.committed().isBefore(mover.committed()));
    }

    void noteRaised(Outlets outlets) {
        outlets.shared("'raised'").values().forEach(raisedWithIt::addAll);
    }

    /** The matches that were raised or discarded as part of an event which showed another rule's. */
    Stream<Mover> carried() {
        return Stream.concat(raisedWithIt.stream(), discardedWithIt.stream());
    }

    boolean wasDiscarded(Mover mover) {
        return discarded.contains(mover) || discardedWithIt.contains(mover);
    }

    List<Mover> discarded() {
        return discarded;
    }

    /** Whether an operator has decided on an event that begins with this move. */
    boolean wasDecided(Mover own) {
        return Stream.of(released, discarded, discardedWithIt)
                .flatMap(Collection::stream)
                .anyMatch(mover -> mover.outlet().equals(own.outlet())
                        && mover.subject().equals(own.subject())
                        && mover.from().equals(own.from())
                        && !mover.committed().isBefore(own.committed()));
    }

    boolean wasHeldAfterJudging(Mover mover, Write write) {
        return !write.committed().isAfter(judged.getOrDefault(mover, Instant.MIN));
    }

    boolean wasCapturedBefore(Write write, Instant time) {
        return !write.committed().isAfter(captured.lowerEntry(time).getValue());
    }
}
