package moverwatch.operate;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import moverwatch.change.Change;
import moverwatch.change.Lsn;
import moverwatch.config.Config;
import moverwatch.config.RuleConfig;
import moverwatch.operate.Finding.Kind;
import moverwatch.state.Chronicle;
import moverwatch.state.EventState;
import moverwatch.state.Match;
import moverwatch.state.PastEvents;
import moverwatch.state.PastEvents.Event;
import moverwatch.state.TrackedTable;

/**
 * Tells which of a rule's past matches were never raised. That there is no event under its key proves little: the event
 * may be purged, or the review may have run under another key.
 *
 * @param judged by table id, up to where the daemon is done with this rule
 * @param purgedBefore asked after the events are read, as it is stored before they are purged
 */
record Hindsight(
        Config config,
        RuleConfig rule,
        List<TrackedTable> tables,
        Map<Integer, Lsn> judged,
        PastEvents events,
        Supplier<Optional<Instant>> purgedBefore) {

    /** {@code survived} says of a match whether its change is surely part of the database as it is now. */
    List<Finding> of(List<Match> matches, Predicate<Match> survived) {
        Map<String, List<Event>> near = events.near(matches, rule.lookback());
        Instant keptFrom = purgedBefore.get().orElse(Instant.MIN);
        return matches.stream()
                .map(match -> {
                    List<Event> theirs = near.getOrDefault(match.subject(), List.of());
                    return known(match, theirs)
                            .or(() -> survived.test(match)
                                    ? Optional.empty()
                                    : Optional.of(new Finding(
                                            match,
                                            Kind.UNKNOWN,
                                            "A restore may have taken back the change, and the record of its review.")))
                            .or(() -> netMove(match, theirs))
                            .or(() -> awaited(match))
                            .or(() -> doubt(match, theirs, keptFrom).map(why -> new Finding(match, Kind.UNKNOWN, why)))
                            .orElseGet(() -> new Finding(match, Kind.NEVER_RAISED, match.heldFor()));
                })
                .toList();
    }

    private Optional<Finding> known(Match match, List<Event> theirs) {
        if (match.flaw() != null) {
            return Optional.of(new Finding(match, Kind.UNUSABLE, match.flaw()));
        }
        return theirs.stream()
                .filter(event -> hasOurType(event) && event.changeId().equals(match.changeId()))
                .findFirst()
                .map(event -> new Finding(match, Kind.EVENT, event.state(), name(event) + "."));
    }

    private Optional<Finding> netMove(Match match, List<Event> theirs) {
        Match.ChangedRow row = match.row();
        return theirs.stream()
                .filter(event ->
                        row != null && hasOurType(event) && isEarlierOfItsRow(event, match) && hasSeen(event, match))
                .findFirst()
                .map(event -> new Finding(
                        match, Kind.NET_MOVE, name(event) + " (" + event.state() + ") has taken this change in."));
    }

    private Optional<Finding> awaited(Match match) {
        return match.commitLsn().isAfter(judged.getOrDefault(Change.tableId(match.changeId()), Lsn.ZERO))
                ? Optional.of(new Finding(match, Kind.NOT_JUDGED_YET, "The daemon has yet to confirm or judge it."))
                : Optional.empty();
    }

    private Optional<String> doubt(Match match, List<Event> theirs, Instant keptFrom) {
        if (match.commitTime()
                .minus(rule.lookback())
                .minus(Chronicle.CLOCK_MARGIN)
                .isBefore(keptFrom)) {
            return Optional.of(
                    "Events from before " + keptFrom.truncatedTo(ChronoUnit.SECONDS) + " may have been purged.");
        }
        if (tables.stream()
                .filter(table -> table.id() == Change.tableId(match.changeId()))
                .map(TrackedTable::startTime)
                .anyMatch(start -> start != null && match.commitTime().isBefore(start))) {
            return Optional.of("It is from before \"startAt\", so an older script may have raised it.");
        }
        return theirs.stream()
                .flatMap(event -> doubt(match, event).map(why -> name(event) + " " + why).stream())
                .findFirst();
    }

    private Optional<String> doubt(Match match, Event event) {
        boolean sameMove =
                event.changeId().equals(match.changeId()) || (isEarlierOfItsRow(event, match) && hasSeen(event, match));
        if (!hasOurType(event)) {
            // A change may rightly start reviews of two kinds, for as long as each has its rule.
            return because(
                    sameMove && (event.ruleName().equalsIgnoreCase(rule.name()) || !hasLiveRule(event.eventType())),
                    "stands for this change under the earlier event type '" + event.eventType() + "'.");
        }
        boolean counts = event.state() == EventState.RAISED || EventState.WAITING.contains(event.state());
        if (event.isByHand()) {
            return because(
                    counts && !event.stateSince().isBefore(match.commitTime()), "may have been meant for this change.");
        }
        if (sameMove || (event.follows() && isEarlierOfItsRow(event, match))) {
            return Optional.of("follows its row, and may take this change in or have done so.");
        }
        return because(
                counts
                        && !rule.lookback().isZero()
                        && !event.isOfUnfinishedBackfill()
                        && !isOfAnotherLiveRule(event)
                        && !event.stateSince().isBefore(match.commitTime().minus(rule.lookback())),
                "may be for the same move, as a rule with a lookback can fire on another of its changes.");
    }

    /** The match of a rule with a lookback does not name its row, so any row of the table may be meant. */
    private static boolean isEarlierOfItsRow(Event event, Match match) {
        Match.ChangedRow row = match.row();
        return event.rowDigest() != null
                && (row == null
                        ? Change.tableId(event.changeId()) == Change.tableId(match.changeId())
                        : row.digest().equals(event.rowDigest()))
                && event.changeId().compareTo(match.changeId()) < 0;
    }

    private static boolean hasSeen(Event event, Match match) {
        Lsn seen = Objects.requireNonNullElse(event.seenLsn(), Lsn.ZERO);
        Match.ChangedRow row = match.row();
        return seen.isAfter(match.commitLsn())
                || (seen.equals(match.commitLsn())
                        && (row == null || Objects.requireNonNullElse(event.seenOrdinal(), 0L) >= row.ordinal()));
    }

    private boolean hasOurType(Event event) {
        return event.eventType().equalsIgnoreCase(rule.eventType());
    }

    private boolean hasLiveRule(String eventType) {
        return config.rules().stream()
                .anyMatch(other -> !other.shadow() && other.eventType().equalsIgnoreCase(eventType));
    }

    private boolean isOfAnotherLiveRule(Event event) {
        return !event.ruleName().equalsIgnoreCase(rule.name())
                && config.rules().stream()
                        .anyMatch(other -> !other.shadow() && other.name().equalsIgnoreCase(event.ruleName()));
    }

    private static Optional<String> because(boolean applies, String why) {
        return applies ? Optional.of(why) : Optional.empty();
    }

    private static String name(Event event) {
        return "Event " + event.eventId() + (event.isByHand() ? ", made by hand," : " of rule " + event.ruleName());
    }
}
