package moverwatch.state;

import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import moverwatch.base.Digest;
import moverwatch.config.RuleConfig;
import moverwatch.db.Database;
import org.jdbi.v3.core.Handle;

/**
 * Stores one rule's matches as events, inside the caller's transaction.
 *
 * @param heldFor why those for the inbox are stored as held, or empty if they are pending
 */
record MatchWriter(Handle handle, RuleConfig rule, String heldFor, Instant now) {
    /** A statement costs the server more than a row does. */
    private static final int ROWS_PER_STATEMENT = 25;

    private static final int STATEMENTS_PER_BATCH = 100;
    private static final int CHARACTERS_PER_BATCH = 2_000_000;
    private static final Pattern DIGITS = Pattern.compile("[0-9]+");
    private static final String ROW =
            "(CAST(? AS nvarchar(100)), CAST(? AS nvarchar(60)), CAST(? AS varbinary(10)), CAST(? AS nvarchar(12)),"
                    + " CAST(? AS nvarchar(200)), CAST(? AS nvarchar(200)), CAST(? AS nvarchar(max)))";
    private static final String INSERT = """
            INSERT INTO dbo.ChangeStreaming_Events
                (EventType, ShadowRule, RuleName, State, StateSince, Failure, Attempts, Subject, ChangeId, CommitLsn, GroupId, OldValue, NewValue, EventJson)
            SELECT ?, ?, ?, ?, ?, NULLIF(CAST(? AS nvarchar(1000)), ''), 0, m.Subject, m.ChangeId, m.CommitLsn, m.GroupId, m.OldValue, m.NewValue, m.EventJson
            FROM (VALUES %s) m (Subject, ChangeId, CommitLsn, GroupId, OldValue, NewValue, EventJson)
            WHERE NOT EXISTS (
                SELECT 1 FROM dbo.ChangeStreaming_Events e
                WHERE e.Subject = m.Subject AND e.ChangeId = m.ChangeId AND e.EventType = ? AND e.ShadowRule = ?)
            ORDER BY m.ChangeId""";
    private static final String SHARE = """
            INSERT INTO dbo.ChangeStreaming_SharedMatches (EventId, RuleName, OldValue, NewValue, EventJson)
            SELECT e.EventId, ?, m.OldValue, m.NewValue, m.EventJson
            FROM (VALUES %s) m (Subject, ChangeId, CommitLsn, GroupId, OldValue, NewValue, EventJson)
            JOIN dbo.ChangeStreaming_Events e ON e.Subject = m.Subject AND e.ChangeId = m.ChangeId
            WHERE e.EventType = ? AND e.ShadowRule = '' AND e.State IN ('pending', 'held', 'failed', 'scheduled') AND e.RuleName <> ?
                AND NOT EXISTS (SELECT 1 FROM dbo.ChangeStreaming_SharedMatches s WHERE s.EventId = e.EventId AND s.RuleName = ?)""";

    /** A statement, with the values that come before and after those of its rows. */
    private record Template(String sql, List<Object> before, List<Object> after) {}

    static String group(String eventType, String oldValue, String newValue) {
        return Digest.of(eventType, oldValue, newValue).substring(0, 12);
    }

    /** Returns the number of new events. */
    int store(List<Match> matches) throws SQLException {
        Map<String, List<Match>> byFlaw = matches.stream()
                .collect(Collectors.groupingBy(
                        match -> Objects.requireNonNullElse(match.flaw(), ""), TreeMap::new, Collectors.toList()));
        int added = 0;
        for (Map.Entry<String, List<Match>> alike : byFlaw.entrySet()) {
            Map<String, List<Match>> byHold = alike.getValue().stream()
                    .collect(Collectors.groupingBy(
                            match -> Objects.requireNonNullElse(match.heldFor(), heldFor),
                            TreeMap::new,
                            Collectors.toList()));
            for (Map.Entry<String, List<Match>> same : byHold.entrySet()) {
                added += store(same.getValue(), alike.getKey(), same.getKey());
            }
        }
        return added;
    }

    /** A match with a flaw is failed with no time for a retry. Like a shadow's, its key is its rule's alone. */
    private int store(List<Match> matches, String flaw, String hold) throws SQLException {
        boolean forInbox = !rule.shadow() && flaw.isEmpty();
        String keyRule = forInbox ? "" : rule.name();
        EventState waiting = hold.isEmpty() ? EventState.PENDING : EventState.HELD;
        EventState state = forInbox ? waiting : rule.shadow() ? EventState.SHADOW : EventState.FAILED;
        int added = run(
                new Template(
                        INSERT,
                        List.of(
                                rule.eventType(),
                                keyRule,
                                rule.name(),
                                state.toString(),
                                Database.utc(now),
                                forInbox ? hold : flaw),
                        List.of(rule.eventType(), keyRule)),
                matches);
        if (forInbox && added < matches.size()) {
            run(
                    new Template(SHARE, List.of(rule.name()), List.of(rule.eventType(), rule.name(), rule.name())),
                    matches);
        }
        return added;
    }

    /** Full statements, then the rest singly: two texts in all, so that the server's plan cache stays small. */
    private int run(Template template, List<Match> matches) throws SQLException {
        // Only the database knows which subjects its collation takes as equal, and a statement does not see its own
        // rows.
        boolean surelyDistinct = matches.stream()
                        .allMatch(match -> DIGITS.matcher(match.subject()).matches())
                || matches.stream().map(Match::changeId).distinct().count() == matches.size();
        int full = surelyDistinct ? matches.size() - matches.size() % ROWS_PER_STATEMENT : 0;
        return run(template, matches.subList(0, full), ROWS_PER_STATEMENT)
                + run(template, matches.subList(full, matches.size()), 1);
    }

    private int run(Template template, List<Match> matches, int rows) throws SQLException {
        if (matches.isEmpty()) {
            return 0;
        }
        int added = 0;
        int statements = 0;
        long characters = 0;
        try (PreparedStatement insert = handle.getConnection()
                .prepareStatement(template.sql().formatted(String.join(", ", Collections.nCopies(rows, ROW))))) {
            for (int next = 0; next < matches.size(); next += rows) {
                List<Object> values = new ArrayList<>(template.before());
                for (Match match : matches.subList(next, next + rows)) {
                    Collections.addAll(
                            values,
                            match.subject(),
                            match.changeId(),
                            match.commitLsn().bytes(),
                            group(rule.eventType(), match.oldValue(), match.newValue()),
                            match.oldValue(),
                            match.newValue(),
                            match.json());
                    characters += match.json().length();
                }
                values.addAll(template.after());
                for (int i = 0; i < values.size(); i++) {
                    insert.setObject(i + 1, values.get(i));
                }
                insert.addBatch();
                statements++;
                if (next + rows == matches.size()
                        || statements == STATEMENTS_PER_BATCH
                        || characters >= CHARACTERS_PER_BATCH) {
                    added += Arrays.stream(insert.executeBatch()).sum();
                    statements = 0;
                    characters = 0;
                }
            }
        }
        return added;
    }
}
