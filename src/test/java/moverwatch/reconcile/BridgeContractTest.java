package moverwatch.reconcile;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import moverwatch.base.Code;
import moverwatch.base.Stopped;
import moverwatch.change.Lsn;
import moverwatch.config.TableName;
import moverwatch.contract.Capability;
import moverwatch.contract.OnEveryTarget;
import moverwatch.operate.Overruling;
import moverwatch.operate.Reconciling;
import moverwatch.schema.SetupScript;
import moverwatch.state.Decision;
import moverwatch.state.EventState;
import moverwatch.state.Reconciliation;
import moverwatch.testing.CapturedLog;
import moverwatch.testing.Job;
import moverwatch.testing.OnSite;
import moverwatch.testing.Tap;
import org.junit.jupiter.api.Tag;

/** No gap loses a mover, on default settings. */
class BridgeContractTest extends OnSite {
    private static final Pattern BRIDGING_WRITE = Pattern.compile(
            "(INSERT INTO|UPDATE|DELETE FROM) dbo.ChangeStreaming_(Blocks|Baselines|Journal|Reconciliations|Shipments)");
    private static final String ANY_CHANGE = Job.PERSON + ", \"rules\": [{\"name\": \"any\", \"query\": \"any.kql\"}]";

    @OnEveryTarget
    void twelveOfEightHundredWhoMoveWhileCaptureIsOffArriveOnceEach() throws Exception {
        job.sql(IntStream.range(1000, 1793)
                        .mapToObj(id -> "(" + id + ", N'Sales')")
                        .collect(joining(", ", "INSERT INTO dbo.Person (PersonID, Department) VALUES ", "")))
                .start();
        disable(instances().getFirst());
        job.sql("UPDATE dbo.Person SET Department = N'Legal' WHERE PersonID BETWEEN 1000 AND 1011");

        try (var log = new CapturedLog()) {
            settle();
            assertThat(log.text())
                    .containsPattern("Bridged the gap in dbo.Person from 20\\S+ to 20\\S+: 12 rows differed");
        }
        assertThat(job.run().inbox())
                .containsExactlyInAnyOrderElementsOf(
                        IntStream.range(1000, 1012).boxed().toList());
        assertThat(job.records())
                .hasSize(12)
                .allMatch(record -> record.text("ChangeId").endsWith("-gap"));
        assertThat(target.query("SELECT EventJsonData FROM dbo.BusinessRequestFlowEventInbox"))
                .allMatch(row -> row.show("EventJsonData").contains("\"Recovered\":true"));
        assertThat(job.acceptGap(0)).isEmpty();
    }

    @OnEveryTarget
    void whoMovesWhileTheDatabaseHasNoCdcArrivesWhenItIsBack() throws Exception {
        job.start().move(1, "Legal").run().sql("EXEC sys.sp_cdc_disable_db").move(2, "Legal");
        assertThat(job.cycleAtOnce().codes()).contains(Code.CDC_OFF);
        job.sql("EXEC sys.sp_cdc_enable_db");

        assertThat(settle().move(3, "Sales").run().inbox()).containsExactly(1, 2, 3);
    }

    @OnEveryTarget
    void afterCleanupTheNetMoveComesFirstAndThenEachLaterOne() throws Exception {
        job.start().move(1, "Legal").move(1, "Finance").move(2, "Legal");
        cleanUp(commit(1, "Support"));
        job.move(1, "Sales");

        assertThat(settle().inbox()).containsExactlyInAnyOrder(1, 2, 1, 1);
        assertThat(departments().stream().filter(change -> change.startsWith("update 1")))
                .containsExactly("update 1 Sales>Finance", "update 1 Finance>Support", "update 1 Support>Sales");
    }

    @OnEveryTarget
    void cleanupInTheMiddleOfAReadIsBridged() throws Exception {
        job.start().move(1, "Legal");
        Lsn mark = commit(2, "Legal");
        tap().once(0, row -> cleanUp(mark));

        try (var log = new CapturedLog()) {
            assertThat(job.run().inbox()).containsExactly(1, 2);
            assertThat(log.text()).contains("BRIDGE_PENDING").doesNotContain("STATE_CONFLICT", "ERROR");
        }
    }

    @OnEveryTarget
    void aRoundTripAChangeOfCaseAJoinerAndALeaverAreNoMovers() throws Exception {
        job.start();
        disable(instances().getFirst());
        job.move(1, "Legal").move(1, "Sales").move(2, "SALES");
        job.sql(
                "INSERT INTO dbo.Person (PersonID, Department) VALUES (7, N'Legal'); DELETE FROM dbo.Person WHERE PersonID = 3");

        assertThat(settle().inbox()).isEmpty();
        assertThat(departments())
                .containsExactlyInAnyOrder("update 2 Sales>SALES", "insert 7 >Legal", "delete 3 Legal>");
    }

    @OnEveryTarget
    void aRuleThatWantsThemGetsTheInsertsAndDeletesOfAGap() throws Exception {
        job.write("any.kql", "Changes | where Operation != \"update\" | project ChangeId, Subject = RowKey")
                .configure(ANY_CHANGE)
                .start();
        disable(instances().getFirst());
        job.sql("INSERT INTO dbo.Person (PersonID) VALUES (7); DELETE FROM dbo.Person WHERE PersonID = 3");

        assertThat(settle().inbox()).containsExactlyInAnyOrder(3, 7);
    }

    @OnEveryTarget
    void theBrakeHoldsABulkChangeThatAGapHid() throws Exception {
        job.configure(Job.PERSON + ", \"brake\": {\"maxEventsPerHour\": 3}").start();
        disable(instances().getFirst());
        job.sql("UPDATE dbo.Person SET Department = N'Nowhere'");

        assertThat(settle().inbox()).isEmpty();
        assertThat(job.wiring().reports().counts()).containsOnly(Map.entry(EventState.HELD, 5L));
    }

    @OnEveryTarget
    void peopleWhoMoveDuringTheComparisonAreNeitherLostNorDoubled() throws Exception {
        job.start();
        disable(instances().getFirst());
        job.move(1, "Legal").move(2, "Legal");
        aroundTheTablesRead(
                () -> job.move(1, "Finance").move(3, "Sales"),
                () -> job.move(2, "Finance").move(4, "Sales"));

        assertThat(settle().run().inbox()).containsExactlyInAnyOrder(1, 2, 1, 3, 2, 4);
        assertThat(departments().subList(0, 2))
                .containsExactlyInAnyOrder("update 1 Sales>Legal", "update 2 Sales>Legal");
    }

    @OnEveryTarget
    void peopleWhoMoveDuringTheFirstBaselineAreNotFoundAgainAfterAGap() throws Exception {
        aroundTheTablesRead(() -> job.move(1, "Finance"), () -> job.move(2, "Finance"));
        assertThat(job.start().run().inbox()).containsExactly(1, 2);
        disable(instances().getFirst());

        assertThat(job.move(3, "Sales").inbox()).hasSize(2);
        assertThat(settle().inbox()).containsExactly(1, 2, 3);
    }

    @OnEveryTarget
    void aShipmentThatBothTheWorkspaceAndCdcHaveLostIsSentAgain() throws Exception {
        job.start().move(1, "Legal").move(1, "Sales").move(2, "Legal").faults.swallowAll(true);
        job.cycle();
        job.faults.swallowAll(false);
        cleanUp(commit(3, "Sales"));
        job.clock.advance(Duration.ofMinutes(20));

        assertThat(settle().inbox()).containsExactly(1, 1, 2, 3);
    }

    @OnEveryTarget
    void aRestoreThatKeptCdcGoesOnWithAnAlarm() throws Exception {
        job.start().move(1, "Legal").run().move(2, "Legal");
        restore();

        try (var log = new CapturedLog()) {
            assertThat(settle().inbox()).containsExactly(1, 2);
            assertThat(log.text()).containsPattern("ERROR.*DATABASE_RESTORED.*The table goes on");
        }
    }

    @OnEveryTarget
    void whatARestoredDatabaseWithoutCdcHoldsBeyondItsBaselineIsRecovered() throws Exception {
        job.start().move(1, "Legal").run().move(2, "Legal").sql("EXEC sys.sp_cdc_disable_db");
        newRecoveryFork();
        job.sql("EXEC sys.sp_cdc_enable_db");

        assertThat(settle().move(3, "Sales").run().inbox()).containsExactly(1, 2, 3);
    }

    @OnEveryTarget
    @Tag("long")
    void aKillAtAnyWriteOfABridgeGivesTheSameEventsOnce() throws Exception {
        job.start();
        Tap tap = tap();
        List<Integer> moved = new ArrayList<>();
        var killed = new AtomicBoolean(true);
        for (int write = 1; killed.getAndSet(false); write++) {
            disable(instances().getFirst());
            job.move(1, "Unit " + write);
            moved.add(1);
            var left = new AtomicInteger(write);
            tap.beforePreparing(sql -> {
                if (BRIDGING_WRITE.matcher(sql).find() && left.decrementAndGet() == 0) {
                    killed.set(true);
                    throw new Stopped();
                }
            });
            assertThat(catchThrowable(this::settle)).matches(failure -> failure == null || failure instanceof Stopped);
            tap.beforePreparing(sql -> {});

            assertThat(settle().inbox()).as("killed at write %s", write).isEqualTo(moved);
        }
        assertThat(moved).hasSizeGreaterThan(5);
    }

    @OnEveryTarget
    void aSecondReplicaThatBridgesMeanwhileDoublesNothing() throws Exception {
        job.start();
        disable(instances().getFirst());
        job.move(1, "Legal");
        aroundTheTablesRead(
                () -> {},
                () -> new Reconciling(job.wiring(), job.config())
                        .run(job.config().tables()));

        assertThat(settle().inbox()).containsExactly(1);
        assertThat(job.records()).hasSize(1);
    }

    @OnEveryTarget
    void aKeyThatOnlyChangedItsCaseIsTheSameRow() throws Exception {
        target.assume(Capability.T_SQL);
        job.sql(
                "CREATE TABLE dbo.Staff (Login nvarchar(20) PRIMARY KEY, Department nvarchar(50)); INSERT INTO dbo.Staff VALUES (N'ab', N'Sales')");
        track("dbo.Staff", "Department").start();
        target.execute(
                SetupScript.disable(new TableName("dbo", "Staff"), instances().getFirst()));
        job.sql("UPDATE dbo.Staff SET Login = N'AB', Department = N'Legal'");
        job.cycle();
        job.cycle();

        assertThat(departments()).containsExactly("update AB Sales>Legal");
    }

    @OnEveryTarget
    void aTableOfSeveralChunksWithACompositeKeyIsReadWhole() throws Exception {
        job.sql(
                        "CREATE TABLE dbo.Digit (D int PRIMARY KEY); CREATE TABLE dbo.Seat (Room nvarchar(20), Place int, Desk int, PRIMARY KEY (Room, Place))")
                .sql(IntStream.range(0, 105)
                        .mapToObj(d -> "(" + d + ")")
                        .collect(joining(", ", "INSERT INTO dbo.Digit VALUES ", "")))
                .sql(
                        "INSERT INTO dbo.Seat SELECT CONCAT(CASE WHEN a.D % 2 = 0 THEN N'a' ELSE N'B' END, a.D), b.D, 0 FROM dbo.Digit a, dbo.Digit b");
        job.write("any.kql", "Changes | project ChangeId, Subject = tostring(After.Place)")
                .configure(ANY_CHANGE.replace(Job.PERSON, tables(table("dbo.Seat", "Desk"))))
                .start();

        assertThat(job.wiring().baselines().latest())
                .map(Reconciliation::tableRows)
                .containsExactly(105L * 105);
    }

    @OnEveryTarget
    void aMaskedColumnDoesNotLookLikeAMove() throws Exception {
        job.start();
        target.controls().mask(instances().getFirst(), "Department");
        target.controls().leastPrivilege(true);

        assertThat(new Reconciling(job.wiring(), job.config())
                        .run(job.config().tables())
                        .errors())
                .singleElement()
                .satisfies(problem -> assertThat(problem).hasMessageContaining("GRANT UNMASK"));
    }

    @OnEveryTarget
    void rowsThatAPolicyHidesDoNotLookLikeDeletes() throws Exception {
        job.start().sql("DELETE FROM dbo.Person WHERE PersonID = 3");
        countRowsOfPerson(7);
        cleanUp(commit(1, "Legal"));

        assertThat(stoppedBy(Code.GAP)).contains("sees 6 rows", "row-level security", "accept-gap");
        assertThat(job.records()).isEmpty();
    }

    @OnEveryTarget
    void aSecondGapDuringABridgeIsBridgedToo() throws Exception {
        job.start().move(1, "Legal");
        cleanUp(commit(2, "Legal"));
        Lsn mark = commit(3, "Sales");
        tap().once(0, row -> cleanUp(mark));

        assertThat(settle().inbox()).containsExactlyInAnyOrder(1, 2, 3);
    }

    @OnEveryTarget
    void aCaptureJobThatIsFarBehindInvitesNobodyToAcceptTheGap() throws Exception {
        job.start().move(1, "Legal");
        cleanUp(commit(2, "Legal"));
        target.controls().stopJob();

        assertThat(stoppedBy(Code.CAPTURE_STOPPED)).doesNotContain("accept-gap");
        assertThat(new Overruling(job.wiring())
                        .acceptGap(
                                job.config(),
                                job.config().tables().getFirst(),
                                new Decision("tester", "", Instant.EPOCH)))
                .isEmpty();
        target.controls().startJob();
        assertThat(settle().inbox()).containsExactly(1, 2);
    }

    @OnEveryTarget
    void aReplayLeavesOutWhatWasBridged() throws Exception {
        track("dbo.Person", "Department", "Active").start();
        String ours = instances().getFirst();
        enable("theirs", "PersonID,Department");
        job.run();
        disable(ours);
        job.move(1, "Legal");
        settle().run().replay(true);

        assertThat(job.inbox()).containsExactly(1);
    }

    @OnEveryTarget
    void aLockTimeOutCostsOnlyItsChunk() throws Exception {
        job.start();
        disable(instances().getFirst());
        job.move(1, "Legal");
        var reads = new AtomicInteger();
        tap().beforePreparing(sql -> {
            if (sql.contains("FROM [dbo].[Person] t") && reads.incrementAndGet() == 1) {
                throw new SQLException("Lock request time out period exceeded.", "S0001", 1222);
            }
        });

        try (var log = new CapturedLog()) {
            assertThat(settle().inbox()).containsExactly(1);
            assertThat(log.text()).doesNotContain("SQL_UNAVAILABLE");
        }
    }

    @OnEveryTarget
    void aTextColumnThatChangesDuringTheComparisonInventsNoChange() throws Exception {
        job.sql("ALTER TABLE dbo.Person ADD Note ntext").sql("UPDATE dbo.Person SET Note = N'old'");
        job.configure(tables(largeTable("dbo.Person", "Department", "Note"))).start();
        disable(instances().getFirst());
        job.sql("UPDATE dbo.Person SET Note = N'in the gap' WHERE PersonID = 1");
        aroundTheTablesRead(() -> job.sql("UPDATE dbo.Person SET Note = N'later' WHERE PersonID = 2"), () -> {});
        settle().run();

        assertThat(shipped("Note")).hasSize(2).first().isEqualTo("update 1 old>in the gap");
    }

    /** Does one thing just before the daemon next reads dbo.Person, and another before its heartbeat after that. */
    private void aroundTheTablesRead(Tap.Action before, Tap.Action after) {
        var step = new AtomicInteger();
        tap().beforePreparing(sql -> {
            if (sql.contains("FROM [dbo].[Person] t") && step.compareAndSet(0, 1)) {
                before.run();
            } else if (sql.contains("UPDATE dbo.ChangeStreaming_Heartbeat") && step.compareAndSet(1, 2)) {
                after.run();
            }
        });
    }
}
