package moverwatch.state;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.time.Instant;
import java.util.List;
import java.util.TreeMap;
import moverwatch.base.Code;
import moverwatch.base.Problem;
import moverwatch.change.Lsn;
import moverwatch.config.TableName;
import moverwatch.db.Database;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.statement.PreparedBatch;
import org.jdbi.v3.core.statement.SqlStatement;
import org.jspecify.annotations.Nullable;

/** The tables' checkpoints. */
public final class TrackedTables {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final TypeReference<TreeMap<String, TrackedTable.Column>> COLUMNS = new TypeReference<>() {};
    private static final String UPDATE = """
            UPDATE dbo.ChangeStreaming_Tables
            SET ObjectId = :objectId, SchemaName = :schema, TableName = :name, ColumnIds = :columnIds, RecoveryFork = :fork,
                CheckpointLsn = :checkpoint, CheckpointTime = :checkpointTime, Started = :started, Revision = Revision + 1
            WHERE TableId = :id AND Revision = :revision""";

    /** As the table has it. */
    public record Stored(
            int tableId,
            int objectId,
            String schemaName,
            String tableName,
            String columnIds,
            @Nullable String recoveryFork,
            Lsn checkpointLsn,
            @Nullable Instant checkpointTime,
            boolean started,
            @Nullable Instant startTime,
            long revision) {
        TrackedTable read() {
            var name = new TableName(schemaName, tableName);
            try {
                var identity =
                        new TrackedTable.Identity(name, objectId, JSON.readValue(columnIds, COLUMNS), recoveryFork);
                return new TrackedTable(tableId, identity, checkpointLsn, checkpointTime, started, startTime, revision);
            } catch (JsonProcessingException e) {
                throw new Problem(
                        Code.STATE_DAMAGED,
                        "ColumnIds of " + name + " in dbo.ChangeStreaming_Tables is not JSON. Set it to {}.",
                        e);
            }
        }
    }

    private final Database database;

    public TrackedTables(Database database) {
        this.database = database;
    }

    public List<TrackedTable> all() {
        return database.select(Stored.class, "SELECT * FROM dbo.ChangeStreaming_Tables ORDER BY TableId").stream()
                .map(Stored::read)
                .toList();
    }

    public TrackedTable add(TrackedTable.Identity identity, @Nullable Instant startTime) {
        Conflicts.inserting(
                "the list of tables",
                () -> database.use(handle -> bind(
                                handle.createUpdate("""
                        INSERT INTO dbo.ChangeStreaming_Tables
                            (ObjectId, SchemaName, TableName, ColumnIds, RecoveryFork, CheckpointLsn, Started, StartTime, Revision)
                        VALUES (:objectId, :schema, :name, :columnIds, :fork, :checkpoint, :started, :startTime, 0)"""),
                                new TrackedTable(0, identity, Lsn.ZERO, null, false, startTime, 0))
                        .bindByType("startTime", startTime, Instant.class)
                        .execute()));
        TrackedTable added = TrackedTable.named(identity.name(), all()).orElseThrow();
        // A row that someone else has moved on is newer than the caller's look at CDC, and would seem to have a gap.
        Conflicts.requireOne(added.revision() == 0 ? 1 : 0, "the list of tables");
        return added;
    }

    public TrackedTable save(TrackedTable table) {
        return database.with(handle -> save(handle, table));
    }

    /** In one round trip. A row that someone else has changed is left as it is. */
    public void saveAll(List<TrackedTable> tables) {
        if (!tables.isEmpty()) {
            database.useTransaction(handle -> {
                PreparedBatch batch = handle.prepareBatch(UPDATE);
                tables.forEach(table -> bind(batch, table).add());
                batch.execute();
            });
        }
    }

    static TrackedTable save(Handle handle, TrackedTable table) {
        Conflicts.requireOne(bind(handle.createUpdate(UPDATE), table).execute(), "the checkpoint of " + table.name());
        return table.saved();
    }

    private static <S extends SqlStatement<S>> S bind(S statement, TrackedTable table) {
        return statement
                .bind("id", table.id())
                .bind("objectId", table.identity().objectId())
                .bind("schema", table.name().schema())
                .bind("name", table.name().name())
                .bind("columnIds", JSON.valueToTree(table.identity().columns()).toString())
                .bind("fork", table.identity().recoveryFork())
                .bind("checkpoint", table.checkpoint())
                .bindByType("checkpointTime", table.checkpointTime(), Instant.class)
                .bind("started", table.started())
                .bind("revision", table.revision());
    }
}
