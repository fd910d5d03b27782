package moverwatch.detect;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import moverwatch.base.Padding;
import moverwatch.change.Change;
import moverwatch.state.EventState;
import moverwatch.state.Following;
import moverwatch.state.Match;
import moverwatch.state.Origin;
import org.jspecify.annotations.Nullable;

/** One event and the later changes of its row: what their net changes make of it, and of their own events. */
record Chain(
        Following.RowEvent head,
        Origin origin,
        List<LaterChange> later,
        Map<String, Following.RowEvent> ownEvents,
        Set<String> changesWithEvents) {
    /** After that, a value that nobody has corrected is taken to have been meant. */
    private static final Duration DISCARD_COVERS = Duration.ofDays(14);

    /** What to store. {@code fresh} is the event that takes the first one's place. */
    record Outcome(List<Following.Edit> edits, Optional<Match> fresh) {}

    /** The first event of a row and subject that follows and has a change to take in, if there is one. */
    static Optional<Chain> of(List<Following.RowEvent> events, List<LaterChange> changes) {
        Map<String, Following.RowEvent> own = new HashMap<>();
        events.stream().filter(Following.RowEvent::ours).forEach(event -> own.putIfAbsent(event.changeId(), event));
        return events.stream()
                .filter(Following.RowEvent::follows)
                .min(comparing(Following.RowEvent::seenLsn).thenComparingLong(Following.RowEvent::seenOrdinal))
                .flatMap(head -> head.origin()
                        .map(origin -> new Chain(
                                head,
                                origin,
                                changes.stream()
                                        .filter(change -> change.isAfter(head))
                                        .toList(),
                                own,
                                events.stream()
                                        .map(Following.RowEvent::changeId)
                                        .collect(Collectors.toSet()))))
                .filter(chain -> !chain.later.isEmpty());
    }

    List<NetChanges.Net> nets() {
        return later.stream()
                .map(change -> new NetChanges.Net(head.eventId(), origin, change))
                .toList();
    }

    /** One change at a time, so that it makes no difference how they fall into cycles. */
    Outcome follow(Map<String, List<Match>> matches, Predicate<LaterChange> outOfSight) {
        List<Following.Edit> edits = new ArrayList<>();
        Following.Become become = null;
        // A match that was set aside stands for nothing, and need not keep another rule from following.
        Following.Edit stays = isSetAside() ? undo() : new Following.End(head, head.state());
        for (NetChanges.Net net : nets()) {
            LaterChange change = net.end();
            List<Match> found = matches.getOrDefault(net.id(), List.of());
            Match match = found.stream()
                    .filter(each -> each.subject().equalsIgnoreCase(head.subject()) && each.flaw() == null)
                    .findFirst()
                    .map(each -> as(change.changeId(), each, net))
                    .orElse(null);
            Following.RowEvent own = ownEvents.get(change.changeId());
            if (own == null && wasPassedOn(change)) {
                return outcome(edits, become, stays, Optional.empty());
            }
            boolean isNews = match != null && (head.state() == EventState.UNDONE || !hasValuesOf(become, match));
            if (!net.isComparable() || !canTakeIn(change, own) || (match == null && !found.isEmpty())) {
                return outcome(
                        edits,
                        become,
                        stays,
                        Optional.ofNullable(own == null && isNews ? match : null)
                                .map(Chain::doubtful));
            }
            if (match != null && match.heldFor() != null) {
                return outcome(
                        edits, become, own == null ? undo() : stays, Optional.ofNullable(own == null ? match : null));
            }
            boolean ownWaits = own != null && own.state() != EventState.DISCARDED;
            if (isSetAside() && match != null && own == null && isNews) {
                boolean sure = head.state() == EventState.UNDONE || blanks(head.newValue()) > blanks(head.oldValue());
                return outcome(edits, become, stays, Optional.of(sure ? match : doubtful(match)));
            }
            if (isSetAside() && match != null && own != null && ownWaits) {
                if (isNews) {
                    edits.add(new Following.Become(own, match, origin, change.ordinal()));
                }
                return outcome(edits, become, stays, Optional.empty());
            }
            if (own != null) {
                // Another rule's match brings a merged event back, and must not undo an operator's discard.
                edits.add(
                        own.shared()
                                ? new Following.Leave(own)
                                : new Following.End(own, ownWaits ? EventState.MERGED : own.state()));
            }
            if (match == null) {
                // The row may be on its way, as when a feed deletes, deactivates or blanks it and then puts it back.
                Following.Edit last = !outOfSight.test(change)
                                && (change.after().equals(origin.before())
                                        || (head.state() == EventState.DISCARDED && !isCovered(change)))
                        ? undo()
                        : new Following.Rest(
                                head,
                                isSetAside() ? head.state() : EventState.UNDONE,
                                change.commitLsn(),
                                change.ordinal());
                return outcome(edits, become, last, Optional.empty());
            }
            if (isSetAside() && !isNews) {
                // It keeps the values on which the operator has decided.
                return outcome(
                        edits,
                        become,
                        new Following.Rest(head, head.state(), change.commitLsn(), change.ordinal()),
                        Optional.empty());
            }
            become = new Following.Become(head, as(head.changeId(), match, net), origin, change.ordinal());
        }
        edits.add(requireNonNull(become));
        return new Outcome(edits, Optional.empty());
    }

    /** A match that is withdrawn from a shared event leaves no trace, which would mislead an earlier event of the rule. */
    private boolean isOurFirst() {
        return ownEvents.values().stream()
                .filter(event -> event.plain() && (event.follows() || event.state() == EventState.PENDING))
                .noneMatch(event -> event.changeId().compareTo(head.changeId()) < 0);
    }

    /** Such an event is never raised by itself, so a net change that matches needs another. */
    private boolean isSetAside() {
        return head.state() == EventState.DISCARDED || head.state() == EventState.UNDONE;
    }

    /** This rule is done with the event. */
    private Following.Edit undo() {
        return head.shared()
                ? new Following.Leave(head)
                : new Following.End(head, isSetAside() ? head.state() : EventState.UNDONE);
    }

    /** Where it cannot, every event is kept as it is. */
    private boolean canTakeIn(LaterChange change, Following.@Nullable RowEvent own) {
        if (Change.isUnexplained(change.changeId()) || !head.plain()) {
            return false;
        }
        if (own == null) {
            return true;
        }
        boolean undecided = own.state() == EventState.PENDING
                || (own.follows() && (own.state() != EventState.DISCARDED || head.state() == EventState.DISCARDED));
        // One that has taken in later changes stands for them too, and they would be lost with it.
        return undecided
                && change.isLastSeenBy(own)
                && own.plain()
                && (!(own.shared() || head.shared()) || isOurFirst())
                && head.state() != EventState.UNDONE
                && (!isSetAside() || isCovered(change));
    }

    /** Whether the rule has left this change's event to another rule, after that event had taken in the next one. */
    private boolean wasPassedOn(LaterChange change) {
        return changesWithEvents.contains(change.changeId())
                && ownEvents.values().stream()
                        .filter(event -> event.changeId().compareTo(change.changeId()) > 0 && !change.isAfter(event))
                        .min(comparing(Following.RowEvent::changeId))
                        .filter(next -> next.state() == EventState.MERGED)
                        .isPresent();
    }

    private boolean isCovered(LaterChange change) {
        return !change.commitTime().isAfter(head.stateSince().plus(DISCARD_COVERS));
    }

    private boolean hasValuesOf(Following.@Nullable Become become, Match match) {
        String oldValue = become == null ? head.oldValue() : become.net().oldValue();
        String newValue = become == null ? head.newValue() : become.net().newValue();
        return Padding.plain(oldValue).equals(Padding.plain(match.oldValue()))
                && Padding.plain(newValue).equals(Padding.plain(match.newValue()));
    }

    private static long blanks(String values) {
        return Stream.of(values.split(Matches.BETWEEN_VALUES, -1))
                .filter(value -> Padding.plain(value).isEmpty())
                .count();
    }

    private static Match doubtful(Match match) {
        return match.heldFor() != null
                ? match
                : match.heldFor("It is the net change since an earlier event of this person, and may be no new move.");
    }

    private static Outcome outcome(
            List<Following.Edit> edits, Following.@Nullable Become become, Following.Edit last, Optional<Match> fresh) {
        if (become != null) {
            edits.add(become);
        }
        edits.add(last);
        return new Outcome(edits, fresh);
    }

    /** A net change's match under the id of the event that is to carry it. */
    private Match as(String changeId, Match match, NetChanges.Net net) {
        return new Match(
                head.subject(),
                changeId,
                match.commitLsn(),
                match.commitTime(),
                match.oldValue(),
                match.newValue(),
                match.json().replace(match.changeId(), changeId),
                match.heldFor(),
                null,
                match.notBefore(),
                new Match.ChangedRow(
                        Change.tableId(changeId), head.rowDigest(), net.end().ordinal(), origin));
    }
}
