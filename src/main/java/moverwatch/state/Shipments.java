package moverwatch.state;

import java.time.Instant;
import java.util.List;
import java.util.Locale;
import moverwatch.base.Clock;
import moverwatch.change.Lsn;
import moverwatch.change.LsnRange;
import moverwatch.db.Database;
import moverwatch.db.Rows;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.statement.Update;

/** What was sent, and what of it the workspace has shown. */
public final class Shipments {
    private static final String UPDATE = """
            UPDATE dbo.ChangeStreaming_Shipments
            SET ToLsn = :to, ShipmentId = :id, Shape = :shape, State = :state, ChangeCount = :changes, FirstCommit = :firstCommit,
                LastCommit = :lastCommit, Sends = :sends, SentAt = :sentAt, Revision = Revision + 1
            WHERE TableId = :tableId AND FromLsn = :from AND Revision = :revision""";

    /** Few enough that the delete takes no table lock. */
    private static final int PRUNED_AT_ONCE = 1000;

    private static final String PRUNE =
            "DELETE FROM dbo.ChangeStreaming_Shipments WHERE State IN ('confirmed', 'accepted')"
                    + " AND ShipmentId IN (SELECT TOP " + PRUNED_AT_ONCE
                    + " ShipmentId FROM dbo.ChangeStreaming_Shipments"
                    + " WHERE State IN ('confirmed', 'accepted') AND ToLsn <= ? AND SentAt < ?)";

    private final Database database;

    Shipments(Database database) {
        this.database = database;
    }

    /** Those that are open or sent, in LSN order. */
    public List<Shipment> unconfirmed() {
        return select("State IN ('open', 'sent')");
    }

    /** Those that end after an LSN, in LSN order. */
    public List<Shipment> after(Lsn lsn) {
        return select("ToLsn > ?", lsn);
    }

    /** Those that end by an LSN and have a commit at or after a time. */
    public List<Shipment> lookingBack(Lsn until, Instant since) {
        return select("ToLsn <= ? AND LastCommit >= ?", until, since);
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
            TrackedTable saved = TrackedTables.save(handle, table);
            save(handle, shipment);
            return saved;
        });
    }

    public Shipment save(Shipment shipment) {
        return database.with(handle -> save(handle, shipment));
    }

    /** Takes a confirmation back, unless another rule's query already has. */
    public void unconfirm(Shipment shipment) {
        database.use(handle -> bind(handle.createUpdate(UPDATE), shipment.in(Shipment.State.SENT))
                .execute());
    }

    /** Forgets finished shipments that every rule has judged and none looks back on. */
    public void prune(Lsn judged, Instant sentBefore, Clock clock) {
        int deleted;
        do {
            clock.keepAlive();
            deleted = database.with(handle -> handle.execute(PRUNE, judged, sentBefore));
        } while (deleted == PRUNED_AT_ONCE);
    }

    static Shipment save(Handle handle, Shipment shipment) {
        Conflicts.requireOne(bind(handle.createUpdate(UPDATE), shipment).execute(), "shipment " + shipment.id());
        return shipment.saved();
    }

    static void insert(Handle handle, Shipment shipment) {
        bind(handle.createUpdate("""
                INSERT INTO dbo.ChangeStreaming_Shipments
                    (TableId, FromLsn, ToLsn, ShipmentId, Shape, State, ChangeCount, FirstCommit, LastCommit, Sends, CreatedAt, SentAt, Revision)
                VALUES (:tableId, :from, :to, :id, :shape, :state, :changes, :firstCommit, :lastCommit, :sends, :createdAt, :sentAt, :revision)"""), shipment).execute();
    }

    private static Update bind(Update statement, Shipment shipment) {
        return statement
                .bind("tableId", shipment.tableId())
                .bind("from", shipment.range().from())
                .bind("to", shipment.range().to())
                .bind("id", shipment.id())
                .bind("shape", shipment.shape())
                .bind("state", shipment.state().stored())
                .bind("changes", shipment.contents().changes())
                .bind("firstCommit", shipment.contents().firstCommit())
                .bind("lastCommit", shipment.contents().lastCommit())
                .bind("sends", shipment.sends())
                .bind("createdAt", shipment.createdAt())
                .bind("sentAt", shipment.sentAt())
                .bind("revision", shipment.revision());
    }

    private List<Shipment> select(String condition, Object... arguments) {
        return database.with(handle -> handle.select(
                        "SELECT * FROM dbo.ChangeStreaming_Shipments WHERE " + condition + " ORDER BY FromLsn, TableId",
                        arguments)
                .map((row, context) -> new Shipment(
                        row.getInt("TableId"),
                        new LsnRange(Rows.lsn(row, "FromLsn"), Rows.lsn(row, "ToLsn")),
                        row.getString("ShipmentId"),
                        row.getString("Shape"),
                        Shipment.State.valueOf(row.getString("State").toUpperCase(Locale.ROOT)),
                        new Shipment.Contents(
                                row.getLong("ChangeCount"), Rows.utc(row, "FirstCommit"), Rows.utc(row, "LastCommit")),
                        row.getInt("Sends"),
                        Rows.utc(row, "CreatedAt"),
                        Rows.utc(row, "SentAt"),
                        row.getLong("Revision")))
                .list());
    }
}
