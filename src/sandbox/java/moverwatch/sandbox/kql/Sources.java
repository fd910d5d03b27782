package moverwatch.sandbox.kql;

import static moverwatch.sandbox.kql.KqlType.BOOL;
import static moverwatch.sandbox.kql.KqlType.DATETIME;
import static moverwatch.sandbox.kql.KqlType.STRING;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Tables that are written out in the query. */
final class Sources {
    private Sources() {}

    static Relation print(KustoParser.PrintContext print, Scope scope) {
        var header = new Header();
        List<Scalar> values = new ArrayList<>();
        for (var item : print.item()) {
            Scalar value = Expressions.scalar(item.expr(), scope).named("print_" + values.size());
            header.add(item, value);
            values.add(value);
        }
        return new Relation(
                header.columns(), () -> Collections.singletonList(Relation.evaluate(values, new Object[0])), true);
    }

    static Relation datatable(KustoParser.DatatableContext table) {
        var header = new Header();
        for (var declared : table.declared()) {
            Column column = Names.declared(declared);
            header.declare(column.name(), column.type(), declared);
        }
        List<Column> columns = header.columns();
        var cells = table.constant();
        if (cells.size() % columns.size() != 0) {
            throw Refuse.semantic(table, cells.size() + " values do not fill rows of " + columns.size() + " columns");
        }
        List<Object[]> rows = new ArrayList<>();
        for (var cell = cells.iterator(); cell.hasNext(); ) {
            rows.add(columns.stream()
                    .map(column -> value(cell.next(), column.type()))
                    .map(Scalar::value)
                    .toArray());
        }
        return new Relation(columns, () -> rows, true);
    }

    private static Scalar value(KustoParser.ConstantContext cell, KqlType type) {
        Scalar value = Literals.of(cell);
        boolean lenient = (type == DATETIME && value.type() == STRING) || (type == BOOL && value.isWhole());
        return lenient ? value.to(type) : Conversions.implicit(value, type, cell);
    }
}
