package moverwatch.schema;

import static moverwatch.contract.Errors.assertProblem;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import moverwatch.base.Code;
import moverwatch.cli.Main;
import moverwatch.cli.Shell;
import moverwatch.contract.OnEveryTarget;
import moverwatch.contract.Target;
import moverwatch.db.Database;
import moverwatch.db.SqlProblem;
import moverwatch.record.RecordColumn;
import moverwatch.sandbox.db.Controls;
import moverwatch.state.LeaseTable;
import moverwatch.testing.CapturedLog;
import moverwatch.testing.Job;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** From what the first release stored to today. Nothing here names a later step. */
class UpgradeContractTest {
    private static final Pattern STATEMENT_OF_BATCH = Pattern.compile("EXEC sp_executesql N''(?!')");

    @TempDir
    Path dir;

    @Test
    void theFirstStepIsWhatVersionOneMade() throws IOException {
        assertThat(SqlFiles.read("migrations/001.sql"))
                .isEqualToNormalizingWhitespace(VersionOne.file("tables.sql").replace("\nGO", ";"));
    }

    @OnEveryTarget
    void everyMoverArrivesOnceWhereverItStood(Target target) throws Exception {
        Job job = VersionOne.storedOn(target).job(dir);

        job.cycle();
        assertThat(job.inbox()).as("still paused").containsExactly(11);
        command(target, 0, "resume", "--reason", "a test");
        settle(job);
        assertThat(job.inbox()).as("13 and 14 still held").containsExactlyInAnyOrder(11, 12, 15, 16, 17, 18, 19);
        command(target, 0, "events", "release", "--all", "--reason", "a test");
        settle(job.move(2, "Legal"));

        assertThat(job.inbox()).containsExactlyInAnyOrder(2, 11, 12, 13, 14, 15, 16, 17, 18, 19);
        assertThat(target.query("SELECT Subject FROM dbo.ChangeStreaming_Events WHERE State = 'shadow'"))
                .extracting(row -> Integer.valueOf(row.show("Subject")))
                .containsExactlyInAnyOrderElementsOf(job.inbox());
        assertThat(job.records().stream().filter(record -> record.text("RowKey").equals("17")))
                .as("what was confirmed is not sent again")
                .hasSize(1);
    }

    @OnEveryTarget
    void aSiteThatHadPurgedNothingIsNotSaidToLackEvents(Target target) throws Exception {
        Job job = VersionOne.storedOn(target).job(dir);
        new Installer(target.database()).install();

        assertThat(job.wiring().chronicle().purgedBefore()).isEmpty();
    }

    @OnEveryTarget
    void aSiteThatHadPurgedItsNewestEventIsSaidToLackEvents(Target target) throws Exception {
        Job job = VersionOne.storedOn(target).job(dir);
        job.sql("DELETE FROM dbo.ChangeStreaming_Events"
                + " WHERE EventId = (SELECT MAX(EventId) FROM dbo.ChangeStreaming_Events)");
        new Installer(target.database()).install();

        assertThat(job.wiring().chronicle().purgedBefore()).isPresent();
    }

    @OnEveryTarget
    void aRuleThatTheSiteHadEditedIsNotReplacedByTheBuiltIn(Target target) throws Exception {
        Job job = VersionOne.storedOn(target).job(dir).configure(Job.PERSON + ", \"interval\": \"1s\"");
        job.sql("UPDATE dbo.ChangeStreaming_Rules SET CheckedQuery = 'another'").cycle();

        assertThat(job.attention()).contains("Rule department-change: blocked CONFIG_INVALID");
    }

    @OnEveryTarget
    @Tag("long")
    void aFailureBetweenAnyTwoStatementsOfTheStepsLeavesAllAsItWas(Target target) throws Exception {
        VersionOne stored = VersionOne.storedOn(target);
        List<Object> before = stored.contents();
        var failures = new AtomicInteger();
        var installer = new Installer(through(target, (sql, run) -> {
            List<MatchResult> statements =
                    STATEMENT_OF_BATCH.matcher(sql).results().toList();
            if (failures.get() >= statements.size()) {
                return run.send(sql);
            }
            int at = statements.get(failures.get()).start();
            return run.send(sql.substring(0, at) + "DELETE FROM dbo.NoSuchTable;\n" + sql.substring(at));
        }));

        while (!succeeds(installer)) {
            assertThat(stored.contents()).as("after failure %s", failures).isEqualTo(before);
            assertThat(failures.incrementAndGet()).isLessThan(1000);
        }

        assertThat(failures.get()).isGreaterThan((int)
                Migration.ALL.stream().filter(each -> each.step() > 1).count());
        installer.requireCurrent();
    }

    @OnEveryTarget
    void aKillAtAnyRoundTripLeavesTheOldOrTheNew(Target target) throws Exception {
        VersionOne stored = VersionOne.storedOn(target);
        List<Object> before = stored.contents();
        var countdown = new AtomicInteger();
        var killed = new Installer(through(target, (sql, run) -> {
            Object result = run.send(sql);
            if (countdown.decrementAndGet() == 0) {
                throw new SQLException("Connection reset", "08S01");
            }
            return result;
        }));
        var next = new Installer(target.database());

        int trips = 0;
        while (next.isOutdated()) {
            assertThat(stored.contents()).isEqualTo(before);
            countdown.set(++trips);
            assertProblem(Code.SQL_UNAVAILABLE, killed::install);
        }

        assertThat(trips).isGreaterThan(5);
        next.requireCurrent();
    }

    @OnEveryTarget
    void twoReplicasUpgradeAtOnceAndOneDoesTheWork(Target target) throws Exception {
        VersionOne.storedOn(target);
        var bothLooked = new CyclicBarrier(2);
        var batches = new AtomicInteger();
        var installer = new Installer(through(target, (sql, run) -> {
            if (sql.contains("sp_getapplock")) {
                bothLooked.await(1, TimeUnit.MINUTES);
            } else if (sql.startsWith("EXEC")) {
                batches.incrementAndGet();
            }
            return run.send(sql);
        }));

        CompletableFuture<Void> other = CompletableFuture.runAsync(installer::install);
        installer.install();
        other.join();

        assertThat(batches).hasValue(1);
        installer.requireCurrent();
    }

    @OnEveryTarget
    void anInstallThatVersionOneLeftHalfDoneIsFinished(Target target) throws Exception {
        String tables = VersionOne.file("tables.sql");
        target.execute(tables.substring(0, tables.indexOf("-- One table's changes")));

        Job job = new Job(target, dir).start().move(2, "Legal").run();

        assertThat(job.inbox()).containsExactly(2);
    }

    @OnEveryTarget
    void whenAllIsCurrentTheCheckTakesTwoRoundTrips(Target target) {
        new Installer(target.database()).install();
        var trips = new AtomicInteger();

        new Installer(through(target, (sql, run) -> {
                    trips.incrementAndGet();
                    return run.send(sql);
                }))
                .install();

        assertThat(trips).hasValue(2);
    }

    @OnEveryTarget
    void aReplicaOfVersionOneLosesTheLeaseForGood(Target target) throws Exception {
        VersionOne.storedOn(target);
        List<String> old = VersionOne.file("lease.sql").lines().toList();
        LocalDateTime now = Database.utc(Instant.now());
        List<ThrowingCallable> claimFenceAndRelease = List.of(
                () -> target.query(old.getFirst(), "old-replica", now.plusHours(1), "old-replica", now),
                () -> target.query(old.get(1), "old-replica", "old-replica"),
                () -> target.query(old.get(2), "a standby"));
        claimFenceAndRelease.forEach(statement -> assertThatCode(statement).doesNotThrowAnyException());

        new Installer(target.database()).install();

        claimFenceAndRelease.forEach(statement -> assertThatThrownBy(statement).isInstanceOf(SQLException.class));
        assertThat(new LeaseTable(target.database()).claim("new", Duration.ofMinutes(1)))
                .isTrue();
    }

    @OnEveryTarget
    void onTheOldSchemaCheckWorksAndOtherCommandsSayHowToUpgrade(Target target) throws Exception {
        VersionOne stored = VersionOne.storedOn(target);
        stored.job(dir);
        List<Object> before = stored.contents();

        assertThat(checks(target)).containsEntry("our objects", "ok").containsEntry("table dbo.Person", "ok");
        try (var log = new CapturedLog()) {
            command(target, 1, "events", "list");
            assertThat(log.text())
                    .contains(
                            "SCHEMA_TOO_OLD",
                            "at version 1",
                            "needs version " + Schema.VERSION,
                            "`moverwatch run`",
                            "run `setup-sql` again");
        }
        assertThat(stored.contents()).isEqualTo(before);
    }

    @OnEveryTarget
    void onTheOldSchemaCheckAsksForNoStartOfATableThatHasStarted(Target target) throws Exception {
        target.execute("EXEC sys.sp_cdc_enable_table @source_schema = N'dbo', @source_name = N'Person',"
                + " @role_name = NULL, @capture_instance = N'theirs'");
        VersionOne.storedOn(target).job(dir);

        assertThat(checks(target)).containsEntry("table dbo.Person", "ok");

        target.execute("DELETE FROM dbo.ChangeStreaming_Shipments; DELETE FROM dbo.ChangeStreaming_Tables");
        assertThat(command(target, 2, "check")).contains("START_AT_NEEDED", "there is no way back");
    }

    @OnEveryTarget
    void withoutTheRightsItAsksForTheScriptAndChangesNothing(Target target) throws Exception {
        Controls controls = target.controls();
        VersionOne stored = VersionOne.storedOn(target);
        List<Object> before = stored.contents();
        controls.leastPrivilege(true);

        assertProblem(Code.SCHEMA_TOO_OLD, new Installer(target.database())::install)
                .hasMessageContainingAll("at version 1", "needs version " + Schema.VERSION, "run `setup-sql` again");
        assertThat(stored.contents()).isEqualTo(before);
    }

    /** The sandbox's workspace keeps these columns and no others, so the other tests run on that table too. */
    @Test
    void theWorkspaceTableOfVersionOneHasEveryColumnOfTodaysRecord() throws IOException {
        Map<String, String> deployed = new HashMap<>();
        for (JsonNode column : new ObjectMapper().readTree(VersionOne.file("columns.json"))) {
            deployed.put(column.get("name").asText(), column.get("type").asText());
        }

        assertThat(RecordColumn.TABLE).isEqualTo("MoverwatchChanges_CL");
        assertThat(RecordColumn.values())
                .allSatisfy(column -> assertThat(deployed).containsEntry(column.columnName(), column.kustoType()));
    }

    /** Long enough for a lost shipment to be sent again. */
    static void settle(Job job) throws SQLException {
        for (int cycle = 0; cycle < 3; cycle++) {
            job.clock.advance(Duration.ofMinutes(20));
            job.cycle();
        }
    }

    private Map<String, String> checks(Target target) throws IOException {
        Map<String, String> checks = new HashMap<>();
        // It fails as a whole, because there are no Azure settings.
        for (JsonNode row : new ObjectMapper().readTree(command(target, 2, "check", "--json"))) {
            checks.put(row.get("check").asText(), row.get("result").asText());
        }
        return checks;
    }

    private String command(Target target, int status, String... arguments) {
        Map<String, String> variables = new HashMap<>(target.environment());
        variables.put("MOVERWATCH_CONFIG", dir.resolve("config.json").toString());
        var out = new ByteArrayOutputStream();
        assertThat(Main.run(new Shell(variables, new PrintStream(out, true, StandardCharsets.UTF_8)), arguments))
                .isEqualTo(status);
        return out.toString(StandardCharsets.UTF_8);
    }

    private static boolean succeeds(Installer installer) {
        try {
            installer.install();
            return true;
        } catch (SqlProblem e) {
            assertThat(e.serverMessage()).containsIgnoringCase("NoSuchTable");
            return false;
        }
    }

    private static Database through(Target target, RoundTrips.Hook hook) {
        return RoundTrips.through(target.dataSource(), hook);
    }
}
