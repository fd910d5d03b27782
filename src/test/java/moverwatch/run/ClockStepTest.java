package moverwatch.run;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import moverwatch.state.LeaseTable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ClockStepTest extends OnSandbox {
    @ParameterizedTest
    @ValueSource(ints = {-1, 1})
    void theLeaseIsRenewedInTimeAfterAStep(int hours) {
        Replica leader = replica("a");
        leader.daemon().runOnce();

        job.clock.step(Duration.ofHours(hours));
        for (int i = 0; i < 6; i++) {
            pass(Duration.ofSeconds(11));
            leader.lease().renewIfDue();
        }

        assertThat(leader.lease().isCurrent()).isTrue();
        assertThat(job.wiring().lease().holder()).map(LeaseTable.Holder::name).contains("a");
    }

    @ParameterizedTest
    @ValueSource(ints = {-72, -1, 1, 72})
    void aRejectedEventIsTriedAgainOnTimeAfterAStep(int hours) throws Exception {
        job.sql("ALTER TABLE dbo.BusinessRequestFlowEventInbox ADD CONSTRAINT NotTwo CHECK (PersonID <> 2)");
        Replica leader = onDatabaseTime("a", daemonClock -> {});
        move(2, "Legal");
        move(4, "Legal");
        leader.daemon().runOnce();
        job.sql("ALTER TABLE dbo.BusinessRequestFlowEventInbox DROP CONSTRAINT NotTwo");

        job.clock.step(Duration.ofHours(hours));
        leader.daemon().runOnce();
        assertThat(job.inbox()).containsExactly(4);

        pass(Duration.ofSeconds(61));
        leader.daemon().runOnce();
        assertThat(job.inbox()).containsExactly(4, 2);
    }

    @ParameterizedTest
    @ValueSource(ints = {-72, -1, 1, 72})
    void aReplicaWhoseClockIsWrongFromTheStartStampsTheDatabasesTime(int hours) {
        job.clock.step(Duration.ofHours(hours));
        move(2, "Legal");

        assertThat(onDatabaseTime("a", daemonClock -> {}).daemon().runOnce().isComplete())
                .isTrue();

        assertThat(job.inbox()).containsExactly(2);
        assertThat(job.records().getFirst().time("TimeGenerated"))
                .isBetween(
                        target.clock().instant().minusSeconds(60),
                        target.clock().instant().plusSeconds(60));
    }

    @Test
    void timeThatTheMonotonicClockMissedIsMadeUpAtTheNextConnection() {
        Replica leader = onDatabaseTime("a", daemonClock -> {});
        leader.daemon().runOnce();

        job.clock.step(Duration.ofHours(8));
        target.advance(Duration.ofHours(8));
        leader.daemon().runOnce();

        assertThat(Duration.between(
                                target.clock().instant(), leader.daemonClock().now())
                        .abs())
                .isLessThan(Duration.ofSeconds(60));
    }
}
