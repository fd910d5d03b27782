package moverwatch.state;

import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import moverwatch.db.Database;
import moverwatch.db.Rows;
import moverwatch.schema.Schema;
import org.jdbi.v3.core.Handle;

/**
 * Which replica works, by the database's clock. The lease only saves double work: nothing depends on it for being
 * right. Once a newer release has migrated the tables, this one can neither take it, renew it nor pass its fence.
 */
public final class LeaseTable {
    /** A lease that has not lapsed. */
    public record Holder(String name, Instant until) {}

    private final Database database;

    public LeaseTable(Database database) {
        this.database = database;
    }

    /** Takes or renews the lease, unless someone else holds it. */
    public boolean claim(String holder, Duration length) {
        return database.with(handle -> handle.execute(
                        "UPDATE dbo.ChangeStreaming_Lease SET HeldBy = ?, HeldUntil = DATEADD(millisecond, ?, SYSUTCDATETIME())"
                                + " WHERE (HeldBy IS NULL OR HeldBy = ? OR HeldUntil <= SYSUTCDATETIME()) AND "
                                + Schema.NOT_SUPERSEDED,
                        holder,
                        Math.toIntExact(length.toMillis()),
                        holder)
                == 1);
    }

    public void release(String holder) {
        database.use(handle -> handle.execute(
                "UPDATE dbo.ChangeStreaming_Lease SET HeldBy = NULL, HeldUntil = NULL WHERE HeldBy = ?", holder));
    }

    public Optional<Holder> holder() {
        return database.with(handle -> handle.createQuery(
                        "SELECT HeldBy, HeldUntil FROM dbo.ChangeStreaming_Lease WHERE HeldBy IS NOT NULL AND HeldUntil > SYSUTCDATETIME()")
                .map((row, _) -> new Holder(row.getString("HeldBy"), Rows.utc(row, "HeldUntil")))
                .findOne());
    }

    /** Fails if another replica has had the lease since this one took it, and so perhaps a newer config. */
    public void require(String holder) {
        database.use(handle -> fence(handle, holder));
    }

    /** Keeps a replica that woke with an old config from rewriting what follows from the config. */
    static void fence(Handle transaction, String holder) {
        Conflicts.requireOne(isStillWith(transaction, holder) ? 1 : 0, "the lease");
    }

    /** If so, it stays there until the transaction ends. */
    static boolean isStillWith(Handle transaction, String holder) {
        return transaction.execute(
                        "UPDATE dbo.ChangeStreaming_Lease SET HeldBy = ? WHERE HeldBy = ? AND " + Schema.NOT_SUPERSEDED,
                        holder,
                        holder)
                == 1;
    }
}
