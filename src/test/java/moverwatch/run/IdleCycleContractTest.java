package moverwatch.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;
import static org.assertj.core.api.Assertions.within;

import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import moverwatch.base.Code;
import moverwatch.base.Problem;
import moverwatch.change.Lsn;
import moverwatch.contract.OnEveryTarget;
import moverwatch.contract.Target;
import moverwatch.db.Connector;
import moverwatch.db.Interceptor;
import moverwatch.sandbox.db.Controls;
import moverwatch.state.Decision;
import moverwatch.state.TrackedTable;
import moverwatch.testing.CapturedLog;
import moverwatch.testing.Job;
import moverwatch.testing.Tap;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;

/** One daemon that outlives its cycles, with every statement and commit counted. */
class IdleCycleContractTest {
    /** The pool's test of a connection and the reading of the database's clock come on top. */
    private static final int MOST_ROUND_TRIPS = 3;

    private static final String OTHER = "{\"name\": \"dbo.Other%d\", \"columns\": [\"Name\"]}";

    private final List<String> sent = new ArrayList<>();
    private Tap.OnStatement beforeEach = _ -> {};
    private Target target;
    private Job job;
    private Daemon daemon;
    private DaemonClock clock;
    private Consumer<Duration> whileAsleep = _ -> {};
    private int commits;

    @BeforeEach
    void start(Target given, @TempDir Path dir) throws Exception {
        target = given;
        job = new Job(target, dir);
        job.sql("CREATE TABLE dbo.Elsewhere (Id int NOT NULL PRIMARY KEY)");
        job.sql("EXEC sys.sp_cdc_enable_table @source_schema = N'dbo', @source_name = N'Elsewhere', @role_name = NULL");
        Interceptor counting = (method, sql, invocation) -> {
            if (method.matches("execute.*|commit|setAutoCommit")) {
                sent.add(sql);
                beforeEach.see(sql);
            }
            return invocation.proceed();
        };
        job.connectThrough(
                new Connector(() -> counting.around(target.dataSource().getConnection())));
        clock = new DaemonClock(job.clock.sleeping(duration -> {
            job.clock.advance(duration);
            whileAsleep.accept(duration);
        }));
        Wiring wiring = job.wiring(clock);
        daemon = wiring.daemon(job::config, new Lease(wiring.lease(), "test", clock), clock);
    }

    @OnEveryTarget
    void anIdleCycleTakesThreeRoundTripsAndMovesEveryTableAndRuleOn() throws Exception {
        List<String> tables = new ArrayList<>(List.of("{\"name\": \"dbo.Person\", \"columns\": [\"Department\"]}"));
        for (int i = 1; i <= 3; i++) {
            job.sql("CREATE TABLE dbo.Other" + i + " (Id int NOT NULL PRIMARY KEY, Name nvarchar(50))");
            tables.add(OTHER.formatted(i));
        }
        job.configure("\"tables\": " + tables);
        settle();
        long calls = job.azure.uploads() + job.azure.queries();

        commitElsewhere();
        job.clock.advance(Duration.ofSeconds(1));
        assertThat(cycle().isComplete()).isTrue();
        assertThat(sent).hasSize(MOST_ROUND_TRIPS);
        Lsn max = target.maxLsn();
        assertThat(job.wiring().tables().all()).hasSize(4).allSatisfy(table -> {
            assertThat(table.checkpoint()).isEqualTo(max);
            assertThat(table.checkpointTime())
                    .isEqualTo(target.cdc().commitTime(max).orElseThrow());
        });
        assertThat(job.wiring().progress().positions().lowest()).isEqualTo(max);
        assertThat(job.wiring().installation().get().lastCycleAt())
                .isCloseTo(job.clock.now(), within(1, ChronoUnit.MILLIS));
        assertThat(job.azure.uploads() + job.azure.queries()).isEqualTo(calls);

        job.move(2, "Legal");
        cycle();
        assertThat(job.inbox()).containsExactly(2);
    }

    @OnEveryTarget
    void whateverAStageGoesByEndsTheLull() throws Throwable {
        Controls server = target.controls();
        var decision = new Decision("tester", "a test", job.clock.now());
        Map<String, Executable> changes = new LinkedHashMap<>();
        changes.put("a new column", () -> job.sql("ALTER TABLE dbo.Person ADD Other int"));
        changes.put("a failover", server::newRecoveryFork);
        changes.put("cleanup", () -> server.cleanUp(target.maxLsn()));
        changes.put("another time zone", () -> server.serverZone("Tokyo Standard Time", true));
        changes.put("the time zone as it was", () -> server.serverZone("UTC", true));
        changes.put("fewer rights", () -> server.leastPrivilege(true));
        changes.put("the rights as they were", () -> server.leastPrivilege(false));
        changes.put("a config edit", () -> job.configure(Job.PERSON + ", \"interval\": \"4m\""));
        changes.put("an emptied account", () -> job.sql("DELETE FROM dbo.ChangeStreaming_Results"));
        changes.put("a rule set back", () -> job.sql("UPDATE dbo.ChangeStreaming_Progress SET ProgressLsn = StartLsn"));
        changes.put("a lost baseline", () -> job.sql("DELETE FROM dbo.ChangeStreaming_Baselines"));
        changes.put("a pause", () -> job.wiring().installation().setPaused(true, decision));
        changes.put("an hour", () -> pass(Duration.ofHours(1)));
        settle();
        for (var change : changes.entrySet()) {
            change.getValue().execute();
            commitElsewhere();
            cycle();
            assertThat(sent).as(change.getKey()).hasSizeGreaterThan(20);
            settle();
        }
    }

    @OnEveryTarget
    void aFaultIsReportedByTheNextCycle() throws Exception {
        Controls server = target.controls();
        settle();
        server.stopJob();
        pass(Duration.ofMinutes(8));
        for (int cycles = 0; cycles < 3; cycles++) {
            assertThat(cycle().codes()).containsExactly(Code.CAPTURE_STOPPED);
        }
        server.startJob();
        target.awaitCapture();
        assertThat(cycle().codes()).as("the warning ends with its cause").isEmpty();

        settle();
        server.stopJob();
        pass(Duration.ofMinutes(16));
        assertThat(cycle().codes()).contains(Code.CAPTURE_STOPPED);

        server.startJob();
        settle();
        job.write("config.json", "{");
        assertThat(cycle().codes()).contains(Code.CONFIG_INVALID);

        job.configure(Job.PERSON);
        settle();
        job.sql("INSERT INTO dbo.ChangeStreaming_Schema VALUES (999)");
        assertThat(cycle().codes()).contains(Code.SCHEMA_TOO_NEW);

        job.sql("DELETE FROM dbo.ChangeStreaming_Schema WHERE SchemaVersion = 999");
        settle();
        job.sql("EXEC sys.sp_cdc_disable_db");
        assertThat(cycle().codes()).contains(Code.CDC_OFF);
    }

    @OnEveryTarget
    void aScheduledEventAndTheRoutineComparisonKeepTheirTimes() throws Exception {
        target.controls();
        job.configure(Job.PERSON
                + ", \"reconcileEvery\": \"1h\", \"rules\": [{\"name\": \"department-change\", \"settle\": \"30m\"}]");
        settle();
        job.move(2, "Legal");
        settle();
        pass(Duration.ofMinutes(29));
        commitElsewhere();
        cycle();
        assertThat(sent).hasSizeLessThan(10);

        pass(Duration.ofMinutes(2));
        commitElsewhere();
        cycle();
        assertThat(job.inbox()).containsExactly(2);

        settle();
        pass(Duration.ofMinutes(30));
        commitElsewhere();
        cycle();
        assertThat(target.query("SELECT Cause FROM dbo.ChangeStreaming_Reconciliations"))
                .hasSize(2);
    }

    @OnEveryTarget
    void anEventIsPurgedOnTime() throws Exception {
        Controls server = target.controls();
        job.configure(Job.PERSON + ", \"keepEvents\": \"1d\"");
        settle();
        job.move(2, "Legal");
        settle();
        pass(Duration.ofDays(1).minusMinutes(1));
        commitElsewhere();
        settle();
        server.cleanUp(target.maxLsn());
        settle();
        assertThat(target.query("SELECT EventId FROM dbo.ChangeStreaming_Events"))
                .hasSize(1);

        pass(Duration.ofMinutes(2));
        cycle();
        assertThat(target.query("SELECT EventId FROM dbo.ChangeStreaming_Events"))
                .isEmpty();
    }

    @OnEveryTarget
    void aTableThatSomeoneElseHasJustChangedIsNotMovedOn() throws Exception {
        settle();
        Lsn reached = job.wiring().progress().positions().lowest();
        commitElsewhere();
        beforeEach = sql -> {
            if (sql.startsWith("UPDATE dbo.ChangeStreaming_Tables SET CheckpointLsn")) {
                job.sql("UPDATE dbo.ChangeStreaming_Tables SET Revision = Revision + 1");
            } else if (sql.contains("is_cdc_enabled") && sent.size() > 1) {
                throw new SQLException("The test ends the whole cycle here.");
            }
        };
        cycle();
        assertThat(job.wiring().tables().all()).map(TrackedTable::checkpoint).containsExactly(reached);
        assertThat(job.wiring().progress().positions().lowest()).isEqualTo(reached);
    }

    @OnEveryTarget
    void inAPauseNoEventIsReadAndAResumeIsNoticedWithinFiveSeconds() throws Exception {
        job.configure(Job.PERSON + ", \"interval\": \"1m\"");
        settle();
        var decision = new Decision("tester", "a test", job.clock.now());
        job.wiring().installation().setPaused(true, decision);
        job.move(2, "Legal");
        settle();
        sent.clear();
        List<String> inThePause = new ArrayList<>();
        Instant resumed = job.clock.now().plusSeconds(70);
        whileAsleep = _ -> {
            if (job.clock.now().equals(resumed.plusSeconds(1))) {
                inThePause.addAll(sent);
                job.wiring().installation().setPaused(false, decision);
            } else if (job.clock.now().isAfter(resumed.plusSeconds(5))) {
                clock.stop();
            }
        };
        try (var log = new CapturedLog()) {
            daemon.run();
            assertThat(log.text()).containsOnlyOnce("Raised 1 event between cycles.");
        }

        assertThat(job.inbox()).containsExactly(2);
        assertThat(inThePause).hasSizeLessThan(25);
        assertThat(inThePause.stream()
                        .flatMap(sql -> Pattern.compile(
                                        "SELECT ((?!SELECT).)* FROM dbo.ChangeStreaming_Events", Pattern.DOTALL)
                                .matcher(sql)
                                .results())
                        .map(MatchResult::group))
                .containsOnly(
                        "SELECT MAX(EventId) FROM dbo.ChangeStreaming_Events",
                        "SELECT MAX(StateSince) FROM dbo.ChangeStreaming_Events");
    }

    private CycleReport cycle() throws SQLException {
        target.awaitCapture();
        sent.clear();
        return daemon.runOnce();
    }

    /** Runs cycles until one is idle. */
    private void settle() throws SQLException {
        for (int cycles = 0; cycles < 6; cycles++) {
            assertThat(cycle().errors()).map(Problem::getMessage).isEmpty();
            if (sent.size() < 10) {
                return;
            }
        }
        fail("No cycle was idle.");
    }

    private void commitElsewhere() throws SQLException {
        job.sql("INSERT INTO dbo.Elsewhere (Id) VALUES (" + ++commits + ")");
    }

    private void pass(Duration time) {
        job.clock.advance(time);
        target.sandbox().advance(time);
    }
}
