package moverwatch.run;

import com.zaxxer.hikari.HikariDataSource;
import java.security.SecureRandom;
import moverwatch.base.Clock;
import moverwatch.base.Threads;
import moverwatch.config.Environment;
import moverwatch.db.ConnectionPool;
import moverwatch.db.Database;
import moverwatch.workspace.AzureAccess;
import moverwatch.workspace.Workspace;
import org.jspecify.annotations.Nullable;

/** The real database and the real workspace, as the environment names them. Each is reached only when first used. */
public final class Services implements AutoCloseable {
    private final Environment environment;
    private final Clock clock;
    private final HikariDataSource pool;
    private final Wiring wiring;
    private @Nullable AzureAccess access;
    private @Nullable Workspace workspace;

    public Services(Environment environment, Clock clock) {
        this.environment = environment;
        this.clock = clock;
        pool = ConnectionPool.open(
                environment.sql(),
                () -> access().token(environment.azure().cloud().sqlScope()));
        wiring = new Wiring(new Database(pool), this::workspace, environment::hashKey, clock, new SecureRandom());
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
