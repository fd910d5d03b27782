package moverwatch.schema;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.Statement;
import javax.sql.DataSource;
import moverwatch.db.Connector;
import moverwatch.db.Database;

/** Lets a test step in at each statement and commit. */
final class RoundTrips {
    @FunctionalInterface
    interface Hook {
        Object around(String sql, Trip trip) throws Exception;
    }

    /** Only a statement that was not prepared can be sent as another text. */
    @FunctionalInterface
    interface Trip {
        Object send(String sql) throws Exception;
    }

    private RoundTrips() {}

    static Database through(DataSource real, Hook hook) {
        return new Database(new Connector(() -> watch(Connection.class, real.getConnection(), "COMMIT", hook)));
    }

    private static <T> T watch(Class<T> type, Object real, String text, Hook hook) {
        return type.cast(Proxy.newProxyInstance(
                RoundTrips.class.getClassLoader(), new Class<?>[] {type}, (self, method, arguments) -> {
                    String given = arguments != null && arguments[0] instanceof String sql ? sql : null;
                    if (method.getName().startsWith("execute")
                            || method.getName().equals("commit")) {
                        return hook.around(
                                given == null ? text : given,
                                sql -> call(real, method, given == null ? arguments : new Object[] {sql}));
                    }
                    Object result = call(real, method, arguments);
                    return result instanceof Statement
                            ? watch(method.getReturnType(), result, String.valueOf(given), hook)
                            : result;
                }));
    }

    private static Object call(Object real, Method method, Object[] arguments) throws Exception {
        try {
            return method.invoke(real, arguments);
        } catch (InvocationTargetException e) {
            throw e.getCause() instanceof Exception cause ? cause : e;
        }
    }
}
