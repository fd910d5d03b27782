package moverwatch.state;

import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.Optional;
import moverwatch.base.Clock;
import moverwatch.db.Database;

/** The compressed parts of stored sets. A set is written whole before anything names it, and never changes. */
public final class Blocks {
    /** Few enough that the delete keeps the transaction log small. */
    private static final int PRUNED_AT_ONCE = 100;

    private static final String PRUNE = """
            DELETE FROM dbo.ChangeStreaming_Blocks WHERE SetId IN (
                SELECT TOP %s b.SetId FROM dbo.ChangeStreaming_Blocks b WHERE b.CreatedAt < ? AND b.SetId NOT IN (
                    SELECT SetId FROM dbo.ChangeStreaming_Baselines WHERE SetId IS NOT NULL
                    UNION SELECT SetId FROM dbo.ChangeStreaming_Journal
                    UNION SELECT BodyId FROM dbo.ChangeStreaming_Shipments WHERE BodyId IS NOT NULL))""".formatted(PRUNED_AT_ONCE);

    /** One part. */
    public record Block(ByteBuffer body, boolean isLast) {}

    private final Database database;

    public Blocks(Database database) {
        this.database = database;
    }

    public void add(String setId, int part, boolean isLast, byte[] body, Instant now) {
        database.use(handle -> handle.execute(
                "INSERT INTO dbo.ChangeStreaming_Blocks (SetId, Part, IsLast, CreatedAt, Body) VALUES (?, ?, ?, ?, ?)",
                setId,
                part,
                isLast,
                now,
                body));
    }

    public Optional<Block> find(String setId, int part) {
        return database.with(handle -> handle.select(
                        "SELECT IsLast, Body FROM dbo.ChangeStreaming_Blocks WHERE SetId = ? AND Part = ?", setId, part)
                .map((row, _) -> new Block(ByteBuffer.wrap(row.getBytes("Body")), row.getBoolean("IsLast")))
                .findOne());
    }

    /** Forgets the sets that nothing names. A young one may still be being written. */
    public void prune(Instant createdBefore, Clock clock) {
        int deleted;
        do {
            clock.keepAlive();
            deleted = database.with(handle -> handle.execute(PRUNE, createdBefore));
        } while (deleted >= PRUNED_AT_ONCE);
    }
}
