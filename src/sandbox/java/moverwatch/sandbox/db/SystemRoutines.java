package moverwatch.sandbox.db;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import moverwatch.change.Lsn;
import moverwatch.config.TableName;
import org.h2.value.Value;

/** SQL Server's own procedures and functions, with its parameter names and error numbers. */
public final class SystemRoutines {
    private SystemRoutines() {}

    @FunctionalInterface
    private interface OwnerAction {
        void run(RoutineCall call, Imitation server) throws SQLException;
    }

    @Routine("sys.sp_cdc_enable_db")
    public static void enableDatabase(Connection caller) throws SQLException {
        asOwner(
                new RoutineCall(caller),
                (call, server) -> server.sql.run("UPDATE sys.databases SET is_cdc_enabled = 1"));
    }

    @Routine("sys.sp_cdc_disable_db")
    public static void disableDatabase(Connection caller) throws SQLException {
        asOwner(new RoutineCall(caller), (call, server) -> {
            for (ChangeTable instance : server.instances.all()) {
                server.instances.disable(instance);
            }
            server.sql.run("DELETE FROM cdc.lsn_time_mapping");
            server.sql.run("UPDATE sys.databases SET is_cdc_enabled = 0");
        });
    }

    @Routine(
            value = "sys.sp_cdc_enable_table",
            parameters = {
                "source_schema",
                "source_name",
                "capture_instance",
                "supports_net_changes",
                "role_name",
                "index_name",
                "captured_column_list",
                "filegroup_name",
                "allow_partition_switch"
            })
    public static void enableTable(Connection caller, Value... arguments) throws SQLException {
        asOwner(new RoutineCall(caller, arguments), (call, server) -> {
            H2Table table = source(call);
            Set<H2Column> listed = new HashSet<>();
            for (String name : call.names(6)) {
                listed.add(
                        table.column(name).orElseThrow(() -> Sql.error(22930, "There is no column '" + name + "'.")));
            }
            server.instances.enable(
                    table,
                    Objects.toString(
                            call.text(2),
                            table.name().schema() + "_" + table.name().name()),
                    table.columns().stream()
                            .filter(column -> listed.isEmpty() || listed.contains(column))
                            .toList());
        });
    }

    @Routine(
            value = "sys.sp_cdc_disable_table",
            parameters = {"source_schema", "source_name", "capture_instance"})
    public static void disableTable(Connection caller, Value... arguments) throws SQLException {
        asOwner(new RoutineCall(caller, arguments), (call, server) -> {
            List<ChangeTable> instances = server.instances.of(source(call));
            String name = call.requiredText(2);
            boolean all = name.equalsIgnoreCase("all");
            if (!all && !instances.contains(server.instances.require(name))) {
                throw Sql.error(22960, "The capture instance '" + name + "' belongs to another table.");
            }
            for (ChangeTable instance : all ? instances : List.of(server.instances.require(name))) {
                server.instances.disable(instance);
            }
        });
    }

    @Routine(
            value = "sys.sp_cdc_cleanup_change_table",
            parameters = {"capture_instance", "low_water_mark", "threshold"})
    public static void cleanUp(Connection caller, Value... arguments) throws SQLException {
        asOwner(new RoutineCall(caller, arguments), (call, server) -> {
            ChangeTable instance = server.instances.require(call.text(0));
            Lsn mark = call.lsn(1);
            if (mark != null) {
                if (server.mapping.timeOf(mark) == null) {
                    throw Sql.error(22964, "The low-water mark must be a start_lsn of cdc.lsn_time_mapping.");
                }
                server.instances.cleanUp(instance, mark);
            }
        });
    }

    @Routine(value = "sys.sp_cdc_stop_job", parameters = "job_type")
    public static void stopJob(Connection caller, Value... arguments) throws SQLException {
        asOwner(new RoutineCall(caller, arguments), (call, server) -> {
            if (!"cleanup".equalsIgnoreCase(call.text(0))) {
                new Controls(server).stopJob();
            }
        });
    }

    @Routine(value = "sys.sp_cdc_start_job", parameters = "job_type")
    public static void startJob(Connection caller, Value... arguments) throws SQLException {
        asOwner(new RoutineCall(caller, arguments), (call, server) -> {
            if ("cleanup".equalsIgnoreCase(call.text(0))) {
                new Controls(server).cleanUp();
            } else {
                new Controls(server).startJob();
            }
        });
    }

    @Routine(
            value = "sys.sp_configure",
            parameters = {"configname", "configvalue"})
    public static ResultSet configure(Connection caller, Value... arguments) throws SQLException {
        RoutineCall call = new RoutineCall(caller, arguments);
        String option = Objects.toString(call.text(0), "max text repl size").toLowerCase(Locale.ROOT);
        if (!option.startsWith("max text repl size") && !option.equals("show advanced options")) {
            throw Sql.error(15123, "The sandbox has one option, 'max text repl size'.");
        }
        if (!call.isNull(1) && option.startsWith("max")) {
            asOwner(call, (owner, server) -> new Controls(server).textLimit(call.number(1)));
        }
        return new Answer("name text, run_value bigint")
                .endingIn("max text repl size (B)", call.server.settings.number(ServerSetting.TEXT_LIMIT));
    }

    private static H2Table source(RoutineCall call) throws SQLException {
        TableName name = new TableName(call.requiredText(0), call.requiredText(1));
        return call.server.sources.named(name).stream()
                .findFirst()
                .orElseThrow(() -> Sql.error(22931, "There is no table " + name + "."));
    }

    private static void asOwner(RoutineCall call, OwnerAction action) throws SQLException {
        call.requireOwner();
        call.server.change(() -> action.run(call, call.server));
    }
}
