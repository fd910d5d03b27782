package moverwatch.reconcile;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import moverwatch.base.Code;
import moverwatch.contract.OnEveryTarget;
import moverwatch.operate.Maintenance;
import moverwatch.operate.Overruling;
import moverwatch.operate.Reconciling;
import moverwatch.sandbox.workspace.Fault;
import moverwatch.state.Decision;
import moverwatch.state.EventFilter;
import moverwatch.state.EventState;
import moverwatch.state.Reconciliation;
import moverwatch.testing.Job;
import moverwatch.testing.OnSite;

/** The daily comparison, and maintenance. */
class RoutineContractTest extends OnSite {
    private static final Decision DECISION = new Decision("tester", "", Instant.EPOCH);

    @OnEveryTarget
    void theDailyComparisonSendsNothingAndLeavesADatedProof() throws Exception {
        job.start().move(1, "Legal").run();
        long calls = job.azure.uploads() + job.azure.queries();
        job.clock.advance(Duration.ofHours(23));
        assertThat(causes(job.run())).containsExactly(Reconciliation.Cause.FIRST);
        job.clock.advance(Duration.ofHours(1));

        assertThat(causes(job.run())).containsExactly(Reconciliation.Cause.FIRST, Reconciliation.Cause.ROUTINE);
        assertThat(job.wiring().baselines().latest().get(1).differed()).isZero();
        assertThat(job.azure.uploads() + job.azure.queries()).isEqualTo(calls);
    }

    @OnEveryTarget
    void zeroSecondsMeanNever() throws Exception {
        job.configure(Job.PERSON + ", \"reconcileEvery\": \"0s\"").start().clock.advance(Duration.ofDays(2));

        assertThat(causes(job.run())).containsExactly(Reconciliation.Cause.FIRST);
    }

    @OnEveryTarget
    void whatCdcNeverSawIsHeldForAnOperator() throws Exception {
        job.start().move(1, "Legal");
        target.awaitCapture();
        job.sql("DELETE FROM cdc.[" + instances().getFirst() + "_CT]")
                .run()
                .clock
                .advance(Duration.ofDays(1));

        assertThat(job.run().inbox()).isEmpty();
        assertThat(job.wiring().reports().counts()).containsOnly(Map.entry(EventState.HELD, 1L));
        new Overruling(job.wiring()).release(EventFilter.ofSubject("1"), null, DECISION);
        job.clock.advance(Duration.ofDays(1));
        assertThat(job.run().run().inbox()).containsExactly(1);
        assertThat(job.records()).hasSize(1);
    }

    @OnEveryTarget
    void neitherALaterChangeOfTheRowNorFoldingTheJournalHidesWhatCdcNeverSaw() throws Exception {
        track("dbo.Person", "Department", "Active").start().move(1, "Legal");
        target.awaitCapture();
        job.sql("DELETE FROM cdc.[" + instances().getFirst() + "_CT]");
        job.sql("UPDATE dbo.Person SET Active = 0; DELETE FROM dbo.Person WHERE PersonID = 3")
                .move(2, "Legal")
                .run();
        job.sql("UPDATE dbo.ChangeStreaming_Journal SET Changes = 200000").run();
        assertThat(target.query("SELECT SetId FROM dbo.ChangeStreaming_Journal"))
                .isEmpty();
        job.clock.advance(Duration.ofDays(1));

        assertThat(job.run().records())
                .filteredOn(record -> record.text("ChangeId").endsWith("-diff"))
                .map(record -> record.text("RowKey") + record.json("ChangedColumns"))
                .containsExactly("1[\"Department\"]");
    }

    @OnEveryTarget
    void aTableThatHasLeftTheConfigKeepsItsCopyForNinetyDaysAlsoIfNoRuleReadIt() throws Exception {
        job.configure(tables(table("dbo.Person", "Department"), table("dbo.BusinessRequestFlowEventType", "Name")))
                .start();
        assertThat(job.configure(Job.PERSON).run().wiring().baselines().all()).hasSize(2);
        job.clock.advance(Duration.ofDays(91));

        assertThat(job.run().wiring().baselines().all()).hasSize(1);
    }

    @OnEveryTarget
    void anExistingInstallationGetsABaselineAndTurningItOffRemovesTheCopy() throws Exception {
        job.configure(Job.PERSON_WITHOUT_BASELINE).start().move(1, "Legal").run();
        assertThat(target.query("SELECT SetId FROM dbo.ChangeStreaming_Blocks")).isEmpty();

        assertThat(job.configure(Job.PERSON).move(2, "Legal").run().inbox()).containsExactly(1, 2);
        assertThat(causes(job)).containsExactly(Reconciliation.Cause.FIRST);

        job.configure(Job.PERSON_WITHOUT_BASELINE).run().clock.advance(Duration.ofDays(2));
        job.run();
        assertThat(target.query("SELECT SetId FROM dbo.ChangeStreaming_Blocks")).isEmpty();
    }

    @OnEveryTarget
    void maintenanceDrainsKeepsTheDaemonsHandsOffAndFindsTheMovers() throws Exception {
        job.start().move(1, "Legal").move(1, "Sales");

        assertThat(maintenance().begin(DECISION)).isEmpty();
        assertThat(job.move(2, "Legal").cycleAtOnce().codes()).containsExactly(Code.MAINTENANCE);
        assertThat(job.inbox()).containsExactly(1, 1);
        assertThat(target.query(
                        "SELECT capture_instance FROM cdc.change_tables WHERE capture_instance LIKE 'moverwatch%'"))
                .isEmpty();
        assertThat(job.sql("EXEC sys.sp_cdc_disable_db").cycleAtOnce().codes()).containsExactly(Code.MAINTENANCE);
        assertThat(maintenance().begin(DECISION)).isEmpty();
        job.sql("EXEC sys.sp_cdc_enable_db");

        assertThat(maintenance().end(DECISION)).isEmpty();
        assertThat(new Reconciling(job.wiring(), job.config())
                        .run(job.config().tables())
                        .compared())
                .map(compared -> compared.reconciliation().updated())
                .containsExactly(1L);
        assertThat(job.run().inbox()).containsExactly(1, 1, 2);
    }

    @OnEveryTarget
    void withoutTheRightsMaintenanceGivesTheDbasStatements() throws Exception {
        setUpAsDba();
        job.start();

        List<String> drops = maintenance().begin(DECISION);
        assertThat(drops).hasSize(2);
        asDba(String.join("\n", drops));
        assertThat(instances()).isEmpty();
        job.move(2, "Legal");
        asDba(String.join("\n", maintenance().end(DECISION)));

        assertThat(settle().inbox()).containsExactly(2);
    }

    @OnEveryTarget
    void maintenanceDoesNotBeginWhileChangesCannotBeShipped() throws Exception {
        job.start().move(1, "Legal").faults.next(Fault.UNAVAILABLE, 10_000);

        assertThatThrownBy(() -> maintenance().begin(DECISION)).hasMessageContaining("has not begun");
        assertThat(instances()).hasSize(1);
        assertThat(job.wiring().installation().get().maintenanceSince()).isNull();
    }

    private Maintenance maintenance() {
        return new Maintenance(job.wiring(), job.config());
    }

    private static List<Reconciliation.Cause> causes(Job job) {
        return job.wiring().baselines().latest().stream()
                .map(Reconciliation::cause)
                .toList();
    }
}
