package moverwatch.sandbox.db;

import static java.util.Comparator.comparing;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import moverwatch.config.TableName;
import org.h2.table.Column;
import org.h2.util.HasSQL;
import org.h2.value.TypeInfo;
import org.h2.value.Value;

/**
 * An H2 column as SQL Server's catalog would describe it.
 *
 * @param id 0 until the column is given one
 * @param declaration its type in H2's words
 * @param keyOrdinal its place in the primary key, or 0
 */
record H2Column(
        int id,
        String name,
        String typeName,
        int maxLength,
        String declaration,
        boolean computed,
        int keyOrdinal,
        boolean uniquelyIndexed) {
    private static final Set<String> OLD_LARGE_TYPES = Set.of("text", "ntext", "image");

    static H2Column of(Column column, int keyOrdinal, boolean uniquelyIndexed) {
        TypeInfo type = column.getType();
        var domain = column.getDomain();
        String typeName = domain == null || domain.getName().equals("sysname") ? typeName(type) : domain.getName();
        return new H2Column(
                H2Catalog.numbers(column.getComment())[0],
                column.getName(),
                typeName,
                OLD_LARGE_TYPES.contains(typeName) ? 16 : maxLength(type),
                (domain == null ? type : domain).getSQL(HasSQL.DEFAULT_SQL_FLAGS),
                column.isGenerated(),
                keyOrdinal,
                uniquelyIndexed);
    }

    /** The column that is spelt just so, or else one that differs only in letter case. */
    static Optional<H2Column> bracketed(String name, List<H2Column> columns) {
        return columns.stream()
                .filter(column -> TableName.quote(column.name).equalsIgnoreCase(name))
                .max(comparing(column -> TableName.quote(column.name).equals(name)));
    }

    /** text, ntext and image, which have no before-image at all. */
    boolean isOldLargeType() {
        return OLD_LARGE_TYPES.contains(typeName);
    }

    boolean isLarge() {
        return maxLength == -1 || isOldLargeType();
    }

    boolean isBinary() {
        return typeName.endsWith("binary") || typeName.equals("image");
    }

    /** H2 does not tell varchar from nvarchar. */
    private static String typeName(TypeInfo type) {
        return switch (type.getValueType()) {
            case Value.BOOLEAN -> "bit";
            case Value.TINYINT -> "tinyint";
            case Value.SMALLINT -> "smallint";
            case Value.INTEGER -> "int";
            case Value.BIGINT -> "bigint";
            case Value.NUMERIC, Value.DECFLOAT -> "decimal";
            case Value.REAL -> "real";
            case Value.DOUBLE -> "float";
            case Value.DATE -> "date";
            case Value.TIME -> "time";
            case Value.TIMESTAMP -> "datetime2";
            case Value.TIMESTAMP_TZ -> "datetimeoffset";
            case Value.UUID -> "uniqueidentifier";
            case Value.CHAR -> "nchar";
            case Value.BINARY -> "binary";
            case Value.VARBINARY, Value.BLOB -> "varbinary";
            default -> "nvarchar";
        };
    }

    private static int maxLength(TypeInfo type) {
        return switch (typeName(type)) {
            case "nvarchar", "nchar" -> type.getPrecision() > 8000 ? -1 : 2 * (int) type.getPrecision();
            case "varbinary", "binary" -> type.getPrecision() > 8000 ? -1 : (int) type.getPrecision();
            case "bit", "tinyint" -> 1;
            case "smallint" -> 2;
            case "date" -> 3;
            case "int", "real" -> 4;
            case "uniqueidentifier" -> 16;
            default -> 8;
        };
    }
}
