package moverwatch.run;

import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import moverwatch.contract.SandboxTarget;
import moverwatch.db.Database;
import moverwatch.db.DatabaseClock;
import moverwatch.testing.CapturedLog;
import moverwatch.testing.Job;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A started job on the sandbox, whose daemon and database share one passage of time. */
abstract class OnSandbox {
    final SandboxTarget target = new SandboxTarget();
    final CapturedLog log = new CapturedLog();
    Job job;

    /** A process that outlives its cycles. */
    record Replica(Daemon daemon, Lease lease, DaemonClock daemonClock) {}

    @BeforeEach
    void start(@TempDir Path dir) throws Exception {
        job = new Job(target, dir);
        configure("\"interval\": \"1s\"").start();
    }

    @AfterEach
    void close() {
        log.close();
        target.close();
    }

    Job configure(String settings) throws IOException {
        return job.configure(Job.PERSON + ", " + settings);
    }

    void pass(Duration time) {
        job.clock.advance(time);
        target.advance(time);
    }

    /** Moves a person, and has that captured. */
    void move(int person, String department) {
        try {
            job.move(person, department);
        } catch (SQLException e) {
            throw new AssertionError(e);
        }
        target.awaitCapture();
    }

    Replica replica(String name) {
        return replica(name, daemonClock -> {});
    }

    /** {@code whileAsleep} is all that the rest of the world does. */
    Replica replica(String name, Consumer<DaemonClock> whileAsleep) {
        var self = new AtomicReference<DaemonClock>();
        self.set(new DaemonClock(job.clock.sleeping(duration -> {
            job.clock.advance(duration);
            whileAsleep.accept(self.get());
        })));
        return replica(name, job.wiring(self.get()), self.get());
    }

    /** As {@link Services} puts it together. While it sleeps, time passes for the database too. */
    Replica onDatabaseTime(String name, Consumer<DaemonClock> whileAsleep) {
        var self = new AtomicReference<DaemonClock>();
        var time = new DatabaseClock(job.clock.sleeping(duration -> {
            pass(duration);
            whileAsleep.accept(self.get());
        }));
        self.set(new DaemonClock(time));
        return replica(name, job.wiring(self.get()).on(new Database(time.setFrom(target.dataSource()))), self.get());
    }

    private Replica replica(String name, Wiring wiring, DaemonClock daemonClock) {
        var lease = new Lease(wiring.lease(), name, daemonClock);
        return new Replica(wiring.daemon(job::config, lease, daemonClock), lease, daemonClock);
    }

    long count(String table) {
        return target.database()
                .with(handle -> handle.select("SELECT COUNT(*) FROM " + table)
                        .mapTo(long.class)
                        .one());
    }
}
