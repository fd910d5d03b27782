package moverwatch.cdc;

import java.sql.Date;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Time;
import java.sql.Timestamp;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.Calendar;
import java.util.GregorianCalendar;
import java.util.Locale;
import java.util.TimeZone;
import microsoft.sql.DateTimeOffset;
import org.jspecify.annotations.Nullable;

/**
 * The values that mssql-jdbc hands over only as java.sql types: datetimeoffset, and times inside sql_variant. Those
 * count in the Julian calendar before 1582, and by default pass through the JVM's zone, which skips some times.
 */
final class DriverTimes {
    private DriverTimes() {}

    /** As a java.time value if it is one of those, and otherwise as it is. */
    static @Nullable Object read(ResultSet row, int column) throws SQLException {
        Object value = row.getObject(column);
        return switch (value) {
            case DateTimeOffset time ->
                inUtc(time.getTimestamp())
                        .atOffset(ZoneOffset.UTC)
                        .withOffsetSameInstant(ZoneOffset.ofTotalSeconds(60 * time.getMinutesOffset()));
            case Timestamp _ -> inUtc(row.getTimestamp(column, utc()));
            case Date _ ->
                inUtc(new Timestamp(row.getDate(column, utc()).getTime())).toLocalDate();
            case Time _ -> row.getObject(column, LocalTime.class);
            case null, default -> value;
        };
    }

    private static LocalDateTime inUtc(Timestamp time) {
        Calendar fields = utc();
        fields.setTime(time);
        return LocalDateTime.of(
                fields.get(Calendar.YEAR),
                fields.get(Calendar.MONTH) + 1,
                fields.get(Calendar.DAY_OF_MONTH),
                fields.get(Calendar.HOUR_OF_DAY),
                fields.get(Calendar.MINUTE),
                fields.get(Calendar.SECOND),
                time.getNanos());
    }

    private static Calendar utc() {
        return new GregorianCalendar(TimeZone.getTimeZone(ZoneOffset.UTC), Locale.ROOT);
    }
}
