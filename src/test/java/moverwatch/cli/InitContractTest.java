package moverwatch.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import moverwatch.contract.OnEveryTarget;
import moverwatch.contract.SandboxTarget;
import moverwatch.contract.SqlRow;
import moverwatch.contract.Target;
import moverwatch.sandbox.Sandbox;
import moverwatch.sandbox.workspace.Faults;
import moverwatch.testing.CapturedLog;
import moverwatch.testing.Job;
import org.apache.commons.io.IOUtils;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Each invented schema has a view, Raised, which reads its inbox as that schema means it. */
class InitContractTest {
    private static final String INBOX = "dbo.BusinessRequestFlowEventInbox";

    private final Map<String, String> variables = new HashMap<>();
    private Target target;
    private Path dir;
    private Path config;
    private Path statement;

    @BeforeEach
    void open(Target fresh, @TempDir Path temporary) {
        target = fresh;
        dir = temporary;
        config = dir.resolve("site/config.json");
        statement = dir.resolve("site/inbox.sql");
        variables.putAll(target.environment());
        variables.put("MOVERWATCH_CONFIG", config.toString());
    }

    private Terminal.Result attempt(String... arguments) {
        var out = new ByteArrayOutputStream();
        try (var log = new CapturedLog()) {
            int status = Main.run(new Shell(variables, new PrintStream(out, false, UTF_8)), arguments);
            return new Terminal.Result(status, out.toString(UTF_8), log.text());
        }
    }

    private String run(String... arguments) {
        Terminal.Result result = attempt(arguments);
        assertThat(result.status()).as(result.out() + result.log()).isZero();
        return result.out();
    }

    private void replaceInbox(String script) throws SQLException {
        target.execute("DROP TABLE " + INBOX + "\nGO\n" + script);
    }

    private void invent(String schema) throws IOException, SQLException {
        replaceInbox(IOUtils.resourceToString("/invented-inboxes/" + schema + ".sql", UTF_8));
    }

    private void assertPersonTwoIsRaised() throws SQLException {
        List<SqlRow> rows = target.query("SELECT * FROM dbo.Raised");
        assertThat(rows)
                .map(row -> row.show("Person") + " " + row.show("EventType") + " " + row.show("Initiator"))
                .containsExactly("2 Person Mover EmpowerIDSystem");
        assertThat(rows.getFirst().show("Payload")).contains("\"NewDepartment\":\"Legal\"");
    }

    /** The daemon on the files that init wrote. */
    private Job daemon() throws IOException {
        return new Job(target, dir.resolve("daemon"))
                .write("config.json", Files.readString(config))
                .write("inbox.sql", Files.readString(statement));
    }

    private void assertNoEditIsNeeded(String schema) throws IOException, SQLException {
        invent(schema);
        assertThat(run("init")).doesNotContain("TODO");
        daemon().start().move(2, "Legal").run();
        assertPersonTwoIsRaised();
    }

    @OnEveryTarget
    void guidKeys() throws IOException, SQLException {
        assertNoEditIsNeeded("guid-keys");
    }

    @OnEveryTarget
    void aStatusColumnGetsTheFirstStatusAndNotThatOfAProcessedRow() throws IOException, SQLException {
        assertNoEditIsNeeded("status-column");
    }

    @OnEveryTarget
    void namesInPlaceOfIds() throws IOException, SQLException {
        assertNoEditIsNeeded("names");

        assertThat(run("init", "--config", dir.resolve("again/config.json").toString()))
                .as("our own row is not the sample's")
                .doesNotContain("It learnt from");
    }

    @OnEveryTarget
    void itLearnsFromTheSamplesRows() throws IOException, SQLException {
        assertNoEditIsNeeded("only-rows-tell");
    }

    @OnEveryTarget
    void aNewUserGetsToAFirstMoverWithInitOneEditCheckAndRun() throws IOException, SQLException {
        invent("resource-key");

        assertThat(run("init")).contains("replace :TODO for QueueNumber.");

        assertThat(target.query("SELECT name FROM sys.tables WHERE name LIKE 'ChangeStreaming%'"))
                .isEmpty();
        try (Sandbox azure = Sandbox.start(dir.resolve("sandbox"), Faults.none());
                ScheduledExecutorService captureJob = Executors.newSingleThreadScheduledExecutor()) {
            if (target instanceof SandboxTarget sandbox) {
                var _ = captureJob.scheduleWithFixedDelay(sandbox::awaitCapture, 0, 20, TimeUnit.MILLISECONDS);
            }
            azure.environment().forEach(variables::putIfAbsent);
            assertThat(attempt("run", "--once").log()).contains("inbox.sql, line", "replace :TODO", "QueueNumber");
            Files.writeString(statement, Files.readString(statement).replace(":TODO", "7"));
            assertThat(run("check")).contains("All is ready.");
            run("run", "--once");
            target.query("UPDATE dbo.Person SET Department = N'Legal' WHERE PersonID = 2");
            target.awaitCapture();
            run("run", "--once");
        }
        assertPersonTwoIsRaised();
    }

    @OnEveryTarget
    void aStatusThatOnlyProcessedRowsShowAndAnUnknownEventTypeAreLeftOpen() throws IOException, SQLException {
        replaceInbox("""
                CREATE TABLE dbo.Queue (
                    EventTypeID int NOT NULL, PersonID int NOT NULL, Status int NOT NULL, EventJsonData nvarchar(max))
                GO
                INSERT INTO dbo.Queue VALUES (1, 3, 2, N'{"TimeGenerated":""}')""");
        assertThat(attempt("init").log()).contains("TABLE_UNKNOWN", "--inbox");

        assertThat(run("init", "--inbox", "queue", "--event-type", "Transfer"))
                .contains("replace :TODO for EventTypeID, Status.", "'Transfer'", "now have: 2.");
    }

    @OnEveryTarget
    void itOverwritesNoFileAndThenWritesNeither() throws IOException {
        for (Path file : List.of(config, statement)) {
            Files.createDirectories(file.getParent());
            Files.writeString(file, "mine");

            Terminal.Result refused = attempt("init");

            assertThat(refused.status()).isEqualTo(2);
            assertThat(refused.log()).contains("--config " + config.resolveSibling("new/config.json"));
            assertThat(file).hasContent("mine");
            assertThat(file.getParent().toFile().list()).hasSize(1);
            Files.delete(file);
        }
    }

    @OnEveryTarget
    void aPersonWhoIsGoneIsNotBlamedOnTheEventType() throws IOException, SQLException {
        invent("guid-keys");
        run("init");
        Job job = daemon().start().move(2, "Legal").sql("DELETE FROM dbo.Person WHERE PersonID = 2");

        assertThat(job.cycle().errors().getFirst().getMessage())
                .contains("The look-up of the person in dbo.Person by PersonID found nothing.")
                .doesNotContain("event type", "initiator");
    }
}
