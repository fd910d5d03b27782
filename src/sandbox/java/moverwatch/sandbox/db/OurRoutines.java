package moverwatch.sandbox.db;

import com.google.errorprone.annotations.DoNotCall;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import org.h2.value.Value;

/** The twins of sql/procedures, which says what each does. The contract tests hold both to the same results. */
public final class OurRoutines {
    private OurRoutines() {}

    @Routine(value = "dbo.ChangeStreaming_Database", parameters = "zone")
    public static ResultSet database(Connection caller, Value... arguments) throws SQLException {
        return new RoutineCall(caller, arguments).answer(TimeTwin::database);
    }

    @Routine(
            value = "dbo.ChangeStreaming_UtcOffset",
            parameters = {"local_time", "zone"})
    public static ResultSet utcOffset(Connection caller, Value... arguments) throws SQLException {
        return new RoutineCall(caller, arguments).answer(TimeTwin::utcOffset);
    }

    @Routine(
            value = "dbo.ChangeStreaming_LsnAt",
            parameters = {"utc_time", "zone"})
    public static ResultSet lsnAt(Connection caller, Value... arguments) throws SQLException {
        return new RoutineCall(caller, arguments).answer(TimeTwin::lsnAt);
    }

    @Routine(value = "dbo.ChangeStreaming_Catalog", parameters = "tables")
    public static ResultSet catalog(Connection caller, Value... arguments) throws SQLException {
        return new RoutineCall(caller, arguments).answer(CatalogTwin::catalog);
    }

    @Routine(
            value = "dbo.ChangeStreaming_Cuts",
            parameters = {"capture_instance", "from_lsn", "to_lsn", "rows"})
    public static ResultSet cuts(Connection caller, Value... arguments) throws SQLException {
        return new RoutineCall(caller, arguments).answer(CatalogTwin::cuts);
    }

    @Routine(
            value = "dbo.ChangeStreaming_Changes",
            parameters = {"table", "runmode=1", "from_lsn", "to_lsn", "capture_instance", "columns"})
    public static ResultSet changes(Connection caller, Value... arguments) throws SQLException {
        return new RoutineCall(caller, arguments).answer(call -> ExactTimes.of(new ChangesTwin(call).typed()));
    }

    @Routine(
            value = "dbo.ChangeStreaming",
            parameters = {"table", "runmode=1", "from_lsn", "to_lsn"})
    public static ResultSet json(Connection caller, Value... arguments) throws SQLException {
        return new RoutineCall(caller, arguments).answer(call -> JsonTwin.of(new ChangesTwin(call).typed()));
    }

    @Routine(
            value = "dbo.ChangeStreaming_Enable",
            parameters = {"table", "columns", "accept_text_limit", "check_only"})
    public static void enable(Connection caller, Value... arguments) throws SQLException {
        RoutineCall call = new RoutineCall(caller, arguments);
        call.server.change(() -> EnableTwin.enable(call));
    }

    @Routine(
            value = "dbo.ChangeStreaming_Disable",
            parameters = {"table", "capture_instance", "table_id", "revision"})
    public static void disable(Connection caller, Value... arguments) throws SQLException {
        RoutineCall call = new RoutineCall(caller, arguments);
        call.server.change(() -> EnableTwin.disable(call));
    }

    /** Only the T-SQL procedures call these. They exist so that the installer finds nothing missing. */
    @Routine({"dbo.ChangeStreaming_Names", "dbo.ChangeStreaming_Zone", "dbo.ChangeStreaming_Read"})
    @DoNotCall
    public static void inner(Value... arguments) throws SQLException {
        throw Sql.error(50012, "This serves only the other dbo.ChangeStreaming procedures. Call one of those.");
    }
}
