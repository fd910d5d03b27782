package moverwatch.db;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import moverwatch.base.Log;
import moverwatch.base.LongWait;
import moverwatch.base.Text;
import org.jspecify.annotations.Nullable;

/**
 * Gives each statement, commit and rollback a limit as a whole; the socket's starts again with every byte. Rows that
 * are fetched afterwards have only the socket's, so a long read goes on for as long as it makes progress.
 */
record CallLimit(Connection connection, Duration limit) implements Interceptor {
    private static final int SHOWN = 200;

    /** The limit is the connection's socket time-out, or {@code otherwise} if it has none. */
    static Connection watch(Connection connection, Duration otherwise) throws SQLException {
        int millis = connection.getNetworkTimeout();
        if (millis == 0) {
            connection.setNetworkTimeout(Runnable::run, Math.toIntExact(otherwise.toMillis()));
        }
        return new CallLimit(connection, millis == 0 ? otherwise : Duration.ofMillis(millis)).around(connection);
    }

    @Override
    public @Nullable Object intercept(String method, String sql, Invocation invocation) throws Throwable {
        if (!method.startsWith("execute") && !method.equals("commit") && !method.equals("rollback")) {
            return invocation.proceed();
        }
        LongWait wait = LongWait.of(
                () -> "the database: " + (sql.isEmpty() ? method : Text.clip(StatementLog.withoutLiterals(sql), SHOWN)),
                limit,
                this::abort);
        try (wait) {
            return invocation.proceed();
        }
    }

    private void abort() {
        try {
            connection.abort(Runnable::run);
        } catch (SQLException e) {
            Log.causes(e);
        }
    }
}
