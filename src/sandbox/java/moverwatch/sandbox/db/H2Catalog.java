package moverwatch.sandbox.db;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import moverwatch.config.TableName;
import org.h2.engine.SessionLocal;
import org.h2.table.Table;
import org.jspecify.annotations.Nullable;

/**
 * Finds tables, and gives them and their columns ids that last as SQL Server's do. H2 copies a table to alter it, and
 * its comments survive that and a rename. So a column's comment is its id, and a table's is its id and its last
 * column id.
 */
final class H2Catalog {
    private static final Pattern NUMBERS = Pattern.compile("(\\d{1,9})(?: (\\d{1,9}))?");
    private static final Set<String> SYSTEM_SCHEMAS = Set.of("sys", "cdc", "sandbox");
    private static final Pattern COPY_BEING_ALTERED = Pattern.compile(".*_COPY_\\d+_\\d+");

    private final Sql sql;
    private final ServerSettings settings;
    private List<H2Table> all = List.of();
    private @Nullable Object allFor;

    H2Catalog(Sql sql, ServerSettings settings) {
        this.sql = sql;
        this.settings = settings;
    }

    static int[] numbers(@Nullable String comment) {
        Matcher found = NUMBERS.matcher(String.valueOf(comment));
        return found.matches()
                ? new int[] {Integer.parseInt(found.group(1)), Integer.parseInt(Objects.toString(found.group(2), "0"))}
                : new int[2];
    }

    static TableName nameOf(Table table) {
        return new TableName(table.getSchema().getName(), table.getName());
    }

    /** The user's tables. H2 reads a view again for each row that joins it, so they are kept for one statement. */
    @SuppressWarnings("ReferenceEquality")
    List<H2Table> all(SessionLocal caller) throws SQLException {
        // Each statement has its own object for its start time.
        Object statement = caller.getCommandStartOrEnd();
        if (statement != allFor) {
            all = numbered(tables().filter(table -> !SYSTEM_SCHEMAS.contains(
                                    table.getSchema().getName())
                            && !COPY_BEING_ALTERED.matcher(table.getName()).matches())
                    .toList());
            allFor = statement;
        }
        return all;
    }

    /** Every table of that name, whatever its letter case. */
    List<H2Table> named(TableName name) throws SQLException {
        return numbered(tables(name));
    }

    private List<H2Table> numbered(List<Table> tables) throws SQLException {
        List<H2Table> found = new ArrayList<>();
        for (Table table : tables) {
            numberColumns(table);
            found.add(H2Table.of(table));
        }
        return found;
    }

    /** The table that a T-SQL name means. */
    Optional<H2Table> named(@Nullable String text) throws SQLException {
        Optional<TableName> name = Optional.ofNullable(text).flatMap(TableName::parse);
        return name.isEmpty() ? Optional.empty() : named(name.get()).stream().findFirst();
    }

    Optional<H2Table> withId(int id) {
        return tables().filter(table -> numbers(table.getComment())[0] == id)
                .findFirst()
                .map(H2Table::of);
    }

    /** The id of a table, a view or a procedure. */
    @Nullable
    Integer objectId(TableName name) throws SQLException {
        for (Table table : tables(name)) {
            if (numbers(table.getComment())[0] == 0) {
                comment(table, settings.nextObjectId(), 0);
            }
            return numbers(table.getComment())[0];
        }
        var schema = session().getDatabase().findSchema(name.schema());
        if (schema == null) {
            return null;
        }
        var view = schema.findTableOrView(session(), name.name());
        var other = view == null ? schema.findFunction(name.name()) : view;
        return other == null ? null : other.getId();
    }

    List<H2Column> columnsOf(ChangeTable instance) {
        var cdc = session().getDatabase().getSchema("cdc");
        List<H2Column> all = H2Table.of(cdc.getTableOrView(session(), instance.name() + "_CT"))
                .columns();
        return all.subList(5, all.size() - 1);
    }

    private void numberColumns(Table table) throws SQLException {
        int[] stored = numbers(table.getComment());
        int last = stored[1];
        H2Table source = H2Table.of(table);
        for (H2Column column : source.columns()) {
            if (column.id() == 0) {
                last++;
                sql.run("COMMENT ON COLUMN " + source.quoted() + "." + Sql.quote(column.name()) + " IS '" + last + "'");
            }
        }
        if (last != stored[1]) {
            comment(table, stored[0] == 0 ? settings.nextObjectId() : stored[0], last);
        }
    }

    private void comment(Table table, int id, int lastColumnId) throws SQLException {
        sql.run("COMMENT ON TABLE " + H2Table.of(table).quoted() + " IS '" + id + " " + lastColumnId + "'");
    }

    private List<Table> tables(TableName name) {
        return tables().filter(table -> nameOf(table).matches(name)).toList();
    }

    private Stream<Table> tables() {
        var database = session().getDatabase();
        return database.getAllSchemasNoMeta().stream()
                .filter(schema -> schema.getId() >= 0)
                .flatMap(schema -> schema.getAllTablesAndViews(null).stream())
                .filter(table -> !table.isView());
    }

    private SessionLocal session() {
        return Sql.session(sql.connection());
    }
}
