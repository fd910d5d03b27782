package moverwatch.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.atomic.AtomicInteger;
import moverwatch.base.Stopped;
import moverwatch.db.Connector;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class ReplicasTest extends OnSandbox {
    @Test
    void theStandbyDoesNothingUntilTheLeaseLapsesAndThenTakesOver() {
        replica("a").daemon().runOnce();
        Replica standby = replica("b");
        move(2, "Legal");

        assertThat(standby.daemon().runOnce().remaining())
                .singleElement()
                .asString()
                .contains("a holds the lease");
        assertThat(job.azure.uploads()).isZero();

        pass(Duration.ofSeconds(30));
        assertThat(standby.daemon().runOnce().isComplete()).isTrue();
        assertThat(job.inbox()).containsExactly(2);
    }

    @Test
    void aCleanStopHandsOverAtOnce() {
        Replica first = replica("a", DaemonClock::stop);
        first.daemon().run();
        first.lease().release();
        first.lease().renewIfDue();
        Instant stopped = job.clock.now();

        assertThat(replica("b").daemon().runOnce().isComplete()).isTrue();
        assertThat(job.clock.now()).isEqualTo(stopped);
    }

    @Test
    @Tag("long")
    void aReplicaThatWakesFromAFreezeAtAnyStatementDoesNoHarm() throws IOException {
        configure("\"interval\": \"1s\", \"brake\": {\"maxEventsPerHour\": 1000}");
        Replica other = replica("b");
        var countdown = new AtomicInteger();
        job.connectThrough(new Connector(() -> {
            if (countdown.decrementAndGet() == 0) {
                pass(Duration.ofMinutes(1));
                other.daemon().runOnce();
                other.lease().release();
            }
            return target.dataSource().getConnection();
        }));
        int moves = 0;
        while (countdown.get() <= 0) {
            move(2, "Unit " + ++moves);
            countdown.set(moves);
            replica("a").daemon().runOnce();
            assertThat(job.inbox()).hasSize(moves);
        }
        assertThat(log.text()).contains("STATE_CONFLICT").doesNotContain("did not succeed");
    }

    @Test
    void aReplicaThatWakesBetweenCyclesStandsBy() {
        Replica frozen = replica("a");
        frozen.daemon().runOnce();
        pass(Duration.ofMinutes(1));
        replica("b").daemon().runOnce();
        move(2, "Legal");

        assertThatThrownBy(frozen.daemon()::runOnce).isInstanceOf(Stopped.class);

        assertThat(frozen.lease().isHeld()).isFalse();
        assertThat(job.azure.uploads()).isZero();
        assertThat(log.text()).contains("LEASE_LOST");
    }

    @Test
    void aFrozenLoopIsNotAliveAndItsLeaseIsLeftToLapse() {
        Replica frozen = replica("a");
        frozen.daemon().runOnce();

        pass(Duration.ofMinutes(10));
        frozen.lease().renewIfDue();

        assertThat(frozen.daemonClock().isAlive()).isFalse();
        assertThat(replica("b").daemon().runOnce().isComplete()).isTrue();
    }

    @Test
    void aChangedLeaseLengthAppliesWithoutARestart() throws Exception {
        Replica replica = replica("a");
        replica.daemon().runOnce();
        configure("\"lease\": \"10m\"");
        pass(Duration.ofSeconds(20));

        replica.daemon().runOnce();

        assertThat(job.wiring().lease().holder().orElseThrow().until())
                .isAfter(job.clock.now().plus(Duration.ofMinutes(9)));
    }
}
