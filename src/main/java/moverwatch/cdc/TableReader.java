package moverwatch.cdc;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.math.BigDecimal;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import moverwatch.change.Condenser;
import moverwatch.config.TableName;
import moverwatch.db.Database;
import org.jspecify.annotations.Nullable;

/**
 * Reads some columns of a source table as they are now, and gives the same values as its change table would. It reads at
 * read committed and in short chunks of the key, so the application never waits for it. The result is therefore of no one
 * moment.
 *
 * @param columns with the whole key among them
 */
public record TableReader(Database database, CapturePlan plan, List<SourceTable.Column> columns) {
    private static final int ROWS_PER_CHUNK = 10_000;
    private static final Set<String> CLR_TYPES = Set.of("hierarchyid", "geography", "geometry", "clr");

    /** Hands over each row in the order of the key. The list is used again for the next. Returns their number, and tells {@code chunks} that of each chunk. */
    public long read(Condenser condenser, IntConsumer chunks, Consumer<List<@Nullable Object>> sink) {
        List<@Nullable Object> row = Arrays.asList(new Object[columns.size()]);
        long rows = 0;
        for (int read = ROWS_PER_CHUNK; read == ROWS_PER_CHUNK; rows += read) {
            read = readChunk(rows == 0, row, condenser, sink);
            chunks.accept(read);
        }
        return rows;
    }

    /** Whether the database takes two keys for one, as its collation may. It knows only while there is such a row. */
    public boolean isSameKey(List<@Nullable Object> one, List<@Nullable Object> other) {
        String equal = key().stream().map(column -> compare(column, "=")).collect(joining(" AND "));
        return database.with(handle -> {
            try (PreparedStatement query = handle.getConnection()
                    .prepareStatement("SELECT 1 FROM " + plan.name().quoted() + " WHERE " + equal + " AND " + equal)) {
                for (int i = 0; i < key().size(); i++) {
                    bind(query, i + 1, key().get(i), one);
                    bind(query, key().size() + i + 1, key().get(i), other);
                }
                try (ResultSet found = query.executeQuery()) {
                    return found.next();
                }
            }
        });
    }

    /** {@code row} holds the last row of the chunk before, and afterwards that of this one. */
    private int readChunk(
            boolean first, List<@Nullable Object> row, Condenser condenser, Consumer<List<@Nullable Object>> sink) {
        List<SourceTable.Column> bound = new ArrayList<>();
        String sql = "SELECT TOP " + ROWS_PER_CHUNK + " "
                + columns.stream().map(TableReader::selected).collect(joining(", "))
                + " FROM " + plan.name().quoted() + " t" + (first ? "" : " WHERE " + after(key(), bound)) + " ORDER BY "
                + key().stream()
                        .map(column -> "t." + TableName.quote(column.name()))
                        .collect(joining(", "));
        var count = new AtomicInteger();
        // Plain JDBC, because Jdbi would look for parameters in the names.
        database.stream(handle -> {
            try (PreparedStatement query = handle.getConnection().prepareStatement(sql)) {
                for (int i = 0; i < bound.size(); i++) {
                    bind(query, i + 1, bound.get(i), row);
                }
                try (ResultSet rows = query.executeQuery()) {
                    ValueReader[] readers = new ValueReader[columns.size()];
                    for (int i = 0; i < readers.length; i++) {
                        readers[i] = ValueReader.of(rows.getMetaData(), i + 1, condenser);
                    }
                    while (rows.next()) {
                        for (int i = 0; i < readers.length; i++) {
                            row.set(i, readers[i].read(rows, i + 1));
                        }
                        sink.accept(row);
                        count.incrementAndGet();
                    }
                }
            }
        });
        return count.get();
    }

    /** In a form that lets the server seek on the key's first column. Notes the column of each parameter. */
    private static String after(List<SourceTable.Column> key, List<SourceTable.Column> bound) {
        SourceTable.Column first = key.get(0);
        bound.add(first);
        if (key.size() == 1) {
            return compare(first, ">");
        }
        bound.add(first);
        return compare(first, ">=") + " AND (" + compare(first, ">") + " OR ("
                + after(key.subList(1, key.size()), bound) + "))";
    }

    /** Text is converted to the column's type, except that Unicode would convert a varchar column and change its order. */
    private static String compare(SourceTable.Column column, String operator) {
        String type =
                switch (column.type()) {
                    case "char", "varchar" -> "varchar(8000)";
                    case "uniqueidentifier", "date", "datetime", "smalldatetime", "real" -> column.type();
                    case "datetime2", "time", "datetimeoffset" -> column.type() + "(7)";
                    default -> "";
                };
        return TableName.quote(column.name()) + " " + operator + (type.isEmpty() ? " ?" : " CAST(? AS " + type + ")");
    }

    private void bind(PreparedStatement query, int place, SourceTable.Column column, List<@Nullable Object> row)
            throws SQLException {
        Object value = requireNonNull(row.get(columns.indexOf(column)));
        query.setObject(
                place,
                switch (column.type()) {
                    case "binary", "varbinary", "timestamp" ->
                        LargeValues.HEX.parseHex(value.toString().substring(2));
                    case "decimal", "numeric", "money", "smallmoney" -> new BigDecimal(value.toString());
                    default -> value;
                });
    }

    private static String selected(SourceTable.Column column) {
        String name = TableName.quote(column.name());
        return CLR_TYPES.contains(column.type()) ? "CAST(" + name + " AS nvarchar(max))" : name;
    }

    private List<SourceTable.Column> key() {
        return columns.stream()
                .filter(column -> column.keyOrdinal() > 0)
                .sorted(comparing(SourceTable.Column::keyOrdinal))
                .toList();
    }
}
