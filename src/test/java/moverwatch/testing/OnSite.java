package moverwatch.testing;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.time.LocalDateTime;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import moverwatch.base.Code;
import moverwatch.base.Problem;
import moverwatch.change.Lsn;
import moverwatch.config.TableConfig;
import moverwatch.contract.Capability;
import moverwatch.contract.RawRow;
import moverwatch.contract.ServerTarget;
import moverwatch.contract.SqlRow;
import moverwatch.contract.Target;
import moverwatch.schema.SetupScript;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** The whole daemon on a fresh target, with the steps and the views that tests of reading CDC share. */
public abstract class OnSite {
    protected Target target;
    protected Job job;

    @BeforeEach
    final void open(Target fresh, @TempDir Path dir) throws IOException {
        target = fresh;
        job = new Job(fresh, dir);
    }

    /** The config's entry for a table. */
    protected static String table(String name, String... columns) {
        ObjectNode table = JsonNodeFactory.instance.objectNode().put("name", name);
        Stream.of(columns).forEach(table.putArray("columns")::add);
        return table.toString();
    }

    /** Likewise, where the site accepts {@code max text repl size}. */
    protected static String largeTable(String name, String... columns) {
        return "{\"acceptTextLimit\": true, " + table(name, columns).substring(1);
    }

    protected static String tables(String... entries) {
        return "\"tables\": [" + String.join(",", entries) + "]";
    }

    protected Job track(String name, String... columns) throws IOException {
        return job.configure(tables(table(name, columns)));
    }

    /** Two cycles: a capture instance that the first enables may start only after it. */
    protected Job settle() throws SQLException {
        assertThat(job.cycleAtOnce().errors()).map(Problem::getMessage).isEmpty();
        return job.run();
    }

    /** Runs a cycle that must end with one error, and gives its message. */
    protected String stoppedBy(Code code) throws SQLException {
        List<Problem> errors = job.cycle().errors();
        assertThat(errors).as("%s", errors).map(Problem::code).containsExactly(code);
        return errors.getFirst().getMessage();
    }

    /** Each change in the workspace once, in true order, such as "update 2 Sales>Legal". */
    protected List<String> shipped(String column) {
        Set<String> seen = new HashSet<>();
        return job.records().stream()
                .filter(record -> seen.add(record.text("ChangeId")))
                .map(record -> record.text("Operation") + " " + record.text("RowKey") + " "
                        + record.json("Before").path(column).asText() + ">"
                        + record.json("After").path(column).asText())
                .toList();
    }

    protected List<String> departments() {
        return shipped("Department");
    }

    /** Oldest first. */
    protected List<String> instances() throws SQLException {
        return target
                .query(
                        "SELECT capture_instance FROM cdc.change_tables WHERE capture_instance <> 'dbo_Heartbeat'"
                                + " AND source_object_id <> COALESCE(OBJECT_ID('dbo.ChangeStreaming_Heartbeat'), 0) ORDER BY create_date, start_lsn")
                .stream()
                .map(row -> row.show("capture_instance"))
                .toList();
    }

    protected Lsn checkpoint() {
        return job.wiring().tables().all().getFirst().checkpoint();
    }

    protected Lsn captured() throws SQLException {
        target.awaitCapture();
        return target.maxLsn();
    }

    /** Moves a person and gives the commit's LSN. */
    protected Lsn commit(int person, String department) throws SQLException {
        job.move(person, department);
        target.awaitCapture();
        return target.query("SELECT MAX([__$start_lsn]) AS lsn FROM cdc.["
                        + instances().getFirst() + "_CT]")
                .getFirst()
                .lsn("lsn");
    }

    protected void cleanUp(Lsn mark) throws SQLException {
        for (String instance : instances()) {
            target.cleanUp(instance, mark);
        }
    }

    /** The newest commit's time on the server's clock. */
    protected LocalDateTime serverTime() throws SQLException {
        SqlRow newest = target.query("SELECT MAX(tran_end_time) AS at FROM cdc.lsn_time_mapping")
                .getFirst();
        return (LocalDateTime) newest.get("at");
    }

    protected void writeRaw(List<RawRow> rows) throws SQLException {
        target.writeRaw(instances().getFirst(), serverTime(), rows);
    }

    /** As someone else would, on dbo.Person. */
    protected void enable(String instance, String columns) throws SQLException {
        target.execute(
                "EXEC sys.sp_cdc_enable_table @source_schema = N'dbo', @source_name = N'Person', @role_name = NULL,"
                        + " @capture_instance = N'" + instance + "', @captured_column_list = N'" + columns + "'");
        target.awaitCapture();
    }

    protected void disable(String instance) throws SQLException {
        target.execute("EXEC sys.sp_cdc_disable_table @source_schema = N'dbo', @source_name = N'Person',"
                + " @capture_instance = N'" + instance + "'");
    }

    protected void rename(String from, String to) throws SQLException {
        target.execute(
                target.engine() == Capability.Engine.SANDBOX
                        ? "ALTER TABLE dbo." + from + " RENAME TO " + to
                        : "EXEC sp_rename 'dbo." + from + "', '" + to + "', 'OBJECT'");
    }

    /** As under a security policy on dbo.Person, where the server counts more rows than the login sees. */
    protected void countRowsOfPerson(int rows) throws SQLException {
        target.sandbox().execute("""
                CREATE TABLE sys.security_predicates (target_object_id int);
                DROP VIEW sys.partitions;
                CREATE TABLE sys.partitions (object_id int, index_id int, rows bigint);
                INSERT INTO sys.security_predicates VALUES (OBJECT_ID('dbo.Person'));
                INSERT INTO sys.partitions VALUES (OBJECT_ID('dbo.Person'), 1, %s)""".formatted(rows));
    }

    /** As if the last change that was shipped had been lost by going back to a backup. */
    protected void restore() throws SQLException {
        newRecoveryFork();
        LostCommit.ship(
                job.workspace,
                job.wiring().installation().get().source(),
                captured().previous(),
                target.cdc().facts().now());
    }

    /** What a forced failover leaves behind. The data stays as it is. */
    protected void newRecoveryFork() throws SQLException {
        if (target.engine() == Capability.Engine.BABELFISH) {
            target.query("SELECT sys.shim_new_recovery_fork()");
        } else {
            target.controls().newRecoveryFork();
        }
    }

    /** Lets time pass on the sandbox's server and for the daemon. */
    protected void pass(Duration span) {
        target.sandbox().advance(span);
        job.clock.advance(span);
    }

    /** Puts a tap between the daemon and the database. */
    protected Tap tap() {
        var tap = new Tap(target.dataSource());
        job.connectThrough(tap.dataSource());
        return tap;
    }

    /** Runs a cycle whose sender uploads its changes and goes no further. */
    protected void uploadOnly() throws SQLException {
        Tap tap = tap();
        tap.beforePreparing(sql -> {
            if (sql.contains("INTO dbo.ChangeStreaming_Blocks")) {
                throw new SQLException("The disk is full.");
            }
        });
        job.cycle();
        tap.beforePreparing(_ -> {});
    }

    /** From here on the daemon has the role's rights and no more. */
    protected void setUpAsDba() throws SQLException {
        if (target instanceof ServerTarget server) {
            ServerTarget.Login login = server.newLogin();
            job.sql(SetupScript.of(job.config(), login.name())).connectThrough(login.dataSource());
            if (!Capability.COLUMN_GRANTS.isOn(target.engine())) {
                for (TableConfig table : job.config().tables()) {
                    job.sql("GRANT SELECT ON " + table.name().quoted() + " TO moverwatch");
                }
            }
        } else {
            job.start();
            target.controls().leastPrivilege(true);
        }
    }

    protected void asDba(String sql) throws SQLException {
        if (target instanceof ServerTarget) {
            job.sql(sql);
        } else {
            target.controls().leastPrivilege(false);
            job.sql(sql);
            target.controls().leastPrivilege(true);
        }
    }
}
