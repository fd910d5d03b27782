package moverwatch.bench;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;

/** The least that any reader of the table does: one query, whose every value it gets and throws away. */
public final class BareReader {
    private BareReader() {}

    /** Takes the number of rows that there must be. */
    public static void main(String[] arguments) throws SQLException {
        String url = System.getenv("MOVERWATCH_SQL_URL");
        long rows = 0;
        try (Connection connection = DriverManager.getConnection(
                        url + (url.startsWith("jdbc:sqlserver:") ? ";packetSize=16000" : ""),
                        System.getenv("MOVERWATCH_SQL_USER"),
                        System.getenv("MOVERWATCH_SQL_PASSWORD"));
                Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery("SELECT * FROM " + Backlog.TABLE)) {
            int columns = row.getMetaData().getColumnCount();
            for (; row.next(); rows++) {
                for (int column = 1; column <= columns; column++) {
                    row.getObject(column);
                }
            }
        }
        System.exit(rows == Long.parseLong(arguments[0]) ? 0 : 1);
    }
}
