package moverwatch.capture;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import moverwatch.base.Code;
import moverwatch.base.Problem;
import moverwatch.contract.OnEveryTarget;
import moverwatch.operate.Explanation;
import moverwatch.operate.Overview;
import moverwatch.testing.CapturedLog;
import moverwatch.testing.OnSite;

class CaptureHealthTest extends OnSite {
    // https://github.com/estuary/connectors/issues/4902
    @OnEveryTarget
    void stoppedCaptureIsToldFromAQuietDatabase() throws Exception {
        target.sandbox();
        job.start();
        pass(Duration.ofHours(1));
        assertThat(job.cycle().codes()).isEmpty();

        target.controls().stopJob();
        job.move(2, "Legal");
        pass(Duration.ofMinutes(6));
        assertThat(job.cycle().codes()).isEmpty();

        pass(Duration.ofMinutes(2));
        try (var log = new CapturedLog()) {
            assertThat(job.cycle().errors()).isEmpty();
            assertThat(log.text())
                    .containsPattern(
                            "WARN .*CAPTURE_STOPPED.* nothing for 8m.* waits 12 seconds for.*sp_cdc_start_job");
        }
        Overview overview = Overview.of(job.config(), job.wiring());
        assertThat(overview.holdingUp(job.config().tables().getFirst().name()))
                .map(Problem::code)
                .contains(Code.CAPTURE_STOPPED);
        assertThat(Explanation.of("2", job.config(), job.wiring()).waitsOn().values())
                .containsExactly("CAPTURE_STOPPED");

        pass(Duration.ofMinutes(8));
        try (var log = new CapturedLog()) {
            assertThat(stoppedBy(Code.CAPTURE_STOPPED)).contains("16m", "sp_cdc_start_job");
            assertThat(log.text()).containsOnlyOnce("CAPTURE_STOPPED");
        }

        target.controls().startJob();
        job.cycle();
        assertThat(job.inbox()).containsExactly(2);
        assertThat(job.cycle().codes()).isEmpty();
    }

    @OnEveryTarget
    void aHeartbeatOutwaitsTheTwentySecondsBetweenTheScansOfAzureSqlDatabase() throws Exception {
        target.sandbox();
        target.controls().azureSqlDatabase();
        job.start();
        target.controls().stopJob();
        pass(Duration.ofMinutes(8));
        Instant before = job.clock.now();

        assertThat(job.cycle().codes()).containsExactly(Code.CAPTURE_STOPPED);
        assertThat(Duration.between(before, job.clock.now()).toSeconds()).isEqualTo(28);
    }

    @OnEveryTarget
    void aCaptureJobThatNeverRanIsReported() throws Exception {
        target.controls().stopJob();
        job.start();
        pass(Duration.ofMinutes(16));
        stoppedBy(Code.CAPTURE_STOPPED);
    }

    // https://github.com/debezium/debezium/pull/7428
    @OnEveryTarget
    void captureInBurstsWithoutAnAgentIsHealthy() throws Exception {
        target.sandbox();
        job.start();
        for (int person = 1; person <= 3; person++) {
            target.controls().stopJob();
            assertThat(job.move(person, "Audit").cycle().codes()).isEmpty();
            pass(Duration.ofSeconds(20));
            target.controls().startJob();
            assertThat(job.cycle().codes()).isEmpty();
        }
        assertThat(job.inbox()).containsExactly(1, 2, 3);
    }

    @OnEveryTarget
    void aBacklogOfHalfTheRetentionIsWarnedOf() throws Exception {
        target.controls().retention(Duration.ofHours(10));
        job.start().move(2, "Legal").faults.swallowAll(true);
        job.cycle();
        pass(Duration.ofHours(4));
        assertThat(job.cycle().codes()).doesNotContain(Code.RETENTION_NEAR);
        pass(Duration.ofHours(2));
        try (var log = new CapturedLog()) {
            assertThat(job.cycle().codes()).contains(Code.RETENTION_NEAR);
            assertThat(log.text()).contains("dbo.Person from 6h 0m ago", "keeps them for 10h 0m");
        }
    }

    @OnEveryTarget
    void aStoppedTableIsWarnedOfBeforeCleanupReachesIt() throws Exception {
        target.sandbox();
        job.start();
        track("dbo.Person", "Departmnet");
        pass(Duration.ofDays(2));
        assertThat(job.cycle().codes()).contains(Code.COLUMN_UNKNOWN, Code.RETENTION_NEAR);
    }
}
