package moverwatch.state;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Gatherers;
import moverwatch.change.Lsn;
import moverwatch.config.RuleConfig;
import moverwatch.db.Database;
import moverwatch.db.RecordMapper;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/** The events that follow their rows, and how far each rule's have got in each table. */
public record Following(Database database) {
    /** SQL Server takes 2,100 parameters a statement. */
    static final int NAMED_AT_ONCE = 1000;

    /** Events, each with a rule's match if that is a shared one. */
    private static final String EVENTS = """
            dbo.ChangeStreaming_Events e
            LEFT JOIN dbo.ChangeStreaming_SharedMatches s ON s.EventId = e.EventId AND s.RuleName = :ruleName""";

    private static final String FOLLOWS = """
            e.State IN ('held', 'scheduled', 'discarded', 'undone') AND e.Follows = 1 AND e.Origin IS NOT NULL
            AND (e.RuleName = :ruleName OR s.Origin IS NOT NULL)""";

    private static final String FOLLOWING = EVENTS + " WHERE e.TableId = :tableId AND " + FOLLOWS;

    /** A rule's events in a table, which have yet to take in changes that the rule has judged. */
    public record Cursor(
            String ruleName,
            int tableId,
            Lsn followedLsn,
            Lsn progressLsn,
            @Nullable String hashing,
            long revision) {}

    /**
     * An event of a row that has changed, as one rule has it. Unless {@code follows}, it matters only as its own change's event.
     *
     * @param ours whether this rule has a match for it. If not, it shows only that its change has an event
     * @param owned whether it shows this rule's match
     * @param shared whether another rule has matched its change too
     */
    public record RowEvent(
            long eventId,
            String rowDigest,
            String subject,
            String changeId,
            EventState state,
            Instant stateSince,
            String oldValue,
            String newValue,
            boolean ours,
            boolean follows,
            boolean owned,
            boolean shared,
            boolean plain,
            @Nullable String originJson,
            Lsn seenLsn,
            long seenOrdinal) {
        public Optional<Origin> origin() {
            return Optional.ofNullable(originJson).map(Origin::parse);
        }
    }

    /** What is to become of an event, provided that it is still as it was read. */
    public sealed interface Edit {
        RowEvent event();
    }

    /** It follows no further, and is in this state. */
    public record End(RowEvent event, EventState state) implements Edit {}

    /** It is in this state, and goes on following its row. */
    public record Rest(RowEvent event, EventState state, Lsn seenLsn, long seenOrdinal) implements Edit {}

    /** This rule withdraws its match, and leaves the event to another that shares it. */
    public record Leave(RowEvent event) implements Edit {}

    /** It takes a net change's values, and has seen its row up to that. */
    public record Become(RowEvent event, Match net, Origin origin, long ordinal) implements Edit {
        boolean hasNewValues() {
            return !event.oldValue().equals(net.oldValue()) || !event.newValue().equals(net.newValue());
        }
    }

    public List<Cursor> behind() {
        return database.select(Cursor.class, """
                SELECT f.*, p.ProgressLsn FROM dbo.ChangeStreaming_Following f
                JOIN dbo.ChangeStreaming_Progress p ON p.TableId = f.TableId AND p.RuleName = f.RuleName
                WHERE p.LeftAt IS NULL AND f.FollowedLsn < p.ProgressLsn AND EXISTS (
                    SELECT 1 FROM dbo.ChangeStreaming_Shipments s
                    WHERE s.TableId = f.TableId AND s.ToLsn > f.FollowedLsn AND s.FromLsn <= p.ProgressLsn AND s.ChangeCount > 0)
                ORDER BY f.RuleName, f.TableId""");
    }

    /** Where the first so many of them began. */
    public List<Origin> origins(Cursor cursor, int count) {
        return database.with(handle -> handle.createQuery("SELECT TOP " + count + " e.Origin FROM " + FOLLOWING)
                .bindMethods(cursor)
                .mapTo(String.class)
                .map(Origin::parse)
                .list());
    }

    /** The commit up to which the event that is furthest behind has seen its row. */
    public Lsn leastSeen(Cursor cursor) {
        return database.with(
                handle -> handle.createQuery("SELECT MIN(COALESCE(s.SeenLsn, e.SeenLsn)) FROM " + FOLLOWING)
                        .bindMethods(cursor)
                        .mapTo(Lsn.class)
                        .findOne()
                        .orElse(Lsn.ZERO));
    }

    /** The events of these rows that follow or may yet, or whose change comes after the cursor. */
    public List<RowEvent> of(Cursor cursor, List<String> rowDigests) {
        return rowDigests.stream()
                .gather(Gatherers.windowFixed(NAMED_AT_ONCE))
                .flatMap(some -> database
                        .with(handle -> handle.createQuery("""
                                SELECT e.EventId, e.RowDigest, e.Subject, e.ChangeId, COALESCE(s.SetAside, e.State) AS State, e.StateSince,
                                    COALESCE(s.OldValue, e.OldValue) AS OldValue, COALESCE(s.NewValue, e.NewValue) AS NewValue,
                                    CASE WHEN e.RuleName = :ruleName OR s.EventId IS NOT NULL THEN 1 ELSE 0 END AS Ours,
                                    CASE WHEN %s THEN 1 ELSE 0 END AS Follows,
                                    CASE WHEN s.EventId IS NULL THEN 1 ELSE 0 END AS Owned,
                                    CASE WHEN e.EventId IN (SELECT EventId FROM dbo.ChangeStreaming_SharedMatches) THEN 1 ELSE 0 END AS Shared,
                                    CASE WHEN e.Origin IS NOT NULL AND e.Failure IS NULL AND (s.EventId IS NULL OR s.Origin IS NOT NULL) THEN 1 ELSE 0 END AS Plain,
                                    COALESCE(s.Origin, e.Origin) AS OriginJson,
                                    COALESCE(s.SeenLsn, e.SeenLsn) AS SeenLsn, COALESCE(s.SeenOrdinal, e.SeenOrdinal) AS SeenOrdinal
                                FROM %s
                                WHERE e.RowDigest IN (<rows>) AND e.ShadowRule = ''
                                    AND (e.Follows = 1 OR e.State = 'pending' OR e.CommitLsn > :followedLsn)
                                ORDER BY e.EventId""".formatted(FOLLOWS, EVENTS))
                                .bindList("rows", some)
                                .bindMethods(cursor)
                                .map(new RecordMapper<>(RowEvent.class))
                                .list())
                        .stream())
                .toList();
    }

    /** All or nothing. Returns the number of new events. */
    public int apply(RuleConfig rule, List<Edit> edits, List<Match> fresh, Instant now) {
        var added = new AtomicInteger();
        Conflicts.inserting(
                "the events of rule " + rule.name(),
                () -> database.useTransaction(
                        handle -> added.set(new EditWriter(handle, rule, now).store(edits, fresh))));
        return added.get();
    }

    /** Values that were hashed in another way than now cannot be compared with later ones, and their events say so. */
    public void noteHashing(Cursor cursor, String hashing) {
        if (hashing.equals(cursor.hashing())) {
            return;
        }
        database.useTransaction(handle -> {
            if (cursor.hashing() != null) {
                handle.execute(
                        "UPDATE dbo.ChangeStreaming_Events SET Failure = ? WHERE Failure IS NULL AND Origin IS NOT NULL"
                                + " AND (RuleName = ? OR EventId IN (SELECT s.EventId FROM dbo.ChangeStreaming_SharedMatches s WHERE s.RuleName = ?)) AND TableId = ?",
                        "The hashing of its table has changed, so it does not follow its row.",
                        cursor.ruleName(),
                        cursor.ruleName(),
                        cursor.tableId());
            }
            handle.execute(
                    "UPDATE dbo.ChangeStreaming_Following SET Hashing = ? WHERE TableId = ? AND RuleName = ?",
                    hashing,
                    cursor.tableId(),
                    cursor.ruleName());
        });
    }

    /** Passes a rule's events that wait or follow to its new name. */
    static void rename(Handle transaction, String from, String to) {
        // A backfill or a replay may have used the new name first.
        transaction.createUpdate("""
                DELETE FROM dbo.ChangeStreaming_SharedMatches
                WHERE (RuleName = :to AND EventId IN (SELECT s.EventId FROM dbo.ChangeStreaming_SharedMatches s WHERE s.RuleName = :from))
                    OR (RuleName IN (:from, :to) AND EXISTS (
                        SELECT 1 FROM dbo.ChangeStreaming_Events e
                        WHERE e.EventId = ChangeStreaming_SharedMatches.EventId AND e.RuleName IN (:from, :to)))""").bind("from", from).bind("to", to).execute();
        List<Map.Entry<Integer, Lsn>> early = transaction
                .select("SELECT TableId, FollowedLsn FROM dbo.ChangeStreaming_Following WHERE RuleName = ?", to)
                .map((row, _) -> Map.entry(row.getInt(1), Lsn.of(row.getBytes(2))))
                .list();
        transaction.execute("DELETE FROM dbo.ChangeStreaming_Following WHERE RuleName = ?", to);
        transaction.execute(
                "UPDATE dbo.ChangeStreaming_Events SET RuleName = ? WHERE RuleName = ? AND ShadowRule = ''"
                        + " AND (Follows = 1 OR State IN ('pending', 'held', 'scheduled', 'failed', 'skipped'))",
                to,
                from);
        transaction.execute("UPDATE dbo.ChangeStreaming_SharedMatches SET RuleName = ? WHERE RuleName = ?", to, from);
        transaction.execute("UPDATE dbo.ChangeStreaming_Following SET RuleName = ? WHERE RuleName = ?", to, from);
        early.forEach(cursor ->
                rewind(transaction, to, cursor.getKey(), cursor.getValue().next()));
    }

    /** Fails if an event has begun to follow meanwhile, which the pass may have missed. */
    public Cursor advance(Cursor cursor, Lsn to) {
        database.use(handle -> Conflicts.requireOne(
                handle.execute(
                        "UPDATE dbo.ChangeStreaming_Following SET FollowedLsn = ?, Revision = Revision + 1 WHERE TableId = ? AND RuleName = ? AND Revision = ?",
                        to,
                        cursor.tableId(),
                        cursor.ruleName(),
                        cursor.revision()),
                "the events of rule " + cursor.ruleName()));
        return new Cursor(
                cursor.ruleName(), cursor.tableId(), to, cursor.progressLsn(), cursor.hashing(), cursor.revision() + 1);
    }

    /** Lets go of the events of rules that have been forgotten, and so can never return. */
    static void prune(Handle transaction) {
        String gone =
                "NOT EXISTS (SELECT 1 FROM dbo.ChangeStreaming_Progress p WHERE p.TableId = %1$s.TableId AND p.RuleName = %1$s.RuleName)";
        transaction.execute("UPDATE dbo.ChangeStreaming_Events SET Follows = NULL, Origin = NULL WHERE Follows = 1 AND "
                + gone.formatted("ChangeStreaming_Events"));
        transaction.execute(
                "DELETE FROM dbo.ChangeStreaming_Following WHERE " + gone.formatted("ChangeStreaming_Following"));
    }

    /** For the transaction in which events begin to follow, the first of which has seen its row up to a commit. */
    static void rewind(Handle transaction, String rule, int tableId, Lsn commit) {
        Lsn before = commit.previous();
        int known = transaction.execute("""
                UPDATE dbo.ChangeStreaming_Following SET FollowedLsn = CASE WHEN FollowedLsn > ? THEN ? ELSE FollowedLsn END, Revision = Revision + 1
                WHERE TableId = ? AND RuleName = ?""", before, before, tableId, rule);
        if (known == 0) {
            transaction.execute(
                    "INSERT INTO dbo.ChangeStreaming_Following (RuleName, TableId, FollowedLsn, Revision) VALUES (?, ?, ?, 0)",
                    rule,
                    tableId,
                    before);
        }
    }
}
