package moverwatch.run;

import com.zaxxer.hikari.HikariDataSource;
import java.security.SecureRandom;
import java.time.Instant;
import moverwatch.base.Clock;
import moverwatch.base.Counters;
import moverwatch.base.Threads;
import moverwatch.config.Environment;
import moverwatch.db.ConnectionPool;
import moverwatch.db.Database;
import moverwatch.db.DatabaseClock;
import moverwatch.workspace.AzureAccess;
import moverwatch.workspace.Workspace;
import org.jspecify.annotations.Nullable;

/** The real database and the real workspace, as the environment names them. Each is reached only when first used. */
public final class Services implements AutoCloseable {
    private final Environment environment;
    private final DaemonClock clock;
    private final HikariDataSource pool;
    private final Wiring wiring;
    private @Nullable AzureAccess access;
    private @Nullable Workspace workspace;

    public Services(Environment environment, Clock local) {
        this.environment = environment;
        var time = new DatabaseClock(local);
        clock = new DaemonClock(time);
        pool = ConnectionPool.open(
                environment.sql(),
                () -> access().token(environment.azure().cloud().sqlScope()));
        wiring = new Wiring(
                new Database(time.setFrom(pool)),
                this::workspace,
                environment::hashKey,
                clock,
                new SecureRandom(),
                new Counters(),
                Threads.pool("blocks"));
    }

    /** The clock of everything here. It shows the database's time from the first connection on. */
    public DaemonClock clock() {
        return clock;
    }

    /** Connects, so that the answer does not depend on this machine's clock. */
    public Instant databaseTime() {
        return wiring.database().with(connected -> clock.now());
    }

    public Wiring wiring() {
        return wiring;
    }

    public synchronized Workspace workspace() {
        if (workspace == null) {
            workspace = new Workspace(environment.azure(), this::access, Threads.pool("upload"), clock);
        }
        return workspace;
    }

    /** Signs in while the caller reads the database. */
    public void prepareForQueries() {
        Threads.start("sign-in", () -> {
            try {
                workspace().prepareForQueries();
            } catch (RuntimeException _) {
                // The first query meets the same failure, and reports it.
            }
        });
    }

    private synchronized AzureAccess access() {
        if (access == null) {
            access = AzureAccess.of(environment.azure());
        }
        return access;
    }

    @Override
    public void close() {
        pool.close();
    }
}
