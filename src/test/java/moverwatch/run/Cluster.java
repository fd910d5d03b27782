package moverwatch.run;

import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Semaphore;
import moverwatch.base.Clock;
import moverwatch.base.Threads;
import moverwatch.db.Connector;
import moverwatch.db.Database;
import moverwatch.db.DatabaseClock;
import moverwatch.db.Interceptor;
import moverwatch.sandbox.workspace.InProcessClient;
import moverwatch.workspace.AzureAccess;
import moverwatch.workspace.Workspace;
import org.jspecify.annotations.Nullable;

/** Daemons in their real loops. Each has a thread, but only one runs at a time: the one that is due to wake first. */
final class Cluster implements AutoCloseable {
    final List<Pod> pods = new ArrayList<>();
    private final OnSandbox site;
    private final Sleeper test = new Sleeper();
    private final List<Sleeper> sleepers = new ArrayList<>(List.of(test));

    Cluster(OnSandbox site, String... names) {
        this.site = site;
        for (String name : names) {
            pods.add(new Pod(name));
        }
    }

    /** Lets the daemons work, with their leases renewed and the capture job leaving its marks. */
    void run(int minutes) {
        for (int minute = 0; minute < minutes; minute++) {
            site.target.controls().idleMarker();
            site.target.awaitCapture();
            for (int step = 0; step < 6; step++) {
                test.sleep(Duration.ofSeconds(10));
                pods.forEach(pod -> pod.lease.renewIfDue());
            }
        }
    }

    @Override
    public void close() {
        pods.forEach(pod -> pod.clock.stop());
        while (sleepers.size() > 1) {
            test.sleep(Duration.ofSeconds(1));
        }
    }

    private void wakeNext() {
        Sleeper next = Collections.min(sleepers, Comparator.comparing(sleeper -> sleeper.wakes));
        Duration until = next.wakes.minus(site.job.clock.monotonic());
        site.pass(until.isNegative() ? Duration.ZERO : until);
        next.turn.release();
    }

    final class Pod {
        final String name;
        final DaemonClock clock;
        final Lease lease;
        final Metrics metrics;
        boolean azureGone;
        boolean databaseGone;

        /** The connection breaks at each statement that holds this text. */
        @Nullable
        String breaksAt;

        private Pod(String name) {
            this.name = name;
            var sleeper = new Sleeper();
            var time = new DatabaseClock(sleeper);
            clock = new DaemonClock(time);
            var access = new AzureAccess(
                    new InProcessClient(request -> {
                        if (azureGone) {
                            throw new UncheckedIOException(new ConnectException());
                        }
                        return site.job.azure.handle(request);
                    }),
                    site.job.azure.access().credential());
            var workspace = new Workspace(site.job.azure.settings(), () -> access, Runnable::run, clock);
            var wiring = new Wiring(
                    new Database(time.setFrom(new Connector(this::connect))),
                    () -> workspace,
                    config -> null,
                    clock,
                    new Random(name.hashCode()));
            lease = new Lease(wiring.lease(), name, clock);
            Daemon daemon = wiring.daemon(site.job::config, lease, clock);
            metrics = new Metrics(daemon, lease, workspace::bytesSent, clock);
            sleepers.add(sleeper);
            Threads.start(name, () -> {
                sleeper.turn.acquireUninterruptibly();
                try {
                    daemon.run();
                } finally {
                    sleepers.remove(sleeper);
                    wakeNext();
                }
            });
        }

        private Connection connect() throws SQLException {
            if (databaseGone) {
                throw new SQLException("Connection refused", "08S01");
            }
            Interceptor breaking = (method, sql, invocation) -> {
                if (breaksAt != null && method.startsWith("execute") && sql.contains(breaksAt)) {
                    throw new SQLException("Connection reset", "08S01");
                }
                return invocation.proceed();
            };
            return breaking.around(site.target.dataSource().getConnection());
        }
    }

    private final class Sleeper implements Clock {
        final Semaphore turn = new Semaphore(0);
        Duration wakes = Duration.ZERO;

        @Override
        public Instant now() {
            return site.job.clock.now();
        }

        @Override
        public Duration monotonic() {
            return site.job.clock.monotonic();
        }

        @Override
        public void sleep(Duration duration) {
            wakes = monotonic().plus(duration);
            wakeNext();
            turn.acquireUninterruptibly();
        }
    }
}
