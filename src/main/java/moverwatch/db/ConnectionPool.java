package moverwatch.db;

import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.SQLExceptionOverride;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import moverwatch.config.SqlSettings;

/** Connections to the database. Each new one reads the secrets anew, so that a rotation needs no restart. */
public final class ConnectionPool {
    /** The driver's own defaults wait for ever on a dead peer or a lock. What the URL sets wins over these. */
    private static final Map<String, String> DEFAULTS = Map.of(
            "applicationName",
            "moverwatch",
            "loginTimeout",
            "15",
            "connectRetryCount",
            "0",
            "socketTimeout",
            "300000",
            "lockTimeout",
            "60000",
            "packetSize",
            "16000");

    private ConnectionPool() {}

    /** Connects at first use. {@code entraToken} is asked only when the settings say so. */
    public static HikariDataSource open(SqlSettings settings, Supplier<String> entraToken) {
        var pool = new HikariDataSource();
        pool.setPoolName("database");
        // Two results that stream, the server's clock beside each, the checkpoints and the lease.
        pool.setMaximumPoolSize(6);
        pool.setMinimumIdle(0);
        pool.setConnectionTimeout(Duration.ofSeconds(20).toMillis());
        pool.setDataSource(new Connector(() -> {
            String current = settings.url().reveal();
            return StatementLog.watch(DriverManager.getConnection(current, properties(current, settings, entraToken)));
        }));
        pool.setExceptionOverride(new Eviction());
        // A server may have NOCOUNT on for everyone, and every compare-and-set reads its row count.
        pool.setConnectionInitSql("SET NOCOUNT OFF");
        return pool;
    }

    static Properties properties(String url, SqlSettings settings, Supplier<String> entraToken) {
        var properties = new Properties();
        DEFAULTS.forEach((key, value) -> {
            if (!Pattern.compile("(?i);\\s*" + key + "\\s*=").matcher(url).find()) {
                properties.setProperty(key, value);
            }
        });
        if (settings.entra()) {
            properties.setProperty("accessToken", entraToken.get());
        } else {
            Optional.ofNullable(settings.user()).ifPresent(user -> properties.setProperty("user", user.reveal()));
            Optional.ofNullable(settings.password())
                    .ifPresent(password -> properties.setProperty("password", password.reveal()));
        }
        return properties;
    }

    /** By itself the pool knows a dead connection only by its SQL state, and tests none that is in constant use. */
    private static final class Eviction implements SQLExceptionOverride {
        @java.lang.Override
        public SQLExceptionOverride.Override adjudicate(SQLException failure) {
            boolean aboutLocks = "40001".equals(failure.getSQLState()) || failure.getErrorCode() == 1222;
            return SqlProblem.of(failure).isPassing() && !aboutLocks
                    ? SQLExceptionOverride.Override.MUST_EVICT
                    : SQLExceptionOverride.Override.CONTINUE_EVICT;
        }
    }
}
