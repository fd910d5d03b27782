package moverwatch.detect;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import moverwatch.change.Change;
import moverwatch.config.RuleConfig;
import moverwatch.state.EventState;
import moverwatch.state.Following;
import moverwatch.state.Match;
import moverwatch.state.Origin;
import org.jspecify.annotations.Nullable;

/** One event and the later changes of its row: what their net changes make of it, and of their own events. */
record Chain(
        RuleConfig rule,
        Following.RowEvent head,
        Origin origin,
        List<LaterChange> later,
        Map<String, Following.RowEvent> ownEvents) {
    /** After that, a value that nobody has corrected is taken to have been meant. */
    private static final Duration DISCARD_COVERS = Duration.ofDays(14);

    /** What to store. {@code fresh} is the event that takes a discarded one's place. */
    record Outcome(List<Following.Edit> edits, Optional<Match> fresh) {}

    /** The first event of a row and subject that follows and has a change to take in, if there is one. */
    static Optional<Chain> of(RuleConfig rule, List<Following.RowEvent> events, List<LaterChange> changes) {
        Map<String, Following.RowEvent> own = new HashMap<>();
        events.forEach(event -> own.putIfAbsent(event.changeId(), event));
        return events.stream()
                .filter(Following.RowEvent::follows)
                .min(comparing(Following.RowEvent::seenLsn).thenComparingLong(Following.RowEvent::seenOrdinal))
                .flatMap(head -> head.origin()
                        .map(origin -> new Chain(
                                rule,
                                head,
                                origin,
                                changes.stream()
                                        .filter(change -> change.isAfter(head))
                                        .toList(),
                                own)))
                .filter(chain -> !chain.later.isEmpty());
    }

    List<NetChanges.Net> nets() {
        return later.stream()
                .map(change -> new NetChanges.Net(head.eventId(), origin, change))
                .toList();
    }

    /** One change at a time, so that it makes no difference how they fall into cycles. */
    Outcome follow(Map<String, List<Match>> matches) {
        boolean discarded = head.state() == EventState.DISCARDED;
        List<Following.Edit> edits = new ArrayList<>();
        Following.Become become = null;
        for (NetChanges.Net net : nets()) {
            LaterChange change = net.end();
            Following.RowEvent own = ownEvents.get(change.changeId());
            List<Match> found = matches.getOrDefault(net.id(), List.of());
            Match match = found.stream()
                    .filter(each -> each.subject().equalsIgnoreCase(head.subject()) && each.flaw() == null)
                    .findFirst()
                    .orElse(null);
            if (!canTakeIn(change, own) || (match == null && !found.isEmpty())) {
                return end(edits, become, head.state(), Optional.empty());
            }
            boolean ownWaits = own != null && own.state() != EventState.DISCARDED;
            // The operator has decided on the values that the event had.
            if (discarded && match != null && (own == null ? !hasValuesOf(become, match) : ownWaits)) {
                if (own != null && !hasValuesOf(become, match)) {
                    edits.add(new Following.Become(own, as(own.changeId(), match, net), origin, change.ordinal()));
                }
                return end(
                        edits,
                        become,
                        head.state(),
                        own == null ? Optional.of(as(change.changeId(), match, net)) : Optional.empty());
            }
            if (own != null) {
                edits.add(new Following.End(own, EventState.MERGED));
            }
            if (match == null) {
                return end(edits, become, discarded ? EventState.DISCARDED : EventState.UNDONE, Optional.empty());
            }
            become = new Following.Become(head, as(head.changeId(), match, net), origin, change.ordinal());
        }
        edits.add(requireNonNull(become));
        return new Outcome(edits, Optional.empty());
    }

    /** Where it cannot, every event is kept as it is. */
    private boolean canTakeIn(LaterChange change, Following.@Nullable RowEvent own) {
        boolean discarded = head.state() == EventState.DISCARDED;
        if (change.after().equals(RuleQuery.TOO_LARGE)
                || Change.isUnexplained(change.changeId())
                || (head.shared() && !discarded)) {
            return false;
        }
        if (own == null) {
            return true;
        }
        boolean undecided = own.state() == EventState.PENDING
                || (own.follows() && (own.state() != EventState.DISCARDED || discarded));
        return undecided
                && own.plain()
                && !own.shared()
                && !(discarded && change.commitTime().isAfter(head.stateSince().plus(DISCARD_COVERS)));
    }

    private boolean hasValuesOf(Following.@Nullable Become become, Match match) {
        return become == null
                ? head.hasValuesOf(rule, match)
                : become.net().oldValue().equals(match.oldValue())
                        && become.net().newValue().equals(match.newValue());
    }

    private Outcome end(
            List<Following.Edit> edits, Following.@Nullable Become become, EventState state, Optional<Match> fresh) {
        if (become != null) {
            edits.add(become);
        }
        edits.add(new Following.End(head, state));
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
                match.json().replace(net.id(), changeId),
                match.heldFor(),
                null,
                match.notBefore(),
                new Match.ChangedRow(
                        Change.tableId(changeId), head.rowDigest(), net.end().ordinal(), origin));
    }
}
