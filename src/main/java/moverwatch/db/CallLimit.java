package moverwatch.db;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Set;
import java.util.function.Supplier;
import moverwatch.base.Log;
import moverwatch.base.LongWait;
import moverwatch.base.Text;
import org.jspecify.annotations.Nullable;

/**
 * Gives each statement, commit and rollback a limit as a whole; the socket's starts again with every byte. Each fetch
 * from a result has that limit anew, so a long read goes on for as long as it makes progress.
 */
final class CallLimit implements Interceptor {
    private static final int SHOWN = 200;
    private static final Set<String> ROUND_TRIPS = Set.of("commit", "rollback", "getMoreResults");

    private final Connection connection;
    private final LongWait calls;
    private final Runnable abort = this::abort;

    CallLimit(Connection connection, Duration limit) {
        this.connection = connection;
        calls = new LongWait(limit);
    }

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
        Object result;
        if (method.startsWith("execute") || ROUND_TRIPS.contains(method)) {
            LongWait wait = calls.begin(() -> "the database: " + (sql.isEmpty() ? method : shown(sql)), abort);
            try (wait) {
                result = invocation.proceed();
            }
        } else {
            result = invocation.proceed();
        }
        return result instanceof ResultSet rows ? watch(rows, sql) : result;
    }

    /** The driver reads a row's values only when they are asked for, so any call may wait for the network. */
    @SuppressWarnings("ReferenceEquality") // A proxy is equal only to itself.
    private Object watch(ResultSet rows, String sql) {
        Supplier<String> what = () -> "the rest of a result from the database: " + shown(sql);
        var byRow = new WatchedResult(rows, () -> calls.begin(what, abort), calls::close);
        return Proxy.newProxyInstance(
                CallLimit.class.getClassLoader(), new Class<?>[] {ResultSet.class}, (self, method, arguments) -> {
                    if (method.getName().equals("equals")) {
                        return self == arguments[0];
                    }
                    if (arguments != null && arguments[0] == WatchedResult.class) {
                        return method.getName().equals("unwrap") ? byRow : true;
                    }
                    // Or each call would check its caller's access.
                    method.trySetAccessible();
                    LongWait wait = calls.begin(what, abort);
                    try (wait) {
                        return method.invoke(rows, arguments);
                    } catch (InvocationTargetException e) {
                        throw e.getTargetException();
                    }
                });
    }

    private static String shown(String sql) {
        return Text.clip(StatementLog.withoutLiterals(sql), SHOWN);
    }

    private void abort() {
        try {
            connection.abort(Runnable::run);
        } catch (SQLException e) {
            Log.causes(e);
        }
    }
}
