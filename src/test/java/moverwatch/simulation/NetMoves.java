package moverwatch.simulation;

import static java.util.Comparator.comparingInt;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The events that one rule owes for one row, when those that wait follow the row. How far one got before it was let go is
 * partly a matter of timing, so a row's writes can be read in several ways. This finds, among the readings that the promise
 * allows, the one that fits what came out best. If none of the row's events has waited, there is only one.
 */
final class NetMoves {
    /**
     * An event of a reading.
     *
     * @param last the write whose commit it carries
     */
    record Event(Write last, Mover mover, boolean owed, boolean net) {}

    private record Reading(List<Event> events, int misfit) {}

    /**
     * An event that follows the row from one of its writes on.
     *
     * @param aside whether it was discarded, or undone by a delete. It then owes nothing until the net is another move
     */
    private record Follows(int first, boolean aside, Optional<Mover> discarded) {}

    /** Before a write, with what has come out and is not accounted for. */
    private record Place(int next, Optional<Follows> follows, List<Mover> left) {}

    private final SiteRule rule;
    private final List<Write> writes;
    private final Duties duties;
    private final Waits waits;
    private final Instant dueUpTo;
    private final List<Mover> byRivals;
    private final List<Mover> rivalNets;
    private final Set<Mover> carried;
    private final Map<Place, Reading> known = new HashMap<>();

    /**
     * @param byRivals the events that the readings of the other rules account for
     * @param carried the matches for which an event of another rule stands, so that they are owed no more
     */
    NetMoves(
            SiteRule rule,
            List<Write> writes,
            Duties duties,
            Waits waits,
            Instant dueUpTo,
            List<Event> byRivals,
            Set<Mover> carried) {
        this.byRivals = byRivals.stream().map(Event::mover).toList();
        this.carried = carried;
        rivalNets = byRivals.stream()
                .filter(event -> event.net() && event.mover().outlet().equals(rule.outlet()))
                .map(Event::mover)
                .toList();
        this.rule = rule;
        this.writes = writes;
        this.duties = duties;
        this.waits = waits;
        this.dueUpTo = dueUpTo;
    }

    List<Event> fitting(List<Mover> out) {
        List<Mover> ofType = out.stream()
                .filter(mover -> mover.outlet().equals(rule.outlet()))
                .toList();
        return from(0, Optional.empty(), ofType).events();
    }

    private Reading from(int next, Optional<Follows> follows, List<Mover> out) {
        if (next == writes.size()) {
            return new Reading(List.of(), 0);
        }
        List<Mover> left = out.stream()
                .filter(mover -> writes.stream()
                        .skip(next)
                        .anyMatch(write -> write.committed().equals(mover.committed())))
                .toList();
        var place = new Place(next, follows, left);
        if (!known.containsKey(place)) {
            known.put(place, follows.map(event -> takingIn(next, event, left)).orElseGet(() -> byItself(next, left)));
        }
        return known.get(place);
    }

    private Reading byItself(int at, List<Mover> left) {
        Reading without = from(at + 1, Optional.empty(), left);
        Optional<Mover> own = own(rule, at);
        if (own.isEmpty()) {
            return without;
        }
        Reading with = matching(at, at, own.get(), hasWaited(own.get()), left);
        return isTakenByRival(at) || !duties.must(rule, writes.get(at)) ? best(List.of(with, without)) : with;
    }

    /** A change has one event of a type. Where another rule came first, that may show the other rule's net move by now. */
    private boolean isTakenByRival(int at) {
        return !rivalNets.isEmpty()
                && IntStream.rangeClosed(0, at)
                        .boxed()
                        .flatMap(first -> IntStream.range(Math.max(at, first + 1), writes.size())
                                .boxed()
                                .flatMap(last -> rivals().flatMap(other -> net(other, first, last).stream())))
                        .anyMatch(rivalNets::contains);
    }

    /** The net of the writes from {@code first} to {@code at} is a move. */
    private Reading matching(int first, int at, Mover mover, boolean waited, List<Mover> left) {
        // A net move can equal one that another rule owes in the same commit, and the inbox cannot tell them apart.
        boolean owed = duties.must(rule, writes.get(at))
                && !(first < at && byRivals.contains(mover))
                && !carried.contains(mover);
        var event = new Event(writes.get(at), mover, owed, first < at);
        boolean discarded = waits.wasDiscarded(mover);
        List<Reading> readings = new ArrayList<>();
        boolean mayFollow = waited || mayShareAWait(mover);
        if (mayFollow && discarded) {
            var follows = new Follows(first, true, Optional.of(mover));
            readings.add(with(event, left, rest -> aside(at, follows, rest)));
        }
        if (!waited || (!discarded && !mustWaitFor(first, at, mover))) {
            readings.add(with(event, left, rest -> from(at + 1, Optional.empty(), rest)));
        }
        if (mayFollow && at + 1 < writes.size()) {
            var follows = Optional.of(new Follows(first, false, Optional.empty()));
            readings.add(from(at + 1, follows, left));
            if (first == at && !duties.keepsFollowing(rule, writes.get(at).table())) {
                // What a replay or the rule's former name has found stays, while the rule's own match follows.
                readings.add(with(
                        new Event(writes.get(at), mover, false, false), left, rest -> from(at + 1, follows, rest)));
            }
        }
        return best(readings);
    }

    private Reading aside(int at, Follows follows, List<Mover> left) {
        Reading goingOn = from(at + 1, Optional.of(follows), left);
        // To delete a row is more than the operator has discarded, whatever the values.
        boolean must = nextChange(at)
                .filter(_ -> follows.discarded().filter(waits::wasReleased).isEmpty())
                .filter(next -> canTakeIn(follows.first(), next))
                // The change's own event may have been raised while the rule was out of the config.
                .filter(next -> own(rule, next).isEmpty()
                        || duties.isAlwaysRead(rule, writes.get(next).table()))
                .filter(next -> own(rule, next).isEmpty()
                        || net(rule, follows.first(), next)
                                .filter(net -> isAsDiscarded(net, follows))
                                .isEmpty())
                .isPresent();
        return must ? goingOn : best(List.of(goingOn, from(at + 1, Optional.empty(), left)));
    }

    /** The write raises nothing of its own, unless another rule matches it too. */
    private Reading takingIn(int at, Follows follows, List<Mover> left) {
        Optional<Mover> own = own(rule, at);
        boolean discardedToo =
                follows.aside() && own.filter(waits::wasDiscarded).isPresent();
        List<Reading> readings = new ArrayList<>(List.of(judgingNet(at, follows, false, left)));
        if (own.isPresent()
                && (discardedToo
                        || isShared(at)
                        || !duties.keepsFollowing(rule, writes.get(at).table()))) {
            readings.add(with(
                    new Event(writes.get(at), own.get(), false, false),
                    left,
                    rest -> judgingNet(at, follows, discardedToo, rest)));
        }
        return best(readings);
    }

    private Reading judgingNet(int at, Follows follows, boolean discardedToo, List<Mover> left) {
        Optional<Mover> net = net(rule, follows.first(), at);
        if (net.isEmpty()) {
            var undone = new Follows(follows.first(), true, follows.discarded());
            if (writes.get(at).kind() == Write.Kind.DELETE) {
                return aside(at, undone, left);
            }
            // The event watches a row that is not back to the letter, which may be in a column that a write does not
            // show.
            Reading ended = from(at + 1, Optional.empty(), left);
            boolean watches = follows.discarded().isPresent()
                    || nextChange(at).filter(next -> own(rule, next).isEmpty()).isPresent();
            return watches ? best(List.of(ended, from(at + 1, Optional.of(undone), left))) : ended;
        }
        if (discardedToo || isAsDiscarded(net.get(), follows)) {
            return aside(at, new Follows(follows.first(), true, net), left);
        }
        boolean waited = !follows.aside()
                || hasWaited(net.get())
                || own(rule, at).filter(this::hasWaited).isPresent();
        return matching(follows.first(), at, net.get(), waited, left);
    }

    /** A match follows for as long as the event that it shares does, though an operator may never see it wait. */
    private boolean mayShareAWait(Mover mover) {
        return byRivals.stream().anyMatch(other -> other.outlet().equals(rule.outlet()))
                && (waits.knows(mover.subject())
                        || rivals().anyMatch(other -> duties.settle(other).isPositive()));
    }

    private static boolean isAsDiscarded(Mover net, Follows follows) {
        return follows.discarded()
                .filter(mover -> mover.to().strip().equalsIgnoreCase(net.to().strip()))
                .isPresent();
    }

    private boolean hasWaited(Mover mover) {
        return duties.follows(rule)
                && !waits.wasDoubted(mover)
                && (waits.wasHeld(mover) || duties.settle(rule).isPositive());
    }

    /** Whether the daemon surely had the row's next change while the event still waited. */
    private boolean mustWaitFor(int first, int at, Mover mover) {
        return nextChange(at)
                .filter(next ->
                        canTakeIn(first, next) && !waits.wasHeldAfterRejection(mover) && !waits.wasDoubted(mover))
                .map(writes::get)
                .filter(write -> waits.wasHeldAfterJudging(mover, write)
                        || (duties.isAlwaysRead(rule, write.table())
                                && !waits.wasReleasedSince(writes.get(first).committed(), mover)
                                && waits.wasCapturedBefore(
                                        write, writes.get(first).committed().plus(duties.settle(rule)))))
                .isPresent();
    }

    /** In the other cases the promise is only that every event is kept. */
    private boolean canTakeIn(int first, int next) {
        return duties.keepsFollowing(rule, writes.get(next).table())
                && IntStream.rangeClosed(first, next).noneMatch(this::isShared)
                && own(rule, next)
                        .filter(later -> waits.wasDecided(later) || hadAHeadStart(later, first, next))
                        .isEmpty();
    }

    /** A later event that followed the row before this one was held may stand for several changes by then. */
    private boolean hadAHeadStart(Mover later, int first, int next) {
        return nextChange(next).isPresent()
                && IntStream.range(first, next)
                        .boxed()
                        .flatMap(last -> net(rule, first, last).stream())
                        .anyMatch(mover -> duties.settle(rule).isPositive()
                                ? waits.wasHeld(mover)
                                : waits.wasHeldBefore(later, mover));
    }

    private Optional<Integer> nextChange(int after) {
        return IntStream.range(after + 1, writes.size())
                .filter(at -> writes.get(at).isChange())
                .boxed()
                .findFirst();
    }

    private boolean isShared(int at) {
        return rivals().anyMatch(other -> own(other, at).isPresent());
    }

    private Stream<SiteRule> rivals() {
        return Stream.of(SiteRule.values())
                .filter(other -> other != rule && other.outlet().equals(rule.outlet()));
    }

    private Optional<Mover> own(SiteRule judge, int at) {
        Write write = writes.get(at);
        return judge.match(write, List::of).filter(_ -> duties.must(judge, write) || duties.may(judge, write));
    }

    private Optional<Mover> net(SiteRule judge, int first, int last) {
        return writes.get(first).through(writes.get(last)).flatMap(net -> judge.match(net, List::of));
    }

    private Reading with(Event event, List<Mover> left, Function<List<Mover>, Reading> rest) {
        // To miss nothing comes first, and then to account for what no other rule does.
        List<Mover> others = new ArrayList<>(left);
        boolean due = event.owed() && !event.last().committed().isAfter(dueUpTo);
        int misfit = others.remove(event.mover()) ? (byRivals.contains(event.mover()) ? -1 : -100) : due ? 10_000 : 0;
        Reading later = rest.apply(others);
        return new Reading(
                Stream.concat(Stream.of(event), later.events().stream()).toList(), later.misfit() + misfit);
    }

    private static Reading best(List<Reading> readings) {
        return Collections.min(readings, comparingInt(Reading::misfit));
    }
}
