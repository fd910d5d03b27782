package moverwatch.db;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/** Stands between a caller and a connection with its statements. Result sets are left alone, for speed. */
@FunctionalInterface
public interface Interceptor {
    /** The call as the driver would have got it. */
    @FunctionalInterface
    interface Invocation {
        @Nullable
        Object proceed() throws Throwable;
    }

    /** Makes one call. {@code sql} is the statement that is prepared or run, and empty if the call concerns none. */
    @Nullable
    Object intercept(String method, String sql, Invocation invocation) throws Throwable;

    default Connection around(Connection connection) {
        return (Connection) proxy(Connection.class, connection, "");
    }

    @SuppressWarnings("ReferenceEquality") // A proxy is equal only to itself.
    private Object proxy(Class<?> type, Object target, String prepared) {
        return Proxy.newProxyInstance(
                Interceptor.class.getClassLoader(), new Class<?>[] {type}, (self, method, arguments) -> {
                    String name = method.getName();
                    boolean takesSql = name.startsWith("execute") || name.startsWith("prepare");
                    String sql = takesSql && arguments != null ? (String) arguments[0] : prepared;
                    if (name.equals("equals")) {
                        return self == arguments[0];
                    }
                    Object result = intercept(name, sql, () -> {
                        try {
                            return method.invoke(target, arguments);
                        } catch (InvocationTargetException e) {
                            throw e.getTargetException();
                        }
                    });
                    return result instanceof Statement && Statement.class.isAssignableFrom(method.getReturnType())
                            ? proxy(method.getReturnType(), result, sql)
                            : result;
                });
    }
}
