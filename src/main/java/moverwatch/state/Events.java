package moverwatch.state;

import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import moverwatch.base.Clock;
import moverwatch.base.Digest;
import moverwatch.change.Lsn;
import moverwatch.config.RuleConfig;
import moverwatch.db.Database;
import org.jdbi.v3.core.Handle;

/** Where matches become events. The unique key of event type, ChangeId and subject is what makes them happen once. */
public final class Events {
    private static final int PRUNED_AT_ONCE = 4000;

    /** A statement costs the server more than a row does. */
    private static final int ROWS_PER_STATEMENT = 25;

    private static final int STATEMENTS_PER_BATCH = 100;
    private static final String ROW =
            "(CAST(? AS nvarchar(100)), CAST(? AS nvarchar(60)), CAST(? AS varbinary(10)), CAST(? AS nvarchar(12)),"
                    + " CAST(? AS nvarchar(200)), CAST(? AS nvarchar(200)), CAST(? AS nvarchar(max)))";
    private static final String INSERT = """
            INSERT INTO dbo.ChangeStreaming_Events
                (EventType, ShadowRule, RuleName, State, StateSince, Attempts, Subject, ChangeId, CommitLsn, GroupId, OldValue, NewValue, EventJson)
            SELECT ?, ?, ?, ?, ?, 0, m.Subject, m.ChangeId, m.CommitLsn, m.GroupId, m.OldValue, m.NewValue, m.EventJson
            FROM (VALUES %s) m (Subject, ChangeId, CommitLsn, GroupId, OldValue, NewValue, EventJson)
            WHERE NOT EXISTS (
                SELECT 1 FROM dbo.ChangeStreaming_Events e
                WHERE e.Subject = m.Subject AND e.ChangeId = m.ChangeId AND e.EventType = ? AND e.ShadowRule = ?)
            ORDER BY m.ChangeId""";

    private final Database database;

    public Events(Database database) {
        this.database = database;
    }

    /**
     * Stores the matches that are new, and returns their number.
     *
     * @param steps the rule's progress, moved in the same transaction; none in a replay
     */
    public int add(RuleConfig rule, List<Match> matches, List<RuleProgress.Step> steps, Instant now) {
        var added = new AtomicInteger();
        Conflicts.inserting(
                "the events of rule " + rule.name(),
                () -> database.useTransaction(handle -> {
                    steps.forEach(step -> RuleProgress.advance(handle, step));
                    added.set(insert(handle, rule, matches, now));
                }));
        return added.get();
    }

    /** Full statements, then the rest singly: two texts in all, so that the server's plan cache stays small. */
    private static int insert(Handle handle, RuleConfig rule, List<Match> matches, Instant now) throws SQLException {
        int full = matches.size() - matches.size() % ROWS_PER_STATEMENT;
        return insert(handle, rule, matches.subList(0, full), ROWS_PER_STATEMENT, now)
                + insert(handle, rule, matches.subList(full, matches.size()), 1, now);
    }

    private static int insert(Handle handle, RuleConfig rule, List<Match> matches, int rows, Instant now)
            throws SQLException {
        if (matches.isEmpty()) {
            return 0;
        }
        String shadowRule = rule.shadow() ? rule.name() : "";
        String state = (rule.shadow() ? EventState.SHADOW : EventState.PENDING).toString();
        int added = 0;
        try (PreparedStatement insert = handle.getConnection()
                .prepareStatement(INSERT.formatted(String.join(", ", Collections.nCopies(rows, ROW))))) {
            for (int next = 0; next < matches.size(); next += rows) {
                List<Object> values =
                        new ArrayList<>(List.of(rule.eventType(), shadowRule, rule.name(), state, Database.utc(now)));
                for (Match match : matches.subList(next, next + rows)) {
                    String group = Digest.of(rule.eventType(), match.oldValue(), match.newValue())
                            .substring(0, 12);
                    Collections.addAll(
                            values,
                            match.subject(),
                            match.changeId(),
                            match.commitLsn().bytes(),
                            group,
                            match.oldValue(),
                            match.newValue(),
                            match.json());
                }
                Collections.addAll(values, rule.eventType(), shadowRule);
                for (int i = 0; i < values.size(); i++) {
                    insert.setObject(i + 1, values.get(i));
                }
                insert.addBatch();
                if (next + rows == matches.size() || (next / rows + 1) % STATEMENTS_PER_BATCH == 0) {
                    added += Arrays.stream(insert.executeBatch()).sum();
                }
            }
        }
        return added;
    }

    /**
     * Forgets old finished events whose changes can never be judged again, a few thousand at a time so that the
     * delete takes no table lock.
     *
     * @param replayable the lowest LSN that CDC still holds or a rule has yet to judge
     */
    public void prune(Lsn replayable, Instant finishedBefore, Clock clock) {
        int deleted;
        do {
            clock.keepAlive();
            deleted = database.with(handle -> handle.execute(
                    "DELETE FROM dbo.ChangeStreaming_Events WHERE EventId IN (SELECT TOP " + PRUNED_AT_ONCE
                            + " EventId FROM dbo.ChangeStreaming_Events"
                            + " WHERE State IN ('raised', 'discarded', 'shadow') AND StateSince < ? AND CommitLsn < ?)",
                    finishedBefore,
                    replayable));
        } while (deleted == PRUNED_AT_ONCE);
    }
}
