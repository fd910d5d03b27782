package moverwatch.state;

import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Gatherers;
import java.util.stream.Stream;
import moverwatch.change.Lsn;
import moverwatch.change.LsnRange;
import moverwatch.config.RuleConfig;
import moverwatch.db.RecordMapper;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.statement.PreparedBatch;
import org.jdbi.v3.core.statement.Query;
import org.jspecify.annotations.Nullable;

/**
 * Passing an event from one rule to another that matches its change too, inside the caller's transaction. An event waits for as
 * long as one of its matches is not set aside, and shows such a match.
 */
final class SharedMatches {
    /** A further rule's match for an event. */
    public record Share(
            long eventId,
            EventState state,
            String changeId,
            String eventType,
            String holder,
            String ruleName,
            String oldValue,
            String newValue,
            String eventJson,
            @Nullable String origin,
            @Nullable Lsn seenLsn,
            @Nullable Long seenOrdinal,
            @Nullable Instant dueAt,
            @Nullable String setAside,
            @Nullable Integer decisionId) {}

    /** A waiting event, and another rule's that shows the same move of the person up to the same change. */
    public record Twin(long eventId, EventState state, long twinId) {}

    private static final String TWINS = """
            dbo.ChangeStreaming_Events e JOIN dbo.ChangeStreaming_Events t
                ON t.Subject = e.Subject AND t.RowDigest = e.RowDigest AND t.GroupId = e.GroupId AND t.RuleName <> e.RuleName
                AND t.SeenLsn = e.SeenLsn AND t.SeenOrdinal = e.SeenOrdinal
                AND e.State IN ('pending', 'held', 'scheduled') AND e.DecisionId IS NULL
                AND (t.State IN ('pending', 'raised') OR (t.State = 'scheduled' AND t.DecisionId IS NOT NULL)
                    OR (t.State IN ('held', 'scheduled') AND t.Follows = 1 AND t.Origin IS NOT NULL AND t.Failure IS NULL))
                AND NOT EXISTS (SELECT 1 FROM dbo.ChangeStreaming_SharedMatches s WHERE s.EventId = e.EventId AND s.SetAside IS NULL)
                AND NOT EXISTS (SELECT 1 FROM dbo.ChangeStreaming_SharedMatches s WHERE s.EventId = t.EventId AND s.RuleName = e.RuleName)""";

    private static final String SHARES = """
            SELECT e.EventId, e.State, e.ChangeId, e.EventType, e.RuleName AS Holder,
                s.RuleName, s.OldValue, s.NewValue, s.EventJson,
                s.Origin, s.SeenLsn, s.SeenOrdinal, s.DueAt, s.SetAside, s.DecisionId
            FROM dbo.ChangeStreaming_SharedMatches s JOIN dbo.ChangeStreaming_Events e ON e.EventId = s.EventId WHERE""";

    private static final String OTHER_VALUES = "(s.OldValue <> e.OldValue OR s.NewValue <> e.NewValue)";

    private static final String REMOVE =
            "DELETE FROM dbo.ChangeStreaming_SharedMatches WHERE EventId = :eventId AND RuleName = :ruleName";

    private SharedMatches() {}

    /** For each of these events, the match of the rule that is next in line for it. */
    static Map<Long, Share> heirs(Handle transaction, List<Long> eventIds) {
        return of(transaction, eventIds)
                .collect(Collectors.toMap(
                        Share::eventId, share -> share, (first, next) -> first.setAside() == null ? first : next));
    }

    private static Stream<Share> of(Handle transaction, List<Long> eventIds) {
        return eventIds.stream()
                .gather(Gatherers.windowFixed(Following.NAMED_AT_ONCE))
                .flatMap(some -> transaction
                        .createQuery(SHARES + " e.EventId IN (<ids>) ORDER BY e.EventId, s.RuleName")
                        .bindList("ids", some)
                        .map(new RecordMapper<>(Share.class))
                        .list()
                        .stream());
    }

    /** A rule's matches for events that were set aside without regard to them. */
    static List<Share> ofSetAside(Handle transaction, RuleConfig rule, LsnRange commits) {
        return transaction
                .select(
                        SHARES + " s.RuleName = ? AND s.SetAside IS NULL AND e.CommitLsn BETWEEN ? AND ?"
                                + " AND (e.State IN ('undone', 'merged', 'skipped') OR (e.State = 'discarded' AND "
                                + OTHER_VALUES + ")) ORDER BY e.EventId",
                        rule.name(),
                        commits.from(),
                        commits.to())
                .map(new RecordMapper<>(Share.class))
                .list();
    }

    /** Makes each event that rule's own, provided that it is still as it was read. */
    static void take(Handle transaction, List<Share> shares, Instant now) {
        EventBatch.run(
                transaction,
                """
                UPDATE dbo.ChangeStreaming_Events
                SET RuleName = :ruleName, GroupId = :group, OldValue = :oldValue, NewValue = :newValue, EventJson = :eventJson,
                    Origin = CASE WHEN Origin IS NOT NULL THEN CAST(:origin AS nvarchar(max)) END, Follows = CASE WHEN CAST(:follows AS int) = 1 THEN Follows END,
                    SeenLsn = COALESCE(CAST(:seenLsn AS varbinary(10)), SeenLsn), SeenOrdinal = COALESCE(CAST(:seenOrdinal AS bigint), SeenOrdinal),
                    RetryAt = CASE WHEN State = 'scheduled' AND DecisionId IS NULL THEN COALESCE(CAST(:dueAt AS datetime2(3)), RetryAt) ELSE RetryAt END
                WHERE EventId = :eventId AND State = :state.toString AND RuleName = :holder""",
                shares,
                (batch, share) -> batch.bindMethods(share)
                        .bind("follows", share.origin() == null ? 0 : 1)
                        .bind("group", MatchWriter.group(share.eventType(), share.oldValue(), share.newValue())));
        EventBatch.run(
                transaction,
                "UPDATE dbo.ChangeStreaming_Events SET State = :setAside, StateSince = :now, DecisionId = :decisionId WHERE EventId = :eventId",
                shares.stream().filter(share -> share.setAside() != null).toList(),
                (batch, share) -> batch.bindMethods(share).bind("now", now));
        EventBatch.run(transaction, REMOVE, shares, PreparedBatch::bindMethods);
    }

    /**
     * Has events show these matches, and keeps the matches that they showed as shared ones.
     *
     * @param setAside what has become of the latter, if they are no longer to be raised
     * @param decisionId who has decided so, if not whoever decided on the event
     */
    static void swap(
            Handle transaction,
            List<Share> shares,
            @Nullable EventState setAside,
            @Nullable Integer decisionId,
            Instant now) {
        EventBatch.run(
                transaction,
                """
                INSERT INTO dbo.ChangeStreaming_SharedMatches (EventId, RuleName, OldValue, NewValue, EventJson, Origin, SeenLsn, SeenOrdinal, DueAt, SetAside, DecisionId)
                SELECT EventId, RuleName, OldValue, NewValue, EventJson, Origin, SeenLsn, SeenOrdinal, RetryAt, :aside, COALESCE(CAST(:decided AS int), DecisionId)
                FROM dbo.ChangeStreaming_Events WHERE EventId = :eventId AND RuleName = :holder""",
                shares,
                (batch, share) -> batch.bindMethods(share)
                        .bind("aside", setAside == null ? null : setAside.toString())
                        .bind("decided", decisionId));
        take(transaction, shares, now);
    }

    /** Has events show a rule's shared matches. */
    static void bringForward(Handle transaction, List<Long> eventIds, RuleConfig rule, Instant now) {
        List<Share> shares = of(transaction, eventIds)
                .filter(share -> share.ruleName().equalsIgnoreCase(rule.name()))
                .toList();
        Conflicts.requireOne(shares.size() == eventIds.size() ? 1 : 0, "an event");
        swap(transaction, shares, null, null, now);
    }

    /** Has each scheduled event show the match that is due first, because one rule's wait must not delay another's event. */
    static void showEarliest(Handle transaction, Instant now) {
        Query earlier = transaction.createQuery(SHARES
                + " e.State = 'scheduled' AND e.DecisionId IS NULL AND s.SetAside IS NULL AND s.DueAt < e.RetryAt"
                + " ORDER BY e.EventId, s.DueAt, s.RuleName");
        swap(transaction, firstOfEachEvent(earlier), null, null, now);
    }

    /** The matches that a selection by values does not mean, though it takes in their events. */
    static List<Share> unseen(Handle transaction, EventFilter filter) {
        if (!filter.goesByValues()) {
            return List.of();
        }
        Query unseen = transaction.createQuery(SHARES + " s.SetAside IS NULL AND " + OTHER_VALUES + " AND NOT ("
                + filter.valuesOf("s") + ") AND e.EventId IN (SELECT EventId FROM dbo.ChangeStreaming_Events WHERE "
                + Verdict.DISCARD.eligible() + " AND " + filter.condition() + ") ORDER BY e.EventId, s.RuleName");
        return firstOfEachEvent(filter.bind(unseen));
    }

    private static List<Share> firstOfEachEvent(Query query) {
        Set<Long> seen = new HashSet<>();
        return query.map(new RecordMapper<>(Share.class)).list().stream()
                .filter(share -> seen.add(share.eventId()))
                .toList();
    }

    /** One move is one review, also where two rules have followed these rows separately. Says whether there was any such move. */
    static boolean joinTwins(Handle transaction, RuleConfig rule, List<String> rowDigests, Instant now) {
        boolean any = false;
        // The rule's events give way first. What is left are those of other rules that can take in none, such as
        // doubted ones.
        for (String side : List.of("e", "t")) {
            List<Twin> twins = twins(transaction, side, rule, rowDigests);
            join(transaction, twins, now);
            any |= !twins.isEmpty();
        }
        return any;
    }

    /** Has each twin share the match of its event, which is then merged. One that waits for an operator hastens nothing. */
    private static void join(Handle transaction, List<Twin> twins, Instant now) {
        EventBatch.run(transaction, """
                INSERT INTO dbo.ChangeStreaming_SharedMatches (EventId, RuleName, OldValue, NewValue, EventJson, Origin, SeenLsn, SeenOrdinal, DueAt)
                SELECT t.EventId, e.RuleName, e.OldValue, e.NewValue, e.EventJson, e.Origin, e.SeenLsn, e.SeenOrdinal,
                    CASE WHEN e.Failure IS NULL THEN COALESCE(e.RetryAt, e.StateSince) ELSE COALESCE(t.RetryAt, t.StateSince) END
                FROM %s WHERE e.EventId = :eventId AND t.EventId = :twinId""".formatted(TWINS), twins, PreparedBatch::bindMethods);
        EventBatch.run(
                transaction,
                "UPDATE dbo.ChangeStreaming_Events SET State = 'merged', StateSince = :now, Follows = NULL, Origin = NULL"
                        + " WHERE EventId = :eventId AND State = :state.toString",
                twins,
                (batch, twin) -> batch.bindMethods(twin).bind("now", now));
    }

    /** The pairs in these rows of which one side is the rule's. */
    private static List<Twin> twins(Handle transaction, String side, RuleConfig rule, List<String> rowDigests) {
        return rowDigests.stream()
                .gather(Gatherers.windowFixed(Following.NAMED_AT_ONCE))
                .flatMap(some -> transaction
                        .createQuery("SELECT e.EventId, e.State, MIN(t.EventId) AS TwinId FROM " + TWINS
                                + " WHERE e.RowDigest IN (<rows>) AND " + side + ".RuleName = :rule"
                                + " GROUP BY e.EventId, e.State ORDER BY e.EventId")
                        .bindList("rows", some)
                        .bind("rule", rule.name())
                        .map(new RecordMapper<>(Twin.class))
                        .list()
                        .stream())
                .toList();
    }

    /** Takes a rule's matches off events that other rules hold. */
    static void withdraw(Handle transaction, List<Long> eventIds, RuleConfig rule) {
        EventBatch.run(
                transaction,
                REMOVE,
                eventIds,
                (batch, id) -> batch.bind("eventId", id).bind("ruleName", rule.name()));
    }
}
