package moverwatch.sandbox.db;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import org.jspecify.annotations.Nullable;

/** H2 copies a procedure's result through java.sql's times, which know only milliseconds and the JVM's zone. */
final class ExactTimes {
    private ExactTimes() {}

    /** The same rows, giving java.time values instead. */
    static ResultSet of(ResultSet rows) {
        return (ResultSet) Proxy.newProxyInstance(
                ExactTimes.class.getClassLoader(), new Class<?>[] {ResultSet.class}, (self, method, arguments) -> {
                    if (method.getName().equals("getObject")
                            && arguments.length == 1
                            && arguments[0] instanceof Integer column) {
                        return value(rows, column);
                    }
                    try {
                        return method.invoke(rows, arguments);
                    } catch (InvocationTargetException e) {
                        throw e.getTargetException();
                    }
                });
    }

    private static @Nullable Object value(ResultSet row, int column) throws SQLException {
        Object value = row.getObject(column);
        if (value instanceof java.sql.Timestamp) {
            return row.getObject(column, LocalDateTime.class);
        }
        if (value instanceof java.sql.Date) {
            return row.getObject(column, LocalDate.class);
        }
        return value instanceof java.sql.Time ? row.getObject(column, LocalTime.class) : value;
    }
}
