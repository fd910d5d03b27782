package moverwatch.cdc;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16LE;

import com.microsoft.sqlserver.jdbc.ISQLServerResultSetMetaData;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * Reads nchar and nvarchar. For each value, mssql-jdbc's {@code getString} sets up a charset decoder, which costs more
 * than decoding a name does. Its {@code getBytes} gives the UTF-16 that the server sent.
 */
final class DriverText {
    private DriverText() {}

    static ValueReader reader(ResultSetMetaData result) throws SQLException {
        return result.isWrapperFor(ISQLServerResultSetMetaData.class)
                ? (row, column) -> decode(row.getBytes(column))
                : ResultSet::getString;
    }

    static @Nullable String decode(byte @Nullable [] utf16) {
        if (utf16 == null) {
            return null;
        }
        byte[] latin = new byte[utf16.length / 2];
        int beyondLatin = utf16.length % 2;
        for (int i = 0; i < latin.length; i++) {
            latin[i] = utf16[2 * i];
            beyondLatin |= utf16[2 * i + 1];
        }
        return beyondLatin == 0 ? new String(latin, ISO_8859_1) : new String(utf16, UTF_16LE);
    }
}
