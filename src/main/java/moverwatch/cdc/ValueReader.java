package moverwatch.cdc;

import java.math.BigDecimal;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Types;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Reads one column of a change table as an exact value that does not depend on the JVM's zone or locale. */
@FunctionalInterface
public interface ValueReader {
    @Nullable
    Object read(ResultSet row, int column) throws SQLException;

    /** By the result's own types, because ALTER COLUMN reaches the change table at a time of its own. */
    static ValueReader of(ResultSetMetaData result, int index, LargeValues largeValues) throws SQLException {
        boolean large = result.getPrecision(index) > 8000;
        ValueReader largeText = (row, column) -> largeValues.text(row.getCharacterStream(column));
        return switch (result.getColumnType(index)) {
            case Types.TINYINT, Types.SMALLINT, Types.INTEGER, Types.BIGINT ->
                (row, column) -> {
                    long number = row.getLong(column);
                    return row.wasNull() ? null : number;
                };
            case Types.CHAR, Types.VARCHAR -> large ? largeText : ResultSet::getString;
            case Types.NCHAR, Types.NVARCHAR -> large ? largeText : DriverText.reader(result);
            case Types.LONGVARCHAR, Types.LONGNVARCHAR, Types.CLOB, Types.NCLOB, Types.SQLXML -> largeText;
            case Types.VARBINARY, Types.LONGVARBINARY, Types.BLOB ->
                (row, column) -> largeValues.binary(row.getBinaryStream(column));
            case Types.BIT, Types.BOOLEAN ->
                (row, column) -> {
                    boolean flag = row.getBoolean(column);
                    return row.wasNull() ? null : flag;
                };
            case Types.DECIMAL, Types.NUMERIC -> (row, column) -> exact(row.getBigDecimal(column));
            case Types.DATE -> as(LocalDate.class);
            case Types.TIME -> as(LocalTime.class);
            case Types.TIMESTAMP -> as(LocalDateTime.class);
            default -> (row, column) -> exact(DriverTimes.read(row, column));
        };
    }

    private static ValueReader as(Class<?> type) {
        return (row, column) -> exact(row.getObject(column, type));
    }

    /** As ISO_LOCAL_TIME writes it, which takes several times as long. */
    private static String iso(LocalTime time) {
        String text = time.toString();
        if (time.getNano() == 0) {
            return time.getSecond() == 0 ? text + ":00" : text;
        }
        int end = text.length();
        while (text.charAt(end - 1) == '0') {
            end--;
        }
        return text.substring(0, end);
    }

    /** What JSON cannot hold exactly becomes text.  */
    private static @Nullable Object exact(@Nullable Object value) {
        if (value == null || value instanceof Boolean || value instanceof Double || value instanceof Float) {
            return value;
        } else if (value instanceof BigDecimal decimal) {
            return decimal.toPlainString();
        } else if (value instanceof Number number) {
            return number.longValue();
        } else if (value instanceof LocalDateTime time) {
            return time.toLocalDate() + "T" + iso(time.toLocalTime());
        } else if (value instanceof LocalTime time) {
            return iso(time);
        } else if (value instanceof OffsetDateTime time) {
            return DateTimeFormatter.ISO_OFFSET_DATE_TIME.format(time);

        } else if (value instanceof byte[] bytes) {
            return "0x" + LargeValues.HEX.formatHex(bytes);
        } else if (value instanceof UUID id) {
            return id.toString().toUpperCase(Locale.ROOT);
        }
        return value.toString();
    }
}
