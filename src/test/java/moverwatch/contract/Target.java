package moverwatch.contract;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javax.sql.DataSource;
import moverwatch.cdc.CaptureInstance;
import moverwatch.cdc.Cdc;
import moverwatch.cdc.SourceTable;
import moverwatch.change.Lsn;
import moverwatch.config.TableConfig;
import moverwatch.config.TableName;
import moverwatch.db.Database;
import moverwatch.sandbox.db.Controls;
import moverwatch.schema.Installer;
import moverwatch.schema.NameLists;

/** A fresh database with the sample schema and CDC on, where nothing of ours is installed yet. */
public abstract class Target implements AutoCloseable {
    /** MOVERWATCH_SQL_URL, MOVERWATCH_SQL_USER and MOVERWATCH_SQL_PASSWORD for this database. */
    public abstract Map<String, String> environment();

    public abstract DataSource dataSource();

    public abstract Capability.Engine engine();

    /** Runs T-SQL as a DBA would, with GO between batches. */
    public abstract void execute(String text) throws SQLException;

    /** Returns once all that was committed is captured, and every capture instance has its low-water mark. */
    public abstract void awaitCapture() throws SQLException;

    @Override
    public abstract void close() throws SQLException;

    /** Skips the test on an engine without this capability. */
    public final void assume(Capability capability) {
        assumeTrue(capability.isOn(engine()), () -> engine() + " lacks " + capability);
    }

    /** Skips the test everywhere but on the sandbox. */
    public final Controls controls() {
        return sandbox().imitation().controls();
    }

    /** Skips the test everywhere but on the sandbox. */
    public final SandboxTarget sandbox() {
        assume(Capability.CONTROLS);
        return (SandboxTarget) this;
    }

    public final Database database() {
        return new Database(dataSource());
    }

    public final Cdc cdc() {
        return new Cdc(database(), null);
    }

    /** The catalog's tables of these names. */
    public final List<SourceTable> catalog(String... tables) {
        return cdc().catalog(Stream.of(tables)
                        .map(name ->
                                new TableConfig(TableName.parse(name).orElseThrow(), List.of(), List.of(), false, true))
                        .toList())
                .tables();
    }

    /** Each captured column of a table as the instance's name, a space and its own name. */
    public final List<String> captured(String table) {
        return catalog(table).getFirst().instances().stream()
                .flatMap(instance -> instance.columns().values().stream()
                        .sorted(Comparator.comparingInt(CaptureInstance.Column::ordinal))
                        .map(column -> instance.name() + " " + column.name()))
                .toList();
    }

    /** Installs our objects, captures these columns of a table, and gives the new capture instance's name. */
    public final String track(String table, String... columns) throws SQLException {
        new Installer(database()).install();
        call("ChangeStreaming_Enable", table, NameLists.columns(List.of(columns)), false);
        awaitCapture();
        List<SqlRow> instances = query(
                "SELECT capture_instance FROM cdc.change_tables WHERE source_object_id = OBJECT_ID(?)"
                        + " ORDER BY create_date, start_lsn",
                table);
        return instances.getLast().show("capture_instance");
    }

    /** Calls one of our procedures by position, and reads on to the end, where an error may wait. */
    public final List<SqlRow> call(String procedure, Object... arguments) throws SQLException {
        String places = String.join(",", Collections.nCopies(arguments.length, "?"));
        return query("{call dbo." + procedure + "(" + places + ")}", arguments);
    }

    /** Runs one statement that all engines take as it is. */
    public final List<SqlRow> query(String sql, Object... values) throws SQLException {
        try (Connection connection = dataSource().getConnection();
                PreparedStatement statement = connection.prepareStatement(sql)) {
            for (int i = 0; i < values.length; i++) {
                if (values[i] instanceof Null absent) {
                    statement.setNull(i + 1, absent.type());
                } else if (values[i] == null) {
                    statement.setNull(i + 1, Types.NVARCHAR);
                } else {
                    statement.setObject(i + 1, values[i] instanceof Lsn lsn ? lsn.bytes() : values[i]);
                }
            }
            List<SqlRow> rows = new ArrayList<>();
            for (boolean isRows = statement.execute();
                    isRows || statement.getUpdateCount() != -1;
                    isRows = statement.getMoreResults()) {
                ResultSet result = statement.getResultSet();
                while (isRows && result.next()) {
                    rows.add(SqlRow.read(result));
                }
            }
            return rows;
        }
    }

    /** A NULL of a type that text does not convert to. A plain null is sent as text. */
    public record Null(int type) {
        public static final Null LSN = new Null(Types.VARBINARY);
    }

    public final Lsn maxLsn() throws SQLException {
        return query("SELECT sys.fn_cdc_get_max_lsn() AS lsn").getFirst().lsn("lsn");
    }

    /** Raises one instance's low-water mark to a commit LSN, as cleanup does. */
    public final void cleanUp(String instance, Lsn mark) throws SQLException {
        execute("EXEC sys.sp_cdc_cleanup_change_table @capture_instance = N'" + instance + "', @low_water_mark = "
                + mark);
    }

    /**
     * Writes one transaction straight into a change table and the mapping, just above max LSN, for rows that an engine
     * cannot be made to produce.
     *
     * @param time on the server's clock
     */
    public final Lsn writeRaw(String instance, LocalDateTime time, List<RawRow> rows) throws SQLException {
        awaitCapture();
        Lsn commit = maxLsn().next();
        for (RawRow row : rows) {
            List<Object> values =
                    new ArrayList<>(List.of(commit, new Lsn(1, row.seqval()), row.operation(), row.maskBytes()));
            values.addAll(row.values());
            values.add(row.commandId());
            query(
                    "INSERT INTO cdc.[" + instance + "_CT] VALUES (?, NULL" + ", ?".repeat(values.size() - 1) + ")",
                    values.toArray());
        }
        query(
                "INSERT INTO cdc.lsn_time_mapping (start_lsn, tran_begin_time, tran_end_time, tran_id) VALUES (?, ?, ?, 0x01)",
                commit,
                time,
                time);
        return commit;
    }
}
