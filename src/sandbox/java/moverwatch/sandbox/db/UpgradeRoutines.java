package moverwatch.sandbox.db;

import java.sql.Connection;
import java.sql.SQLException;
import org.h2.value.Value;
import org.jspecify.annotations.Nullable;

/** The system routines that an upgrade uses. */
public final class UpgradeRoutines {
    private UpgradeRoutines() {}

    /** Without parameters, and without results. */
    @Routine(value = "PUBLIC.sp_executesql", parameters = "stmt")
    public static void executeSql(Connection caller, Value... arguments) throws SQLException {
        RoutineCall call = new RoutineCall(caller, arguments);
        if (!call.isOwner()) {
            throw Sql.error(262, "Only a member of db_owner may run sp_executesql in the sandbox.");
        }
        call.server.change(() -> new AtomicBatch(new Sql(caller)).run(call.requiredText(0)));
    }

    /** Every resource is the same exclusive lock, which lasts until the caller's transaction ends. */
    @Routine(
            value = "PUBLIC.sp_getapplock",
            parameters = {"resource", "lockmode"})
    public static int getAppLock(Connection caller, Value... arguments) throws SQLException {
        new Sql(caller).value(String.class, "SELECT name FROM sys.databases FOR UPDATE");
        // The holder's first DDL frees that row, but its batch keeps the server to itself until it has committed.
        return Imitation.of(caller).locked(() -> 0);
    }

    /** The sandbox has no roles. */
    @Routine("PUBLIC.DATABASE_PRINCIPAL_ID")
    public static @Nullable Integer principalId(@Nullable String name) {
        return null;
    }
}
