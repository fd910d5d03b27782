package moverwatch.sandbox.db;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import moverwatch.change.Lsn;
import org.h2.engine.SessionLocal;
import org.h2.jdbc.JdbcConnection;
import org.jspecify.annotations.Nullable;

/** Short forms of JDBC calls. Jdbi would cost more to set up than the rest of an in-memory sandbox. */
record Sql(Connection connection) {
    @FunctionalInterface
    interface Reader<T> {
        T read(ResultSet row) throws SQLException;
    }

    void run(String sql, @Nullable Object... values) throws SQLException {
        try (PreparedStatement statement = prepare(sql, values)) {
            statement.execute();
        }
    }

    <T> List<T> list(String sql, Reader<T> reader, @Nullable Object... values) throws SQLException {
        try (ResultSet rows = query(sql, values)) {
            List<T> found = new ArrayList<>();
            while (rows.next()) {
                found.add(reader.read(rows));
            }
            return found;
        }
    }

    /** The first column of the first row. */
    <T> @Nullable T value(Class<T> type, String sql, @Nullable Object... values) throws SQLException {
        try (ResultSet rows = query(sql, values)) {
            return rows.next() ? rows.getObject(1, type) : null;
        }
    }

    @Nullable
    Lsn lsn(String sql, @Nullable Object... values) throws SQLException {
        byte[] bytes = value(byte[].class, sql, values);
        return bytes == null ? null : Lsn.of(bytes);
    }

    ResultSet query(String sql, @Nullable Object... values) throws SQLException {
        PreparedStatement statement = prepare(sql, values);
        statement.closeOnCompletion();
        return statement.executeQuery();
    }

    private PreparedStatement prepare(String sql, @Nullable Object... values) throws SQLException {
        PreparedStatement statement = connection.prepareStatement(sql);
        for (int i = 0; i < values.length; i++) {
            statement.setObject(i + 1, plain(values[i]));
        }
        return statement;
    }

    static @Nullable Object plain(@Nullable Object value) {
        return value instanceof Lsn lsn ? lsn.bytes() : value;
    }

    /** H2 has no escape inside brackets, so names go in double quotes. */
    static String quote(String name) {
        return '"' + name.replace("\"", "\"\"") + '"';
    }

    /** An error under SQL Server's number. */
    static SQLException error(int number, String message) {
        return new SQLException(message, "S0001", number);
    }

    static SessionLocal session(Connection embedded) {
        return (SessionLocal) ((JdbcConnection) embedded).getSession();
    }
}
