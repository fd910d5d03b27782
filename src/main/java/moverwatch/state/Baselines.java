package moverwatch.state;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import moverwatch.base.Code;
import moverwatch.base.Problem;
import moverwatch.change.Lsn;
import moverwatch.change.LsnRange;
import moverwatch.db.Database;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/** The tables' baselines and their journals. A checkpoint never passes changes that its journal lacks: the baseline goes instead. */
public final class Baselines {
    private static final ObjectMapper JSON = new ObjectMapper();

    /** As the tables have it. */
    public record Stored(
            int tableId,
            @Nullable String setId,
            String columnIds,
            long tableRows,
            @Nullable Instant comparedAt,
            @Nullable Lsn restoredLsn,
            long token,
            long entries,
            long changes) {
        Baseline read() {
            try {
                Map<String, Integer> ids = JSON.readValue(columnIds, new TypeReference<TreeMap<String, Integer>>() {});
                return new Baseline(tableId, setId, ids, tableRows, comparedAt, restoredLsn, token, entries, changes);
            } catch (JsonProcessingException e) {
                throw new Problem(
                        Code.STATE_DAMAGED, "A row of dbo.ChangeStreaming_Baselines was edited. Delete it.", e);
            }
        }
    }

    /** One shipment's changes. */
    public record JournalEntry(long entryId, String setId) {}

    /**
     * A new baseline as of an LSN, which takes the place of the old one and of its journal up to there.
     *
     * @param reconciliation null if the table was not read, and only the journal was folded in
     */
    public record Replacement(
            Baseline old,
            Lsn asOf,
            @Nullable String setId,
            Map<String, Integer> columnIds,
            long rows,
            @Nullable Reconciliation reconciliation) {}

    private final Database database;

    public Baselines(Database database) {
        this.database = database;
    }

    /** By table id. */
    public Map<Integer, Baseline> all() {
        return database.select(Stored.class, """
                SELECT b.*, COALESCE(j.Entries, 0) AS Entries, COALESCE(j.Changes, 0) AS Changes FROM dbo.ChangeStreaming_Baselines b
                LEFT JOIN (SELECT TableId, COUNT(*) AS Entries, SUM(Changes) AS Changes FROM dbo.ChangeStreaming_Journal GROUP BY TableId) j
                ON j.TableId = b.TableId""").stream().collect(Collectors.toMap(Stored::tableId, Stored::read));
    }

    /** The table's baseline, or an empty one. Only after this may the checkpoint be read as of which a new one is taken. */
    public Baseline open(int tableId, long token) {
        if (!all().containsKey(tableId)) {
            Conflicts.inserting(
                    "the baseline",
                    () -> database.use(handle -> handle.execute(
                            "INSERT INTO dbo.ChangeStreaming_Baselines (TableId, ColumnIds, TableRows, Token) VALUES (?, '{}', 0, ?)",
                            tableId,
                            token)));
        }
        Baseline opened = all().get(tableId);
        Conflicts.requireOne(opened == null ? 0 : 1, "the baseline");
        return requireNonNull(opened);
    }

    /** In order. */
    public List<JournalEntry> journal(int tableId, Lsn until) {
        return database.select(
                JournalEntry.class,
                "SELECT EntryId, SetId FROM dbo.ChangeStreaming_Journal WHERE TableId = ? AND ToLsn <= ? ORDER BY EntryId",
                tableId,
                until);
    }

    /** Before changes are shipped without some columns, whose stored values would go stale. */
    public void narrow(Baseline baseline, Map<String, Integer> columnIds) {
        database.use(handle -> Conflicts.requireOne(
                handle.execute(
                        "UPDATE dbo.ChangeStreaming_Baselines SET ColumnIds = ?, Token = Token + 1 WHERE TableId = ? AND Token = ?",
                        JSON.valueToTree(columnIds).toString(),
                        baseline.tableId(),
                        baseline.token()),
                "the baseline"));
    }

    public void drop(int tableId) {
        database.useTransaction(handle -> drop(handle, tableId));
    }

    /** For a baseline in which nothing differed. */
    public void replace(Replacement next) {
        database.useTransaction(handle -> replace(handle, next, null));
    }

    /**
     * Stores a new baseline together with the checkpoint that it moves, and what differed as a shipment to be sent.
     * Shipments beyond the old checkpoint were never read whole, so the comparison has taken their place.
     */
    public void replace(Replacement next, TrackedTable old, TrackedTable moved, Shipment differences) {
        database.useTransaction(handle -> {
            TrackedTables.save(handle, moved);
            handle.execute(
                    "DELETE FROM dbo.ChangeStreaming_Shipments WHERE TableId = ? AND FromLsn > ?",
                    old.id(),
                    old.checkpoint());
            Shipments.insert(handle, differences);
            replace(handle, next, new LsnRange(old.checkpoint().next(), moved.checkpoint()));
        });
    }

    /** For each table and cause, the latest. */
    public List<Reconciliation> latest() {
        return database.select(Reconciliation.class, """
                SELECT * FROM dbo.ChangeStreaming_Reconciliations WHERE ReconciliationId IN (
                    SELECT MAX(ReconciliationId) FROM dbo.ChangeStreaming_Reconciliations GROUP BY TableId, Cause)
                ORDER BY TableId, ReconciliationId""");
    }

    /** The ranges for which a table's differences were shipped in place of its changes, in order. */
    public List<LsnRange> bridged(int tableId) {
        return database.select(
                LsnRange.class,
                "SELECT FromLsn AS \"From\", ToLsn AS \"To\" FROM dbo.ChangeStreaming_Reconciliations WHERE TableId = ? AND FromLsn IS NOT NULL ORDER BY FromLsn",
                tableId);
    }

    private static void replace(Handle handle, Replacement next, @Nullable LsnRange bridged) {
        Baseline old = next.old();
        Reconciliation done = next.reconciliation();
        Conflicts.requireOne(
                handle.createUpdate("""
                        UPDATE dbo.ChangeStreaming_Baselines SET SetId = :setId, ColumnIds = :columns, TableRows = :rows,
                            ComparedAt = :comparedAt, RestoredLsn = NULL, Token = Token + 1
                        WHERE TableId = :old.tableId AND Token = :old.token""")
                        .bindMethods(next)
                        .bind("columns", JSON.valueToTree(next.columnIds()).toString())
                        .bindByType("comparedAt", done == null ? old.comparedAt() : done.finishedAt(), Instant.class)
                        .execute(),
                "the baseline");
        handle.execute(
                "DELETE FROM dbo.ChangeStreaming_Journal WHERE TableId = ? AND ToLsn <= ?", old.tableId(), next.asOf());
        if (done != null) {
            handle.createUpdate("""
                    INSERT INTO dbo.ChangeStreaming_Reconciliations
                        (TableId, Cause, FromTime, ToTime, FromLsn, ToLsn, FinishedAt, TableRows, Inserted, Updated, Deleted)
                    VALUES (:tableId, :cause.toString, :fromTime, :toTime, :from, :to, :finishedAt, :tableRows, :inserted, :updated, :deleted)""")
                    .bindMethods(done)
                    .bindByType("from", bridged == null ? null : bridged.from(), Lsn.class)
                    .bindByType("to", bridged == null ? null : bridged.to(), Lsn.class)
                    .execute();
        }
    }

    /** For the transaction that moves the checkpoint past a shipment. */
    static void follow(Handle transaction, Shipment shipment) {
        String body = shipment.body().bodyId();
        if (body != null) {
            transaction.execute(
                    "INSERT INTO dbo.ChangeStreaming_Journal (TableId, ToLsn, SetId, Changes) VALUES (?, ?, ?, ?)",
                    shipment.tableId(),
                    shipment.range().to(),
                    body,
                    shipment.contents().changes());
        } else if (shipment.contents().changes() > 0 || shipment.state() == Shipment.State.ACCEPTED) {
            drop(transaction, shipment.tableId());
        }
    }

    /** For the transaction that accepts a restore. In another log, the journal's LSNs would mean nothing. */
    static void noteRestore(Handle transaction, TrackedTable table) {
        transaction.execute("UPDATE dbo.ChangeStreaming_Journal SET ToLsn = ? WHERE TableId = ?", Lsn.ZERO, table.id());
        transaction.execute(
                "UPDATE dbo.ChangeStreaming_Baselines SET RestoredLsn = ?, Token = Token + 1 WHERE TableId = ?",
                table.checkpoint(),
                table.id());
    }

    static void drop(Handle transaction, int tableId) {
        transaction.execute("DELETE FROM dbo.ChangeStreaming_Baselines WHERE TableId = ?", tableId);
        transaction.execute("DELETE FROM dbo.ChangeStreaming_Journal WHERE TableId = ?", tableId);
    }
}
