package moverwatch.sandbox.db;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import moverwatch.config.TableName;
import org.h2.index.Index;
import org.h2.table.Column;
import org.h2.table.Table;

/** An H2 table as it is now. */
record H2Table(int id, TableName name, List<H2Column> columns) {
    static H2Table of(Table table) {
        List<Column> key = List.of();
        Set<Column> unique = new HashSet<>();
        for (Index index : table.getIndexes()) {
            if (index.getIndexType().isPrimaryKey()) {
                key = List.of(index.getColumns());
            }
            if (index.getIndexType().isUnique()) {
                unique.addAll(List.of(index.getColumns()));
            }
        }
        List<H2Column> columns = new ArrayList<>();
        for (Column column : table.getColumns()) {
            columns.add(H2Column.of(column, key.indexOf(column) + 1, unique.contains(column)));
        }
        return new H2Table(H2Catalog.numbers(table.getComment())[0], H2Catalog.nameOf(table), columns);
    }

    String quoted() {
        return Sql.quote(name.schema()) + "." + Sql.quote(name.name());
    }

    Optional<H2Column> column(int columnId) {
        return columns.stream().filter(column -> column.id() == columnId).findFirst();
    }

    Optional<H2Column> column(String columnName) {
        return H2Column.bracketed(TableName.quote(columnName), columns);
    }
}
