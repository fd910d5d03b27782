package moverwatch.sandbox.db;

import java.sql.ResultSet;
import java.sql.Types;
import java.util.Arrays;
import java.util.regex.Pattern;
import org.h2.tools.SimpleResultSet;
import org.jspecify.annotations.Nullable;

/** A procedure's result set, built row by row. */
final class Answer {
    private final SimpleResultSet rows = new SimpleResultSet();

    /** Takes columns such as "LastLsn lsn, ChangeRows bigint". */
    Answer(String columns) {
        Pattern.compile("([\\w$]+) (\\w+)").matcher(columns).results().forEach(column -> {
            String name = column.group(1);
            switch (column.group(2)) {
                case "lsn" -> rows.addColumn(name, Types.BINARY, 10, 0);
                case "time" -> rows.addColumn(name, Types.TIMESTAMP, 23, 3);
                case "bit" -> rows.addColumn(name, Types.BOOLEAN, 1, 0);
                case "int" -> rows.addColumn(name, Types.INTEGER, 32, 0);
                case "bigint" -> rows.addColumn(name, Types.BIGINT, 64, 0);
                default -> rows.addColumn(name, Types.VARCHAR, Integer.MAX_VALUE, 0);
            }
        });
    }

    void add(@Nullable Object... values) {
        rows.addRow(Arrays.stream(values).map(Sql::plain).toArray());
    }

    /** The result, with this as its last row. */
    ResultSet endingIn(@Nullable Object... values) {
        add(values);
        return rows;
    }

    ResultSet rows() {
        return rows;
    }
}
