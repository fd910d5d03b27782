package moverwatch.state;

import static java.util.Objects.requireNonNull;

import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Gatherers;
import moverwatch.base.Clock;
import moverwatch.base.Digest;
import moverwatch.base.Json;
import moverwatch.base.Progress;
import moverwatch.base.Text;
import moverwatch.change.Lsn;
import moverwatch.change.LsnRange;
import moverwatch.config.RuleConfig;
import moverwatch.db.Database;
import org.jdbi.v3.core.Handle;

/** Events that an operator asks for. Each names its decision, and unlike a released one has yet to pass the brake. */
public record Requests(Database database, Clock clock) {
    /** Stands where other events name their rule. */
    public static final String BY_HAND = "(by hand)";

    /** Operators see this beside the event, and it tells such events from those that the brake holds. */
    static final String UNFINISHED = "The backfill that found it has not finished. If it has failed, run it again.";

    /** Few enough for a line of progress to come on time. */
    private static final int STORED_AT_ONCE = 2500;

    /** Of some people, those who get an event and those who do not. */
    public record Roll(List<String> fresh, List<LeftOut> leftOut) {}

    /** Someone whom a further event would have reviewed twice. */
    public record LeftOut(String subject, String why) {}

    /** What {@link #raise} would do. */
    public Roll roll(String eventType, List<String> subjects, String reason) {
        return database.with(handle -> roll(handle, eventType, subjects, changeId(reason)));
    }

    /** All or nothing. The reason takes the place of a change in the key, so the same command raises nobody twice. */
    public Roll raise(String eventType, List<String> subjects, Decision decision) {
        String changeId = changeId(decision.reason());
        String json = Match.storable(Json.MAPPER
                .createObjectNode()
                .put("ChangeId", changeId)
                .put("Rule", BY_HAND)
                .put("RaisedBy", decision.by())
                .put("Reason", Text.clip(decision.reason(), 1000))
                // EmpowerID's own check finds detector rows by this word.
                .put(
                        "TimeGenerated",
                        decision.at().truncatedTo(ChronoUnit.MILLIS).toString())
                .toString());
        var rule = new RuleConfig(BY_HAND, "", "", List.of(), eventType, Duration.ZERO, false);
        var roll = new AtomicReference<Roll>();
        Conflicts.inserting(
                "these events",
                () -> database.useTransaction(handle -> {
                    roll.set(roll(handle, eventType, subjects, changeId));
                    List<String> fresh = requireNonNull(roll.get()).fresh();
                    if (!fresh.isEmpty()) {
                        String detail = Text.count(fresh.size(), "event") + " of type '" + eventType + "' for "
                                + String.join(", ", fresh);
                        store(
                                new MatchWriter(handle, rule, "", decision.at()),
                                fresh.stream()
                                        .map(subject ->
                                                new Match(subject, changeId, Lsn.ZERO, decision.at(), "", "", json))
                                        .toList(),
                                Decisions.record(handle, "raise", detail, decision),
                                new Progress("Raising", "event", fresh.size(), clock));
                    }
                }));
        return requireNonNull(roll.get());
    }

    /** Records a backfill before its first event, and returns the decision's number. */
    public int beginBackfill(String detail, Decision decision) {
        return database.inTransaction(
                handle -> Decisions.record(handle, "backfill", detail + ": not finished", decision));
    }

    /** Nothing tells the brake how much is still to come, so these are held until {@link #endBackfill}. */
    public void addBackfilled(int decisionId, RuleConfig rule, List<Match> matches, Progress progress) {
        Conflicts.inserting(
                "the events of rule " + rule.name(),
                () -> database.useTransaction(handle ->
                        store(new MatchWriter(handle, rule, UNFINISHED, clock.now()), matches, decisionId, progress)));
    }

    /** Lets the brake see at once all that backfills of these ranges have found. Returns the number of those events. */
    public int endBackfill(int decisionId, String detail, RuleConfig rule, List<LsnRange> ranges, Instant now) {
        return database.inTransaction(handle -> {
            handle.execute(
                    "UPDATE dbo.ChangeStreaming_Decisions SET Detail = ? WHERE DecisionId = ?",
                    Text.clip(detail, 2000),
                    decisionId);
            return ranges.stream()
                    .mapToInt(range -> handle.createUpdate("""
                            UPDATE dbo.ChangeStreaming_Events
                            SET State = CASE WHEN RetryAt > :now THEN 'scheduled' ELSE 'pending' END, StateSince = :now, Failure = NULL
                            WHERE State = 'held' AND Failure = :unfinished AND RuleName = :rule.name AND EventType = :rule.eventType
                                AND CommitLsn BETWEEN :from AND :to""")
                            .bindMethods("rule", rule)
                            .bindMethods(range)
                            .bind("now", now)
                            .bind("unfinished", UNFINISHED)
                            .execute())
                    .sum();
        });
    }

    private static void store(MatchWriter writer, List<Match> matches, int decisionId, Progress progress)
            throws SQLException {
        Handle handle = writer.handle();
        long newest = handle.select("SELECT COALESCE(MAX(EventId), 0) FROM dbo.ChangeStreaming_Events")
                .mapTo(Long.class)
                .one();
        for (List<Match> some :
                matches.stream().gather(Gatherers.windowFixed(STORED_AT_ONCE)).toList()) {
            progress.add(writer.store(some), some.size());
        }
        // What the daemon adds meanwhile lies beyond these commits.
        handle.execute(
                "UPDATE dbo.ChangeStreaming_Events SET RequestId = ? WHERE EventId > ? AND RequestId IS NULL AND RuleName = ? AND CommitLsn <= ?",
                decisionId,
                newest,
                writer.rule().name(),
                matches.stream().map(Match::commitLsn).reduce(Lsn.ZERO, Lsn::max));
    }

    /** It begins like any other, with the number of no table. */
    private static String changeId(String reason) {
        return "0-hand-" + Digest.of(reason.strip());
    }

    private Roll roll(Handle handle, String eventType, List<String> subjects, String changeId) {
        Map<String, String> covered = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        var progress = new Progress("Checking", "subject", subjects.size(), clock);
        subjects.stream().gather(Gatherers.windowFixed(Following.NAMED_AT_ONCE)).forEach(some -> {
            handle.createQuery("""
                        SELECT EventId, Subject, ChangeId, State FROM dbo.ChangeStreaming_Events
                        WHERE Subject IN (<subjects>) AND EventType = :eventType AND ShadowRule = ''
                            AND (ChangeId = :changeId OR State IN ('pending', 'held', 'failed', 'scheduled'))
                        ORDER BY EventId""")
                    .bindList("subjects", some)
                    .bind("eventType", eventType)
                    .bind("changeId", changeId)
                    .map((row, _) -> Map.entry(
                            row.getString("Subject"),
                            "Event " + row.getLong("EventId") + " (" + row.getString("State") + ") "
                                    + (row.getString("ChangeId").equals(changeId)
                                            ? "was made for this very reason. Another review needs another --reason."
                                            : "already waits for this person. Release or discard that one.")))
                    .forEach(event -> covered.put(event.getKey(), event.getValue()));
            progress.add(some.size(), some.size());
        });
        return new Roll(
                subjects.stream()
                        .filter(subject -> !covered.containsKey(subject))
                        .toList(),
                subjects.stream()
                        .filter(covered::containsKey)
                        .map(subject -> new LeftOut(subject, requireNonNull(covered.get(subject))))
                        .toList());
    }
}
