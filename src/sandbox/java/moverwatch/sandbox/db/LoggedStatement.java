package moverwatch.sandbox.db;

import java.sql.Blob;
import java.sql.Clob;
import java.sql.SQLException;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The statement that is now writing to a tracked table.
 *
 * @param limited the ids of the columns that {@code max text repl size} applies to
 */
record LoggedStatement(long id, H2Table table, List<Integer> limited, long textLimit) {
    /** A row as text, indexed by column id. Computed columns are never in the log. */
    @Nullable
    String @Nullable [] image(Object @Nullable [] row) throws SQLException {
        if (row == null) {
            return null;
        }
        int lastId = table.columns().stream().mapToInt(H2Column::id).max().orElse(0);
        @Nullable String[] image = new String[lastId + 1];
        for (int i = 0; i < row.length; i++) {
            H2Column column = table.columns().get(i);
            if (column.id() > 0 && !column.computed()) {
                image[column.id()] = text(row[i]);
            }
        }
        return image;
    }

    /** SQL Server records an update of a key or a uniquely indexed column as a delete and an insert. */
    boolean isDeferred(Object @Nullable [] before, Object @Nullable [] after) {
        return before != null
                && after != null
                && IntStream.range(0, before.length)
                        .anyMatch(i ->
                                table.columns().get(i).uniquelyIndexed() && !Objects.deepEquals(before[i], after[i]));
    }

    void checkTextLimit(@Nullable String @Nullable [] before, @Nullable String[] after) throws SQLException {
        for (H2Column column : table.columns()) {
            String value = limited.contains(column.id()) && column.isLarge() ? after[column.id()] : null;
            if (value != null && (before == null || !value.equals(before[column.id()]))) {
                long bytes = column.isBinary() ? value.length() / 2 : value.length() * 2L;
                if (bytes > textLimit) {
                    throw Sql.error(
                            7139, "A value of " + bytes + " bytes exceeds 'max text repl size', " + textLimit + ".");
                }
            }
        }
    }

    private static @Nullable String text(@Nullable Object value) throws SQLException {
        if (value instanceof Clob clob) {
            return clob.getSubString(1, (int) clob.length());
        }
        if (value instanceof Blob blob) {
            return text(blob.getBytes(1, (int) blob.length()));
        }
        if (value instanceof OffsetDateTime time) {
            // Its own text leaves out zero seconds, which H2 cannot read before an offset.
            return DateTimeFormatter.ISO_OFFSET_DATE_TIME.format(time);
        }
        return value instanceof byte[] bytes ? HexFormat.of().formatHex(bytes) : Objects.toString(value, null);
    }
}
