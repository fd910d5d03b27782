package moverwatch.state;

import java.time.Instant;
import java.util.List;
import moverwatch.base.Clock;
import moverwatch.change.Lsn;
import moverwatch.change.LsnRange;
import moverwatch.db.Database;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.mapper.Nested;

/** What was sent, and what of it the workspace has shown. */
public final class Shipments implements ShipmentLog {
    /** A gap's shipment begins where an unfinished one did, which a frozen replica may still be sending. */
    private static final String UPDATE = """
            UPDATE dbo.ChangeStreaming_Shipments
            SET ToLsn = :range.to, ShipmentId = :id, Shape = :shape, State = :state.toString, ChangeCount = :contents.changes,
                FirstCommit = :contents.firstCommit, LastCommit = :contents.lastCommit, Sends = :sending.sends,
                SentAt = :sending.sentAt, Attempts = :sending.attempts, SendAt = :sending.sendAt, BodyId = :body.bodyId,
                Lacking = :body.lacking, Revision = Revision + 1
            WHERE TableId = :tableId AND FromLsn = :range.from AND Revision = :revision
                AND COALESCE(Recovered, CAST(0 AS bit)) = :body.recovered""";

    private static final String INSERT = """
            INSERT INTO dbo.ChangeStreaming_Shipments (TableId, FromLsn, ToLsn, CycleStartLsn, ShipmentId, Shape, State,
                ChangeCount, FirstCommit, LastCommit, Sends, CreatedAt, SentAt, Attempts, BodyId, Recovered, Revision)
            VALUES (:tableId, :range.from, :range.to, :cycleStart, :id, :shape, :state.toString, :contents.changes,
                :contents.firstCommit, :contents.lastCommit, 0, :sending.createdAt, :sending.sentAt, 0,
                :body.bodyId, :body.recovered, :revision)""";

    /** Few enough that the delete takes no table lock. */
    private static final int PRUNED_AT_ONCE = 1000;

    private static final String PRUNE = """
            DELETE FROM dbo.ChangeStreaming_Shipments WHERE State IN ('confirmed', 'accepted') AND ShipmentId IN (
                SELECT TOP %s ShipmentId FROM dbo.ChangeStreaming_Shipments s
                WHERE State IN ('confirmed', 'accepted') AND SentAt < ? AND NOT EXISTS (
                    SELECT 1 FROM dbo.ChangeStreaming_Progress p WHERE p.TableId = s.TableId AND p.ProgressLsn < s.ToLsn)
                    AND %s)""".formatted(PRUNED_AT_ONCE, notAwaitedByEvents("s"));

    /** A run of one table's shipments, taken together. */
    public record History(int tableId, Lsn fromLsn, Lsn toLsn, long changes, Instant createdAt) {}

    /** As the table has it. */
    public record Stored(
            int tableId,
            Lsn fromLsn,
            Lsn toLsn,
            Lsn cycleStart,
            String shipmentId,
            String shape,
            Shipment.State state,
            long changeCount,
            Instant firstCommit,
            Instant lastCommit,
            @Nested Shipment.Sending sending,
            @Nested Shipment.Body body,
            long revision) {
        Shipment read() {
            var contents = new Shipment.Contents(changeCount, firstCommit, lastCommit);
            return new Shipment(
                    tableId,
                    new LsnRange(fromLsn, toLsn),
                    cycleStart,
                    shipmentId,
                    shape,
                    state,
                    contents,
                    sending,
                    body,
                    revision);
        }
    }

    private final Database database;

    public Shipments(Database database) {
        this.database = database;
    }

    @Override
    public List<Shipment> unconfirmed() {
        return select("", "State IN ('open', 'sent')");
    }

    /** Those that end after an LSN, in LSN order. */
    public List<Shipment> after(Lsn lsn) {
        return select("", "ToLsn > ?", lsn);
    }

    /** For each table, the confirmed shipments that begin before an LSN and have a commit at or after a time. */
    public List<History> history(Lsn before, Instant since) {
        return database.select(History.class, """
                SELECT TableId, MIN(FromLsn) AS FromLsn, MAX(ToLsn) AS ToLsn, SUM(ChangeCount) AS Changes, MIN(CreatedAt) AS CreatedAt
                FROM dbo.ChangeStreaming_Shipments WHERE State = 'confirmed' AND FromLsn < ? AND LastCommit >= ?
                GROUP BY TableId ORDER BY TableId""", before, since);
    }

    /** Those that a comparison found, and that are dated at or after a time. */
    public List<Shipment> recovered(Instant since) {
        return select("", "Recovered = ? AND LastCommit >= ?", true, since);
    }

    /** The first so many confirmed ones of a table that begin in a range. */
    public List<Shipment> confirmed(int tableId, LsnRange range, int count) {
        return select(
                "TOP " + count,
                "State = 'confirmed' AND TableId = ? AND FromLsn BETWEEN ? AND ?",
                tableId,
                range.from(),
                range.to());
    }

    /** Stores a new shipment before its first upload, provided that the checkpoint still stands where it begins. */
    public TrackedTable open(TrackedTable table, Shipment shipment) {
        return database.inTransaction(handle -> {
            TrackedTable saved = TrackedTables.save(handle, table);
            insert(handle, shipment);
            return saved;
        });
    }

    /** Stores a shipment's count together with the checkpoint that it has moved. */
    public TrackedTable close(TrackedTable table, Shipment shipment) {
        return database.inTransaction(handle -> {
            return close(handle, table, shipment);
        });
    }

    static TrackedTable close(Handle transaction, TrackedTable table, Shipment shipment) {
        TrackedTable saved = TrackedTables.save(transaction, table.past(shipment));
        save(transaction, shipment);
        if (!saved.checkpoint().equals(table.checkpoint())) {
            Baselines.follow(transaction, shipment);
        }
        return saved;
    }

    @Override
    public Shipment save(Shipment shipment) {
        return database.with(handle -> save(handle, shipment));
    }

    /** Takes a confirmation back, unless another rule's query already has. */
    public void unconfirm(Shipment shipment) {
        database.use(handle -> handle.createUpdate(UPDATE)
                .bindMethods(shipment.in(Shipment.State.SENT))
                .execute());
    }

    /** Forgets finished shipments that every rule has judged and none looks back on. */
    public void prune(Instant sentBefore, Clock clock) {
        int deleted;
        do {
            clock.keepAlive();
            deleted = database.with(handle -> handle.execute(PRUNE, sentBefore));
        } while (deleted == PRUNED_AT_ONCE);
    }

    /** Lets go of the stored changes of those that are kept only for a lookback. */
    public void dropBodies(Instant sentBefore) {
        database.use(handle -> handle.execute("""
                UPDATE dbo.ChangeStreaming_Shipments SET BodyId = NULL, Revision = Revision + 1
                WHERE BodyId IS NOT NULL AND State = 'confirmed' AND SentAt < ? AND NOT EXISTS (
                    SELECT 1 FROM dbo.ChangeStreaming_Progress p
                    WHERE p.TableId = ChangeStreaming_Shipments.TableId AND p.ProgressLsn < ChangeStreaming_Shipments.ToLsn)""", sentBefore));
    }

    /** A condition: no event that follows its row, or may come to, has yet to take in the shipment's changes. */
    static String notAwaitedByEvents(String shipment) {
        return """
                NOT EXISTS (SELECT 1 FROM dbo.ChangeStreaming_Following f WHERE f.TableId = %1$s.TableId AND f.FollowedLsn < %1$s.ToLsn AND %1$s.ChangeCount > 0)
                AND NOT EXISTS (SELECT 1 FROM dbo.ChangeStreaming_Events e
                    WHERE e.State = 'pending' AND e.Origin IS NOT NULL AND e.TableId = %1$s.TableId AND e.SeenLsn <= %1$s.ToLsn)""".formatted(shipment);
    }

    static Shipment save(Handle handle, Shipment shipment) {
        Conflicts.requireOne(handle.createUpdate(UPDATE).bindMethods(shipment).execute(), "shipment " + shipment.id());
        return shipment.saved();
    }

    static void insert(Handle handle, Shipment shipment) {
        handle.createUpdate(INSERT).bindMethods(shipment).execute();
    }

    private List<Shipment> select(String top, String condition, Object... arguments) {
        String query = "SELECT " + top + " s.*, COALESCE(CycleStartLsn, FromLsn) AS CycleStart"
                + " FROM dbo.ChangeStreaming_Shipments s WHERE " + condition + " ORDER BY FromLsn, TableId";
        return database.select(Stored.class, query, arguments).stream()
                .map(Stored::read)
                .toList();
    }
}
