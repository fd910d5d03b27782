package moverwatch.bench;

import java.io.IOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;

/** The least that any reader of a table does: one query, whose every value it gets and throws away. */
public final class BareReader {
    static final String NAME = "a bare JDBC read";

    private BareReader() {}

    static Child start(Site site, String table, long rows) throws IOException {
        return new Child(
                List.of(
                        "@jvm.options",
                        "-Xmx64m",
                        "-cp",
                        "target/test-classes:target/moverwatch.jar",
                        BareReader.class.getName(),
                        table,
                        String.valueOf(rows)),
                site.environment);
    }

    /** Takes a table, and the number of rows that it must have. */
    public static void main(String[] arguments) throws SQLException {
        String url = System.getenv("MOVERWATCH_SQL_URL");
        long rows = 0;
        try (Connection connection = DriverManager.getConnection(
                        url + (url.startsWith("jdbc:sqlserver:") ? ";packetSize=16000" : ""),
                        System.getenv("MOVERWATCH_SQL_USER"),
                        System.getenv("MOVERWATCH_SQL_PASSWORD"));
                Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery("SELECT * FROM " + arguments[0])) {
            int columns = row.getMetaData().getColumnCount();
            for (; row.next(); rows++) {
                for (int column = 1; column <= columns; column++) {
                    row.getObject(column);
                }
            }
        }
        System.exit(rows == Long.parseLong(arguments[1]) ? 0 : 1);
    }
}
