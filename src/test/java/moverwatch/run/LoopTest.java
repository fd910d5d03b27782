package moverwatch.run;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import moverwatch.base.Code;
import moverwatch.base.Problem;
import moverwatch.contract.SandboxTarget;
import moverwatch.db.Connector;
import moverwatch.sandbox.db.Controls;
import moverwatch.testing.Job;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LoopTest extends OnSandbox {
    @Test
    void duringAnOutageTheLoopStaysAliveBacksOffAndThenCatchesUp() throws Exception {
        configure("\"interval\": \"5m\"");
        move(2, "Legal");
        Instant end = job.clock.now().plus(Duration.ofMinutes(30));
        List<Instant> tries = new ArrayList<>();
        job.connectThrough(new Connector(() -> {
            if (job.clock.now().isBefore(end)) {
                tries.add(job.clock.now());
                throw new SQLException("Database is not currently available.", "S0001", 40613);
            }
            return target.dataSource().getConnection();
        }));

        replica("a", daemonClock -> {
                    assertThat(daemonClock.isAlive()).isTrue();
                    if (job.azure.uploads() > 0) {
                        daemonClock.stop();
                    }
                })
                .daemon()
                .run();

        assertThat(IntStream.range(1, 7)
                        .mapToLong(i ->
                                Duration.between(tries.get(i - 1), tries.get(i)).toSeconds()))
                .containsExactly(5L, 10L, 20L, 40L, 60L, 60L);
        assertThat(job.inbox()).containsExactly(2);
    }

    @Test
    void severalTimeOutsInARowDoNotLookLikeAFrozenLoop() throws Exception {
        var replica = new AtomicReference<Replica>();
        List<Boolean> alive = new ArrayList<>();
        job.connectThrough(new Connector(() -> {
            if (job.azure.queries() > 1) {
                pass(Duration.ofMinutes(5));
                alive.add(replica.get().daemonClock().isAlive());
                throw new SQLException("Read timed out", "08S01");
            }
            return target.dataSource().getConnection();
        }));
        replica.set(replica("a"));
        move(2, "Legal");

        assertThat(replica.get().daemon().runOnce().codes()).contains(Code.SQL_UNAVAILABLE);

        assertThat(alive).hasSizeGreaterThan(1).containsOnly(true);
    }

    @Test
    void aCycleThatFailsUnforeseenIsLoggedWithoutItsMessageAndTheNextOneRuns() {
        move(2, "Legal");
        var calls = new AtomicInteger();
        job.connectThrough(new Connector(() -> {
            if (calls.incrementAndGet() == 8) {
                throw new IllegalStateException("Secret unit");
            }
            return target.dataSource().getConnection();
        }));
        Instant end = job.clock.now().plusSeconds(2);

        runUntil(() -> !job.clock.now().isBefore(end));

        assertThat(log.text()).contains("INTERNAL_ERROR").doesNotContain("Secret unit");
        assertThat(job.inbox()).containsExactly(2);
    }

    @Test
    void aRejectedEventIsTriedAgainByTheRunningDaemon() throws Exception {
        configure("\"interval\": \"5m\"");
        job.sql("ALTER TABLE dbo.BusinessRequestFlowEventInbox ADD CONSTRAINT NotTwo CHECK (PersonID <> 2)");
        move(2, "Legal");
        move(4, "Legal");
        Instant started = job.clock.now();

        runUntil(() -> {
            target.database()
                    .use(handle -> handle.execute(
                            "ALTER TABLE dbo.BusinessRequestFlowEventInbox DROP CONSTRAINT IF EXISTS NotTwo"));
            return job.inbox().size() == 2;
        });

        assertThat(job.inbox()).containsExactly(4, 2);
        assertThat(Duration.between(started, job.clock.now()).toSeconds()).isBetween(60L, 65L);
    }

    @Test
    void anEditedConfigAppliesFromTheNextCycleAndABrokenOneIsLeftAside() throws Exception {
        Daemon daemon = replica("a").daemon();
        daemon.runOnce();
        configure("\"rules\": [{\"name\": \"department-change\", \"eventType\": \"Person Leaver\"}]");
        daemon.runOnce();
        job.write("config.json", "{");
        move(2, "Legal");

        assertThat(daemon.runOnce().errors()).map(Problem::code).containsExactly(Code.CONFIG_INVALID);

        assertThat(count("dbo.BusinessRequestFlowEventInbox WHERE BusinessRequestFlowEventTypeID = 3"))
                .isEqualTo(1);
    }

    @Test
    void aColumnAddedBeforeTheFirstReadLosesNothingThatWasCaptured(@TempDir Path dir) throws Exception {
        try (var fresh = new SandboxTarget()) {
            fresh.controls().freshStart(Controls.FreshStart.NULL);
            Job early = new Job(fresh, dir).run().move(2, "Legal");

            early.configure(Job.PERSON.replace("\"Department\"", "\"Department\", \"Title\""));

            assertThat(early.start().inbox()).containsExactly(2);
        }
    }

    private void runUntil(BooleanSupplier done) {
        Instant limit = job.clock.now().plus(Duration.ofMinutes(10));
        replica("a", daemonClock -> {
                    if (done.getAsBoolean() || job.clock.now().isAfter(limit)) {
                        daemonClock.stop();
                    }
                })
                .daemon()
                .run();
    }
}
