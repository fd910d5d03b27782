package moverwatch.sandbox.db;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Objects;
import java.util.stream.Stream;
import moverwatch.change.Lsn;
import org.h2.value.Value;

/** The {@link Controls} as procedures of the schema sandbox. The job is stopped with sys.sp_cdc_stop_job. */
public final class ControlRoutines {
    private ControlRoutines() {}

    /** Does at once what a running capture job would do in a moment. */
    @Routine("sandbox.await_capture")
    public static void awaitCapture(Connection caller) throws SQLException {
        Imitation server = Imitation.of(caller);
        if (server.capturesByItself) {
            server.change(new CaptureJob(server)::scan);
        }
    }

    @Routine(value = "sandbox.capture_lag", parameters = "seconds")
    public static void captureLag(Connection caller, Value... arguments) throws SQLException {
        controls(caller).captureLag(Duration.ofSeconds(new RoutineCall(caller, arguments).number(0)));
    }

    @Routine("sandbox.idle_marker")
    public static void idleMarker(Connection caller) {
        controls(caller).idleMarker();
    }

    @Routine(value = "sandbox.cleanup", parameters = "low_water_mark")
    public static void cleanUp(Connection caller, Value... arguments) {
        Lsn mark = new RoutineCall(caller, arguments).lsn(0);
        if (mark == null) {
            controls(caller).cleanUp();
        } else {
            controls(caller).cleanUp(mark);
        }
    }

    @Routine(value = "sandbox.retention", parameters = "minutes")
    public static void retention(Connection caller, Value... arguments) throws SQLException {
        controls(caller).retention(Duration.ofMinutes(new RoutineCall(caller, arguments).number(0)));
    }

    @Routine(value = "sandbox.fresh_start", parameters = "shown")
    public static void freshStart(Connection caller, Value... arguments) throws SQLException {
        String shown = Objects.toString(new RoutineCall(caller, arguments).text(0), "null");
        controls(caller)
                .freshStart(Stream.of(Controls.FreshStart.values())
                        .filter(each -> each.name().equalsIgnoreCase(shown))
                        .findFirst()
                        .orElseThrow(() -> Sql.error(50012, "@shown is 'null', 'zero' or 'ahead'.")));
    }

    @Routine(
            value = "sandbox.server_zone",
            parameters = {"zone", "told"})
    public static void serverZone(Connection caller, Value... arguments) throws SQLException {
        RoutineCall call = new RoutineCall(caller, arguments);
        controls(caller).serverZone(call.requiredText(0), call.flag(1, true));
    }

    @Routine("sandbox.new_recovery_fork")
    public static void newRecoveryFork(Connection caller) {
        controls(caller).newRecoveryFork();
    }

    @Routine(value = "sandbox.least_privilege", parameters = "on")
    public static void leastPrivilege(Connection caller, Value... arguments) {
        controls(caller).leastPrivilege(new RoutineCall(caller, arguments).flag(0, true));
    }

    @Routine(
            value = "sandbox.readable",
            parameters = {"capture_instance", "readable"})
    public static void readable(Connection caller, Value... arguments) throws SQLException {
        RoutineCall call = new RoutineCall(caller, arguments);
        controls(caller).readable(call.requiredText(0), call.flag(1, true));
    }

    @Routine(
            value = "sandbox.mask",
            parameters = {"capture_instance", "column"})
    public static void mask(Connection caller, Value... arguments) throws SQLException {
        RoutineCall call = new RoutineCall(caller, arguments);
        controls(caller).mask(call.requiredText(0), call.requiredText(1));
    }

    private static Controls controls(Connection caller) {
        return new Controls(Imitation.of(caller));
    }
}
