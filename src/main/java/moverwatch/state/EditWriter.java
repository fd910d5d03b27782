package moverwatch.state;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.Gatherers;
import java.util.stream.Stream;
import moverwatch.change.Change;
import moverwatch.change.Lsn;
import moverwatch.config.RuleConfig;
import moverwatch.state.Following.Become;
import moverwatch.state.Following.Edit;
import moverwatch.state.Following.End;
import moverwatch.state.Following.Leave;
import moverwatch.state.Following.Rest;
import moverwatch.state.Following.RowEvent;
import moverwatch.state.SharedMatches.Share;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.statement.PreparedBatch;

/** Stores what has become of a rule's events that follow their rows, inside the caller's transaction. */
record EditWriter(Handle transaction, RuleConfig rule, Instant now) {
    /** An event that another rule has come to share is not this rule's to set aside. */
    private static final String UNSHARED =
            " AND EventId NOT IN (SELECT s.EventId FROM dbo.ChangeStreaming_SharedMatches s WHERE s.SetAside IS NULL)";

    private record Setting(String columns, String condition) {
        String update(String table) {
            return "UPDATE dbo.ChangeStreaming_%s SET %s WHERE EventId = :event.eventId AND RuleName = :rule AND Origin IS NOT NULL%s"
                    .formatted(table, columns, condition);
        }
    }

    /** Returns the number of new events. */
    int store(List<Edit> edits, List<Match> fresh) throws SQLException {
        Map<List<EventState>, List<Long>> ends = new LinkedHashMap<>();
        List<Become> becomes = new ArrayList<>();
        List<Rest> rests = new ArrayList<>();
        List<RowEvent> leaves = new ArrayList<>();
        for (Edit edit : edits) {
            switch (edit) {
                case End(RowEvent event, EventState state) ->
                    ends.computeIfAbsent(List.of(event.state(), state), _ -> new ArrayList<>())
                            .add(event.eventId());
                case Leave(RowEvent event) -> leaves.add(event);
                case Rest rest -> rests.add(rest);
                case Become become -> becomes.add(become);
            }
        }
        become(becomes);
        rest(rests);
        leave(leaves);
        ends.forEach((states, ids) -> ids.stream()
                .gather(Gatherers.windowFixed(Following.NAMED_AT_ONCE))
                .forEach(some -> end(some, states.getFirst(), states.getLast())));
        postpone(becomes);
        showNews(becomes, edits);
        int added = new MatchWriter(transaction, rule, "", now).store(fresh);
        List<String> rows = Stream.concat(becomes.stream().map(Become::net), fresh.stream())
                .map(net -> requireNonNull(net.row()).digest())
                .distinct()
                .toList();
        if (SharedMatches.joinTwins(transaction, rule, rows, now)
                || edits.stream().anyMatch(edit -> edit.event().shared())) {
            SharedMatches.showEarliest(transaction, now);
        }
        return added;
    }

    /** A held event that has got its future date back must not go with a release. The brake counts it on its day. */
    private void postpone(List<Become> edits) {
        edits.stream()
                .filter(edit -> edit.event().state() == EventState.HELD)
                .filter(edit ->
                        edit.net().notBefore() != null && edit.net().notBefore().isAfter(now))
                .map(edit -> edit.event().eventId())
                .gather(Gatherers.windowFixed(Following.NAMED_AT_ONCE))
                .forEach(ids -> transaction
                        .createUpdate("UPDATE dbo.ChangeStreaming_Events SET State = 'scheduled', StateSince = :now"
                                + " WHERE EventId IN (<ids>) AND State = 'held' AND Follows = 1" + UNSHARED)
                        .bindList("ids", ids)
                        .bind("now", now)
                        .execute());
    }

    private void end(List<Long> ids, EventState from, EventState to) {
        int ended = transaction
                .createUpdate("UPDATE dbo.ChangeStreaming_Events SET Follows = NULL, Origin = NULL"
                        + (from == to ? "" : ", State = :to, StateSince = :now")
                        + " WHERE EventId IN (<ids>) AND State = :from AND Origin IS NOT NULL"
                        + (from == to ? "" : " AND RuleName = :rule" + UNSHARED))
                .bindList("ids", ids)
                .bind("rule", rule.name())
                .bind("from", from.toString())
                .bind("to", to.toString())
                .bind("now", now)
                .execute();
        Conflicts.requireOne(ended == ids.size() ? 1 : 0, "an event");
    }

    private void leave(List<RowEvent> events) {
        List<RowEvent> owned = events.stream().filter(RowEvent::owned).toList();
        Map<Long, Share> heirs = SharedMatches.heirs(
                transaction, owned.stream().map(RowEvent::eventId).toList());
        Map<String, Lsn> leastSeen = new TreeMap<>();
        List<Share> taken = new ArrayList<>();
        for (RowEvent event : owned) {
            Share heir = heirs.get(event.eventId());
            boolean asRead = heir != null
                    && heir.state() == event.state()
                    && heir.holder().equalsIgnoreCase(rule.name());
            Conflicts.requireOne(asRead ? 1 : 0, "event " + event.eventId());
            taken.add(requireNonNull(heir));
            leastSeen.merge(heir.ruleName(), requireNonNullElse(heir.seenLsn(), event.seenLsn()), Lsn::min);
        }
        SharedMatches.take(transaction, taken, now);
        leastSeen.forEach((heir, seen) -> Following.rewind(
                transaction, heir, Change.tableId(events.getFirst().changeId()), seen));
        SharedMatches.withdraw(
                transaction,
                events.stream()
                        .filter(event -> !event.owned())
                        .map(RowEvent::eventId)
                        .toList(),
                rule);
    }

    private void rest(List<Rest> edits) {
        String seen = "SeenLsn = :seenLsn, SeenOrdinal = :seenOrdinal";
        List<Rest> undone = edits.stream()
                .filter(edit -> edit.state() != edit.event().state())
                .toList();
        Map<Long, Share> heirs = new TreeMap<>(SharedMatches.heirs(
                transaction,
                undone.stream()
                        .map(Rest::event)
                        .filter(event -> event.owned() && event.shared())
                        .map(RowEvent::eventId)
                        .toList()));
        heirs.values().removeIf(heir -> heir.setAside() != null);
        Map<Boolean, List<Rest>> byStaying = edits.stream()
                .collect(Collectors.partitioningBy(
                        edit -> edit.state() == edit.event().state()
                                || heirs.containsKey(edit.event().eventId())));
        update(new Setting(seen, ""), new Setting(seen, ""), requireNonNull(byStaying.get(true)), (_, _) -> {});
        update(
                new Setting(seen + ", State = :state.toString, StateSince = :now", UNSHARED),
                new Setting(seen + ", SetAside = :state.toString", ""),
                requireNonNull(byStaying.get(false)),
                (batch, _) -> batch.bind("now", now));
        SharedMatches.swap(transaction, List.copyOf(heirs.values()), EventState.UNDONE, null, now);
    }

    private void become(List<Become> edits) {
        String values = "OldValue = :net.oldValue, NewValue = :net.newValue, EventJson = :net.json, Origin = :json,"
                + " SeenLsn = :net.commitLsn, SeenOrdinal = :ordinal";
        String unmoved = " AND SeenLsn = :event.seenLsn AND SeenOrdinal = :event.seenOrdinal";
        update(
                new Setting(values + ", GroupId = :group, RetryAt = :dueAt", unmoved),
                new Setting(values + ", DueAt = :dueAt", unmoved),
                edits,
                (batch, edit) -> {
                    Match net = edit.net();
                    batch.bind("group", MatchWriter.group(rule.eventType(), net.oldValue(), net.newValue()))
                            .bind("json", edit.origin().json())
                            .bind(
                                    "dueAt",
                                    net.dueAt(
                                            rule,
                                            Instant.ofEpochMilli(edit.origin().commitMillis())));
                });
    }

    /** Changes the rule's match, be it the event's own or a shared one. */
    private <E extends Edit> void update(
            Setting ofEvent, Setting ofShare, List<E> edits, BiConsumer<PreparedBatch, E> bind) {
        String own = ofEvent.update("Events") + " AND State = :event.state.toString";
        String shared = ofShare.update("SharedMatches") + " AND " + """
                EXISTS (
                    SELECT 1 FROM dbo.ChangeStreaming_Events e WHERE e.EventId = :event.eventId AND e.Origin IS NOT NULL
                        AND COALESCE(ChangeStreaming_SharedMatches.SetAside, e.State) = :event.state.toString)""";
        edits.stream()
                .collect(Collectors.partitioningBy(edit -> edit.event().owned()))
                .forEach((owned, some) -> EventBatch.run(
                        transaction,
                        owned ? own : shared,
                        some,
                        (batch, edit) -> bind.accept(batch.bindMethods(edit).bind("rule", rule.name()), edit)));
    }

    /** A shared event shows the match that has changed last, so that the list shows a move as soon as it is known. */
    private void showNews(List<Become> becomes, List<Edit> edits) {
        Set<RowEvent> ended = edits.stream()
                .filter(edit -> !(edit instanceof Become))
                .map(Edit::event)
                .collect(Collectors.toSet());
        SharedMatches.bringForward(
                transaction,
                becomes.stream()
                        .filter(edit -> !edit.event().owned() && edit.hasNewValues() && !ended.contains(edit.event()))
                        .filter(edit -> edit.event().state() != EventState.DISCARDED)
                        .map(edit -> edit.event().eventId())
                        .toList(),
                rule,
                now);
    }
}
