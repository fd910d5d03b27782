package moverwatch.state;

import static java.util.Comparator.comparing;

import java.sql.JDBCType;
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
import java.util.stream.Stream;
import moverwatch.base.Digest;
import moverwatch.change.LsnRange;
import moverwatch.config.RuleConfig;
import moverwatch.db.Database;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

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
                    + " CAST(? AS nvarchar(200)), CAST(? AS nvarchar(200)), CAST(? AS nvarchar(max)),"
                    + " CAST(? AS datetime2(3)), CAST(? AS int), CAST(? AS nvarchar(32)), CAST(? AS bigint), CAST(? AS nvarchar(max)))";

    /** The count is one seek for each row. NOT EXISTS can be planned as a scan while the table is small, and stay one as it grows. */
    private static final String INSERT = """
            INSERT INTO dbo.ChangeStreaming_Events
                (EventType, ShadowRule, RuleName, State, StateSince, Failure, Attempts, Subject, ChangeId, CommitLsn, GroupId, OldValue, NewValue, EventJson, RetryAt, TableId, RowDigest, SeenLsn, SeenOrdinal, Origin, Follows)
            SELECT ?, ?, ?, ?, ?, NULLIF(CAST(? AS nvarchar(1000)), ''), 0,
                m.Subject, m.ChangeId, m.CommitLsn, m.GroupId, m.OldValue, m.NewValue, m.EventJson, m.DueAt, m.TableId, m.RowDigest,
                m.CommitLsn, m.Ordinal, m.Origin, CASE WHEN m.Origin IS NOT NULL THEN NULLIF(CAST(? AS int), 0) END
            FROM (VALUES %s) m (Subject, ChangeId, CommitLsn, GroupId, OldValue, NewValue, EventJson, DueAt, TableId, RowDigest, Ordinal, Origin)
            WHERE 0 = (
                SELECT COUNT(*) FROM dbo.ChangeStreaming_Events e
                WHERE e.Subject = m.Subject AND e.ChangeId = m.ChangeId AND e.EventType = ? AND e.ShadowRule = ?)
            ORDER BY m.ChangeId""";

    /** The event's rule has left and had the same text, so what became of its match holds for this rule's too. */
    private static final String UNDER_A_FORMER_NAME = """
            EXISTS (SELECT 1 FROM dbo.ChangeStreaming_Rules gone
                    JOIN dbo.ChangeStreaming_Rules present ON present.CheckedQuery = gone.CheckedQuery
                    WHERE gone.RuleName = e.RuleName AND gone.LeftAt IS NOT NULL AND present.RuleName = ?)""";

    private static final String SHARE = """
            INSERT INTO dbo.ChangeStreaming_SharedMatches (EventId, RuleName, OldValue, NewValue, EventJson, Origin, SeenLsn, SeenOrdinal, DueAt)
            SELECT e.EventId, ?, m.OldValue, m.NewValue, m.EventJson, CASE WHEN CAST(? AS int) = 0 THEN m.Origin END,
                CASE WHEN m.Origin IS NOT NULL THEN m.CommitLsn END, CASE WHEN m.Origin IS NOT NULL THEN m.Ordinal END, m.DueAt
            FROM (VALUES %s) m (Subject, ChangeId, CommitLsn, GroupId, OldValue, NewValue, EventJson, DueAt, TableId, RowDigest, Ordinal, Origin)
            JOIN dbo.ChangeStreaming_Events e ON e.Subject = m.Subject AND e.ChangeId = m.ChangeId
            WHERE e.EventType = ? AND e.ShadowRule = '' AND e.State <> 'raised' AND (e.State <> 'discarded' OR CAST(? AS int) = 0) AND e.RuleName <> ?
                AND NOT EXISTS (SELECT 1 FROM dbo.ChangeStreaming_SharedMatches s WHERE s.EventId = e.EventId AND s.RuleName = ?)
                AND NOT (e.State IN ('undone', 'merged', 'discarded') AND\s""" + UNDER_A_FORMER_NAME + ")";

    private static final String REVIVE = """
            UPDATE dbo.ChangeStreaming_Events
            SET State = :state, StateSince = :now, Failure = NULLIF(CAST(:note AS nvarchar(1000)), ''), DecisionId = NULL, RetryAt = :dueAt,
                Origin = :origin, Follows = :follows, SeenLsn = CommitLsn, SeenOrdinal = :ordinal
            WHERE EventId = :id""";

    /** Another rule's wait must not delay this one's event. */
    private static final String HASTEN = """
            UPDATE dbo.ChangeStreaming_Events SET State = 'pending', StateSince = ?, Follows = NULL, RetryAt = NULL
            WHERE State = 'scheduled' AND DecisionId IS NULL AND CommitLsn BETWEEN ? AND ?
                AND EventId IN (SELECT EventId FROM dbo.ChangeStreaming_SharedMatches WHERE RuleName = ? AND SetAside IS NULL)""";

    /** How matches are stored, and what operators see beside them. */
    private record Kind(EventState state, String note) {}

    /** A statement, with the values that come before and after those of its rows. */
    private record Template(String sql, List<Object> before, List<Object> after) {}

    static String group(String eventType, String oldValue, String newValue) {
        return Digest.of(eventType, oldValue, newValue).substring(0, 12);
    }

    /** Returns the number of new events. */
    int store(List<Match> matches) throws SQLException {
        Map<Kind, List<Match>> byKind = matches.stream()
                .collect(Collectors.groupingBy(
                        this::kind,
                        () -> new TreeMap<>(comparing(Kind::state).thenComparing(Kind::note)),
                        Collectors.toList()));
        int added = 0;
        for (Map.Entry<Kind, List<Match>> alike : byKind.entrySet()) {
            added += store(alike.getValue(), alike.getKey());
        }
        return added;
    }

    private Kind kind(Match match) {
        String flaw = match.flaw();
        String hold = Objects.requireNonNullElse(match.heldFor(), heldFor);
        if (rule.shadow() || flaw != null) {
            return new Kind(
                    rule.shadow() ? EventState.SHADOW : EventState.FAILED, Objects.requireNonNullElse(flaw, ""));
        }
        return new Kind(
                !hold.isEmpty() ? EventState.HELD : dueAt(match) == null ? EventState.PENDING : EventState.SCHEDULED,
                hold);
    }

    /** One that is to settle waits at least until its row's later changes have been looked at. */
    private @Nullable Instant dueAt(Match match) {
        boolean waits = !rule.settle().isZero()
                || (match.notBefore() != null && match.notBefore().isAfter(now));
        return waits && match.flaw() == null ? match.dueAt(rule, match.commitTime()) : null;
    }

    /** A match with a flaw is failed with no time for a retry. Like a shadow's, its key is its rule's alone. */
    private int store(List<Match> matches, Kind kind) throws SQLException {
        boolean forInbox = kind.state() != EventState.SHADOW && kind.state() != EventState.FAILED;
        boolean scheduled = kind.state() == EventState.SCHEDULED;
        String keyRule = forInbox ? "" : rule.name();
        int added = run(
                new Template(
                        INSERT,
                        List.of(
                                rule.eventType(),
                                keyRule,
                                rule.name(),
                                kind.state().toString(),
                                Database.utc(now),
                                kind.note(),
                                scheduled ? 1 : 0),
                        List.of(rule.eventType(), keyRule)),
                matches);
        LsnRange commits = matches.stream()
                .map(match -> new LsnRange(match.commitLsn(), match.commitLsn()))
                .reduce(LsnRange.NONE, LsnRange::span);
        boolean shares = forInbox && added < matches.size() && share(matches, kind, commits);
        if (shares || (scheduled && added > 0)) {
            matches.stream()
                    .flatMap(match -> Stream.ofNullable(match.row()))
                    .map(Match.ChangedRow::tableId)
                    .distinct()
                    .sorted()
                    .forEach(table -> Following.rewind(handle, rule.name(), table, commits.from()));
        }
        return added;
    }

    /** Adds matches to the events that other rules have for their changes. Says whether there were any. */
    private boolean share(List<Match> matches, Kind kind, LsnRange commits) throws SQLException {
        // A replay may find again what this very rule has followed and passed on, or what an operator has discarded.
        int replayed = heldFor.isEmpty() ? 0 : 1;
        var template = new Template(
                SHARE,
                List.of(rule.name(), replayed),
                List.of(rule.eventType(), replayed, rule.name(), rule.name(), rule.name()));
        boolean shares = run(template, matches) > 0;
        if (shares && kind.state() == EventState.PENDING) {
            handle.execute(HASTEN, now, commits.from(), commits.to(), rule.name());
        }
        boolean revived = heldFor.isEmpty() && revive(matches, kind, commits);
        if (shares && kind.state() == EventState.SCHEDULED) {
            SharedMatches.showEarliest(handle, now);
        }
        return shares || revived;
    }

    /** That another rule's match was set aside says nothing about this rule's, which takes its place. */
    private boolean revive(List<Match> matches, Kind kind, LsnRange commits) {
        Map<String, Match> byChange =
                matches.stream().collect(Collectors.toMap(Match::changeId, match -> match, (first, _) -> first));
        List<SharedMatches.Share> shares = SharedMatches.ofSetAside(handle, rule, commits).stream()
                .filter(share -> byChange.containsKey(share.changeId()))
                .toList();
        // The match that was set aside stays on record: it may be watching its row, and its rule's earlier events must
        // stop at it.
        shares.stream()
                .collect(Collectors.groupingBy(SharedMatches.Share::state, TreeMap::new, Collectors.toList()))
                .forEach((state, some) -> SharedMatches.swap(handle, some, state, null, now));
        EventBatch.run(handle, REVIVE, shares, (batch, share) -> {
            Match match = Objects.requireNonNull(byChange.get(share.changeId()));
            Match.ChangedRow row = match.row();
            Origin origin = row == null ? null : row.origin();
            batch.bind("state", kind.state().toString())
                    .bind("now", now)
                    .bind("note", kind.note())
                    .bindByType("dueAt", dueAt(match), Instant.class)
                    .bind("origin", origin == null ? null : origin.json())
                    .bind("follows", origin != null && kind.state() == EventState.SCHEDULED ? Integer.valueOf(1) : null)
                    .bind("ordinal", row == null ? 0 : row.ordinal())
                    .bind("id", share.eventId());
        });
        return !shares.isEmpty();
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
                    Instant due = dueAt(match);
                    Match.ChangedRow row = match.row();
                    String origin = row == null || row.origin() == null
                            ? null
                            : row.origin().json();
                    Collections.addAll(
                            values,
                            due == null ? JDBCType.TIMESTAMP : Database.utc(due),
                            row == null ? JDBCType.INTEGER : row.tableId(),
                            row == null ? JDBCType.NVARCHAR : row.digest(),
                            row == null ? JDBCType.BIGINT : row.ordinal(),
                            origin == null ? JDBCType.NVARCHAR : origin);
                    characters += match.json().length() + (origin == null ? 0 : origin.length());
                }
                values.addAll(template.after());
                for (int i = 0; i < values.size(); i++) {
                    // A type stands for its NULL.
                    if (values.get(i) instanceof JDBCType type) {
                        insert.setNull(i + 1, type.getVendorTypeNumber());
                    } else {
                        insert.setObject(i + 1, values.get(i));
                    }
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
