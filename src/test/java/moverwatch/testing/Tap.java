package moverwatch.testing;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import javax.sql.DataSource;
import moverwatch.change.Lsn;
import moverwatch.change.LsnRange;
import moverwatch.config.TableName;

/** Watches the daemon read ChangeStreaming_Changes, and lets a test step in. */
public final class Tap {
    /** Called with 0 before a read, and then with each row's number before that row is fetched. */
    @FunctionalInterface
    public interface Step {
        void at(int row) throws SQLException;
    }

    private final DataSource real;
    private final List<LsnRange> reads = new ArrayList<>();
    private final List<String> interruptions = new ArrayList<>();
    private final Map<String, Action> beforeReading = new HashMap<>();
    private Step step = row -> {};

    /** Something that a test does in the database's place. */
    @FunctionalInterface
    public interface Action {
        void run() throws SQLException;
    }

    /** Likewise, given a statement's text. */
    @FunctionalInterface
    public interface OnStatement {
        void see(String sql) throws SQLException;
    }

    private OnStatement onStatement = sql -> {};

    public void beforePreparing(OnStatement action) {
        onStatement = action;
    }

    public Tap(DataSource real) {
        this.real = real;
    }

    /** Does this the first time that a read gets to the row. */
    public void once(int row, Step action) {
        step = reached -> {
            if (reached == row) {
                step = later -> {};
                action.at(reached);
            }
        };
    }

    /** Does this before every read of a table in dbo. */
    public void before(String table, Action action) {
        beforeReading.put(new TableName("dbo", table).quoted(), action);
    }

    public List<LsnRange> reads() {
        return reads;
    }

    /** Statements that were sent on a connection while its changes were being read. */
    public List<String> interruptions() {
        return interruptions;
    }

    public DataSource dataSource() {
        return proxy(DataSource.class, (method, arguments) -> {
            Object result = method.invoke(real, arguments);
            return result instanceof Connection connection ? watch(connection) : result;
        });
    }

    private Connection watch(Connection connection) {
        var reading = new AtomicBoolean();
        return proxy(Connection.class, (method, arguments) -> {
            Object result = method.invoke(connection, arguments);
            if (!(result instanceof PreparedStatement statement)) {
                return result;
            }
            String sql = (String) arguments[0];
            onStatement.see(sql);
            if (reading.get()) {
                interruptions.add(sql);
            }
            return sql.startsWith("{call dbo.ChangeStreaming_Changes(") ? watch(statement, reading) : statement;
        });
    }

    private PreparedStatement watch(PreparedStatement statement, AtomicBoolean reading) {
        List<Lsn> bounds = new ArrayList<>();
        return proxy(PreparedStatement.class, (method, arguments) -> {
            switch (method.getName()) {
                case "setObject" ->
                    beforeReading
                            .getOrDefault(String.valueOf(arguments[1]), () -> {})
                            .run();
                case "setBytes" -> bounds.add(Lsn.of((byte[]) arguments[1]));
                case "execute" -> {
                    reads.add(new LsnRange(bounds.getFirst(), bounds.get(1)));
                    step.at(0);
                    reading.set(true);
                }
                case "close" -> reading.set(false);
                default -> {}
            }
            Object result = method.invoke(statement, arguments);
            return result instanceof ResultSet rows ? watch(rows) : result;
        });
    }

    private ResultSet watch(ResultSet rows) {
        var row = new AtomicInteger();
        return proxy(ResultSet.class, (method, arguments) -> {
            if (method.getName().equals("next")) {
                step.at(row.incrementAndGet());
            }
            return method.invoke(rows, arguments);
        });
    }

    private interface Handler {
        Object handle(Method method, Object[] arguments) throws ReflectiveOperationException, SQLException;
    }

    private static <T> T proxy(Class<T> type, Handler handler) {
        return type.cast(Proxy.newProxyInstance(
                Tap.class.getClassLoader(), new Class<?>[] {type}, (self, method, arguments) -> {
                    try {
                        return handler.handle(method, arguments);
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                }));
    }
}
