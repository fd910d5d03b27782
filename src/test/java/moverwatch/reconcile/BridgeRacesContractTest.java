package moverwatch.reconcile;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import moverwatch.base.Code;
import moverwatch.base.Problem;
import moverwatch.baseline.Heartbeat;
import moverwatch.contract.OnEveryTarget;
import moverwatch.operate.Maintenance;
import moverwatch.operate.Reconciling;
import moverwatch.run.Wiring;
import moverwatch.state.Decision;
import moverwatch.state.Shipment;
import moverwatch.testing.Job;
import moverwatch.testing.OnSite;
import moverwatch.testing.Tap;

/** A gap meets something else that is under way. */
class BridgeRacesContractTest extends OnSite {
    private static final String WITH_RULE = Job.PERSON + ", \"rules\": [{\"name\": \"own\", \"query\": \"own.kql\"%s}]";

    @OnEveryTarget
    void aSecondGapDuringTheComparisonIsBridgedWithTheFirst() throws Exception {
        job.start();
        disable(instances().getFirst());
        job.move(1, "Legal");
        onceBefore("{call dbo.ChangeStreaming_Changes", () -> {
            disable(instances().getFirst());
            job.move(1, "Finance");
        });

        assertThat(job.cycleAtOnce().errors()).isEmpty();
        assertThat(job.cycle().errors()).isEmpty();
        assertThat(job.run().inbox()).containsExactly(1);
        assertThat(departments()).containsExactly("update 1 Sales>Finance");
    }

    @OnEveryTarget
    void aHeartbeatThatCleanupTookIsWrittenAgain() throws Exception {
        job.start();
        String instance = job.wiring()
                .cdc(job.config())
                .plan(Heartbeat.TABLE)
                .best()
                .orElseThrow()
                .name();
        onceBefore("AND Beat = ?", () -> target.cleanUp(instance, commit(1, "Legal")));
        Wiring wiring = job.wiring();

        assertThat(wiring.heartbeat(wiring.cdc(job.config())).tryAwait(Duration.ofMinutes(1)))
                .isPresent();
    }

    @OnEveryTarget
    void aFrozenSenderCannotOverwriteTheShipmentOfTheGap() throws Exception {
        Shipment unfinished = uploadAndLose();
        new Reconciling(job.wiring(), job.config()).run(job.config().tables());

        assertThatThrownBy(() -> job.wiring().shipments().save(unfinished))
                .isInstanceOfSatisfying(Problem.class, e -> assertThat(e.code()).isEqualTo(Code.STATE_CONFLICT));
        assertThat(settle().inbox()).containsExactly(1);
    }

    @OnEveryTarget
    void aLookbackSeesTheNetOfAGapAndNotWhatWasUploadedOfIt() throws Exception {
        job.write("own.kql", """
                        Changes | join kind=inner (Changes) on RowKey | where strcmp(CommitLsn1, CommitLsn) < 0
                        | where CommitTime - CommitTime1 <= Lookback | project ChangeId, Subject = RowKey""").configure(WITH_RULE.formatted(", \"lookback\": \"1h\""));
        uploadAndLose();
        job.move(1, "Sales");

        assertThat(settle().move(1, "Finance").run().inbox()).isEmpty();
        assertThat(job.move(1, "Support").run().inbox()).containsExactly(1);
    }

    @OnEveryTarget
    void aRuleThatNoCycleHasSeenJudgesWhatACommandShips() throws Exception {
        job.start()
                .write("own.kql", "Changes | project ChangeId, Subject = RowKey")
                .configure(WITH_RULE.formatted(", \"eventType\": \"Person Leaver\""))
                .move(1, "Legal");
        var maintenance = new Maintenance(job.wiring(), job.config());
        var decision = new Decision("tester", "a test", job.clock.now());

        maintenance.begin(decision);
        maintenance.end(decision);

        assertThat(settle().inbox()).containsExactly(1);
    }

    /** A move reaches the workspace, its sender goes no further, and CDC then loses it. */
    private Shipment uploadAndLose() throws SQLException {
        job.start().move(1, "Legal");
        uploadOnly();
        assertThat(departments()).containsExactly("update 1 Sales>Legal");
        disable(instances().getFirst());
        return job.wiring().shipments().unconfirmed().getFirst();
    }

    private void onceBefore(String statement, Tap.Action action) {
        var done = new AtomicBoolean();
        tap().beforePreparing(sql -> {
            if (sql.contains(statement) && !done.getAndSet(true)) {
                action.run();
            }
        });
    }
}
