package moverwatch.capture;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import moverwatch.base.Clock;
import moverwatch.base.Code;
import moverwatch.change.Lsn;
import moverwatch.config.Config;
import moverwatch.contract.Capability;
import moverwatch.contract.OnEveryTarget;
import moverwatch.run.Wiring;
import moverwatch.schema.SetupScript;
import moverwatch.state.TrackedTable;
import moverwatch.testing.Job;
import moverwatch.testing.OnSite;
import org.junit.jupiter.api.BeforeEach;

/** No silent gap, and no false one, for a table that has no baseline to bridge it. */
class GapTest extends OnSite {
    @BeforeEach
    void withoutBaseline() throws IOException {
        job.configure(Job.PERSON_WITHOUT_BASELINE);
    }
    // https://github.com/panchenkoai/rivet/pull/50
    @OnEveryTarget
    void anExpiredCheckpointStopsTheTableUntilTheGapIsAccepted() throws Exception {
        job.start().move(1, "Legal");
        Lsn stoodAt = checkpoint();
        Lsn mark = commit(2, "Legal");
        cleanUp(mark);

        String message = stoppedBy(Code.GAP);
        assertThat(message).contains("dbo.Person", stoodAt + " (20", mark + " (20", "cleanup", "accept-gap dbo.Person");
        assertThat(stoppedBy(Code.GAP)).isEqualTo(message);
        assertThat(job.records()).isEmpty();

        assertThat(job.acceptGap(0)).singleElement().asString().contains(stoodAt.toString(), mark.toString());
        assertThat(job.run().inbox()).containsExactly(2);
        assertThat(job.acceptGap(0)).isEmpty();
        assertThat(job.wiring().decisions().latest(5)).singleElement().satisfies(entry -> {
            assertThat(entry.command()).isEqualTo("accept-gap");
            assertThat(entry.detail()).contains(mark.toString());
            assertThat(entry.decision().by()).isEqualTo("tester");
        });
    }

    @OnEveryTarget
    void cleanupBetweenTheCheckAndTheReadIsAGap() throws Exception {
        job.start().move(1, "Legal");
        Lsn stoodAt = checkpoint();
        Lsn mark = commit(2, "Legal");
        tap().once(0, row -> cleanUp(mark));

        assertThat(stoppedBy(Code.GAP)).contains("dbo.Person", stoodAt.toString(), mark.toString(), "accept-gap");
        job.acceptGap(0);
        assertThat(job.run().inbox()).containsExactly(2);
    }

    @OnEveryTarget
    void cleanupAfterTheVeryFirstRunIsAGap() throws Exception {
        if (target.engine() == Capability.Engine.SANDBOX) {
            // The capture job runs while the daemon waits for the first low-water mark.
            Clock scanning = new Clock() {
                @Override
                public Instant now() {
                    return job.clock.now();
                }

                @Override
                public void sleep(Duration duration) {
                    target.sandbox().awaitCapture();
                }
            };
            Wiring wiring = job.wiring(scanning);
            wiring.prepare();
            Config config = job.config();
            wiring.capturer(config, wiring.cdc(config)).captureAll(config.tables(), () -> {});
        } else {
            job.start();
        }
        job.move(1, "Legal");
        cleanUp(commit(2, "Legal"));
        stoppedBy(Code.GAP);
    }

    @OnEveryTarget
    void cleanupPastATableThatWasLeftWaitingIsAGap() throws Exception {
        target.controls().stopJob();
        job.run();
        target.controls().startJob();
        commit(1, "Legal");
        pass(Duration.ofDays(4));
        commit(2, "Legal");
        target.controls().cleanUp();

        stoppedBy(Code.GAP);
        job.acceptGap(0);
        assertThat(job.run().inbox()).containsExactly(2);
    }

    // https://github.com/airbytehq/airbyte/issues/21497
    @OnEveryTarget
    void anInstanceThatTheDaemonEnablesAgainIsAGap() throws Exception {
        job.start().move(1, "Legal");
        disable(instances().getFirst());
        job.move(2, "Legal");

        assertThat(stoppedBy(Code.GAP)).contains("dropped or re-created");
        job.move(3, "Sales");
        assertThat(stoppedBy(Code.GAP)).contains("dropped or re-created");
        job.acceptGap(0);
        assertThat(job.run().inbox()).containsExactly(3);
    }

    @OnEveryTarget
    void anInstanceThatIsMadeAgainUnderItsNameIsAGap() throws Exception {
        String name = target.track("dbo.Person", "Department");
        job.start();
        disable(name);
        job.move(2, "Legal");
        enable(name, "PersonID,Department");
        assertThat(stoppedBy(Code.GAP)).contains("dropped or re-created");
    }

    @OnEveryTarget
    void anInstanceThatIsMadeAgainJustBeforeAReadIsNotTakenForEmpty() throws Exception {
        job.start().move(1, "Legal");
        Lsn stoodAt = checkpoint();
        String name = instances().getFirst();
        tap().once(0, row -> {
            disable(name);
            target.execute(SetupScript.enable(job.config().tables().getFirst()));
        });
        job.cycle();

        assertThat(stoppedBy(Code.GAP)).contains("after " + stoodAt);
    }

    @OnEveryTarget
    void anotherInstanceWithoutOurColumnsDoesNotHideThatOursWasDropped() throws Exception {
        enable("theirs", "PersonID,Title");
        job.start().move(1, "Legal").run();
        disable(instances().get(1));
        job.move(2, "Legal");

        assertThat(stoppedBy(Code.GAP)).contains("column Department of dbo.Person");
        target.awaitCapture();
        job.move(3, "Sales").acceptGap(0);
        assertThat(job.run().inbox()).containsExactly(1, 3);
    }

    @OnEveryTarget
    void aTableThatIsSwappedForAnotherIsAGap() throws Exception {
        job.sql(
                "CREATE TABLE dbo.Seat (Id int PRIMARY KEY, Desk int); CREATE TABLE dbo.Spare (Id int PRIMARY KEY, Desk int)");
        target.track("dbo.Spare", "Desk");
        track("dbo.Seat", "Desk").start().sql("INSERT INTO dbo.Seat VALUES (1, 1)");
        rename("Seat", "Retired");
        rename("Spare", "Seat");

        assertThat(stoppedBy(Code.GAP)).contains("Another table has taken the name dbo.Seat");
        job.acceptGap(0);
        job.sql("INSERT INTO dbo.Seat VALUES (2, 2)").run();
        assertThat(shipped("Desk")).containsExactly("insert 2 >2");
    }

    @OnEveryTarget
    void cdcTurnedOffAndOnAgainIsAGap() throws Exception {
        job.start().move(1, "Legal").run().sql("EXEC sys.sp_cdc_disable_db").move(2, "Legal");
        assertThat(job.cycleAtOnce().codes()).contains(Code.CDC_OFF);
        job.sql("EXEC sys.sp_cdc_enable_db");
        assertThat(job.cycleAtOnce().codes()).contains(Code.GAP);

        job.move(3, "Sales");
        stoppedBy(Code.GAP);
        job.acceptGap(0);
        assertThat(job.run().inbox()).containsExactly(1, 3);
    }

    @OnEveryTarget
    void ofALostShipmentTheEndThatCdcStillHasIsSentAgain() throws Exception {
        job.start().move(1, "Legal");
        Lsn mark = commit(2, "Legal");
        job.move(3, "Sales").faults.swallowAll(true);
        job.cycle();
        job.faults.swallowAll(false);
        cleanUp(mark);
        job.move(4, "Sales").clock.advance(Duration.ofMinutes(20));

        assertThat(stoppedBy(Code.GAP)).contains("has not shown all of shipment", mark.toString());
        assertThat(job.inbox()).isEmpty();
        job.acceptGap(0);
        assertThat(job.run().inbox()).containsExactly(2, 3, 4);
    }

    // https://github.com/airbytehq/airbyte/issues/37772
    @OnEveryTarget
    void anIdleTableOutlivesFourDaysOfCleanup() throws Exception {
        target.sandbox();
        job.start().move(1, "Legal").run();
        for (int day = 0; day < 5; day++) {
            pass(Duration.ofDays(1));
            assertThat(job.cycle().codes()).isEmpty();
            assertThat(checkpoint()).isEqualTo(target.maxLsn());
            target.controls().cleanUp();
        }
        assertThat(job.move(2, "Legal").run().inbox()).containsExactly(1, 2);
    }

    @OnEveryTarget
    void anIdleTableFollowsTheCommitsOfOthersPastCleanup() throws Exception {
        job.sql("CREATE TABLE dbo.Seat (Id int PRIMARY KEY, Desk int)");
        target.track("dbo.Seat", "Desk");
        job.start()
                .move(1, "Legal")
                .run()
                .sql("INSERT INTO dbo.Seat VALUES (1, 1)")
                .run();
        cleanUp(checkpoint());
        assertThat(job.move(2, "Legal").run().inbox()).containsExactly(1, 2);
    }

    // https://github.com/redpanda-data/connect/pull/4642
    @OnEveryTarget
    void aStoredLsnKeepsItsBytesAndATruncatedOneIsRefused() throws Exception {
        job.start();
        TrackedTable table = job.wiring().tables().all().getFirst();
        for (String hex : List.of("00207F80FF0020202020", "7FFFFFFFFFFFFFFF0000", "80000000000000000000")) {
            Lsn lsn = Lsn.parse(hex).orElseThrow();
            table = job.wiring().tables().save(table.at(lsn, null));
            assertThat(checkpoint()).isEqualTo(lsn);
        }
        assertThat(target.query(
                        "SELECT TableId FROM dbo.ChangeStreaming_Tables WHERE CheckpointLsn > ?",
                        Lsn.parse("7FFFFFFFFFFFFFFFFFFF").orElseThrow()))
                .hasSize(1);

        job.sql("UPDATE dbo.ChangeStreaming_Tables SET CheckpointLsn = CAST(0x0000 AS binary(10))")
                .move(2, "Legal");
        stoppedBy(Code.GAP);
        assertThat(job.records()).isEmpty();
    }
}
