package moverwatch.contract;

import static java.util.stream.Collectors.joining;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import moverwatch.change.Lsn;

/** A result row. Names ignore letter case, binary(10) is an {@link Lsn} and a time is a {@link LocalDateTime}. */
public record SqlRow(List<String> columns, List<Object> values) {
    static SqlRow read(ResultSet row) throws SQLException {
        List<String> columns = new ArrayList<>();
        List<Object> values = new ArrayList<>();
        for (int i = 1; i <= row.getMetaData().getColumnCount(); i++) {
            columns.add(row.getMetaData().getColumnLabel(i));
            Object value = row.getObject(i);
            if (value instanceof Timestamp) {
                value = row.getObject(i, LocalDateTime.class);
            }
            values.add(value instanceof byte[] bytes && bytes.length == 10 ? Lsn.of(bytes) : value);
        }
        return new SqlRow(columns, values);
    }

    public Object get(String column) {
        for (int i = 0; i < columns.size(); i++) {
            if (columns.get(i).equalsIgnoreCase(column)) {
                return values.get(i);
            }
        }
        throw new AssertionError("No column " + column + " among " + columns);
    }

    public Lsn lsn(String column) {
        return (Lsn) get(column);
    }

    /** The values of some columns with spaces between, for short assertions. */
    public String show(String... names) {
        return Stream.of(names).map(name -> String.valueOf(get(name))).collect(joining(" "));
    }
}
