package moverwatch.sandbox.db;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import moverwatch.base.Code;
import moverwatch.contract.Errors;
import moverwatch.db.Database;
import moverwatch.schema.Installer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ServedSandboxTest {
    @TempDir
    Path dir;

    @Test
    void aPlainUpdateOverTcpIsCapturedByItself() throws SQLException {
        try (SandboxDatabase database = SandboxDatabase.serve(dir);
                Connection client = connect(database);
                Statement statement = client.createStatement()) {
            assertThat(database.environment().values()).allMatch(value -> value.matches("[\\w:/.-]+"));
            assertThat(database.environment().get("MOVERWATCH_SQL_URL")).startsWith("jdbc:h2:tcp://127.0.0.1:");
            Errors.assertProblem(Code.LOCAL_IO, () -> SandboxDatabase.serve(dir))
                    .hasMessageContaining("another sandbox");
            SandboxSql.run(client, "EXEC sys.sp_cdc_enable_table dbo, Person, @role_name = NULL");

            statement.execute("UPDATE dbo.Person SET Department = 'Legal' WHERE PersonID = 1");

            await().until(() -> new Sql(client).value(Long.class, "SELECT COUNT(*) FROM cdc.dbo_Person_CT") == 2);
            Errors.assertError(50011, () -> statement.execute("{call dbo.ChangeStreaming_Changes('dbo.Nobody')}"));
        }
    }

    @Test
    void reopensWithItsDataAndWhatWasNotYetCaptured() throws SQLException {
        try (SandboxDatabase database = SandboxDatabase.serve(dir);
                Connection client = connect(database)) {
            new Installer(new Database(database.dataSource())).install();
            SandboxSql.run(client, """
                    EXEC dbo.ChangeStreaming_Enable 'dbo.Person', '[Department]'
                    UPDATE Person SET Department = 'A' WHERE PersonID = 1
                    EXEC sys.sp_cdc_stop_job
                    UPDATE Person SET Department = 'B' WHERE PersonID = 1""");
        }
        try (SandboxDatabase database = SandboxDatabase.serve(dir);
                Connection client = connect(database)) {
            assertThat(afterImages(client, "")).containsExactly("A");
            assertThat(afterImages(
                            client, "EXEC sys.sp_cdc_start_job UPDATE Person SET Department = 'C' WHERE PersonID = 1"))
                    .containsExactly("A", "B", "C");
            assertThat(new Installer(new Database(database.dataSource())).missing())
                    .isEmpty();
        }
    }

    @Test
    void concurrentWritersOfOneRowAreCapturedInTheirOrder() throws Exception {
        try (SandboxDatabase database = SandboxDatabase.serve(dir);
                Connection client = connect(database)) {
            SandboxSql.run(client, """
                    CREATE TABLE Tally (Id int PRIMARY KEY, N int) INSERT INTO Tally VALUES (1, 0)
                    EXEC sp_cdc_enable_table dbo, Tally""");
            Callable<Object> writer = () -> {
                try (Connection own = connect(database)) {
                    for (int i = 0; i < 100; i++) {
                        new Sql(own).run("UPDATE dbo.Tally SET N = N + 1");
                    }
                }
                return "done";
            };
            ExecutorService threads = Executors.newFixedThreadPool(3);
            for (Future<Object> each : threads.invokeAll(List.of(writer, writer, writer))) {
                each.get();
            }
            threads.shutdown();
            database.capture();

            assertThat(new Sql(client)
                            .list(
                                    "SELECT N FROM cdc.dbo_Tally_CT WHERE [__$operation] = 4 ORDER BY [__$start_lsn]",
                                    row -> row.getInt(1)))
                    .isEqualTo(IntStream.rangeClosed(1, 300).boxed().toList());
        }
    }

    private static List<String> afterImages(Connection client, String first) throws SQLException {
        List<SandboxSql.Result> results =
                SandboxSql.run(client, first + "; EXEC ChangeStreaming_Changes @table = 'Person'");
        return results.getLast().rows().stream()
                .filter(row -> row.get(2).equals("4"))
                .map(row -> row.get(6))
                .toList();
    }

    private static Connection connect(SandboxDatabase database) throws SQLException {
        Map<String, String> env = database.environment();
        return DriverManager.getConnection(
                env.get("MOVERWATCH_SQL_URL"), env.get("MOVERWATCH_SQL_USER"), env.get("MOVERWATCH_SQL_PASSWORD"));
    }
}
