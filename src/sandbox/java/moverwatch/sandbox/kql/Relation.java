package moverwatch.sandbox.kql;

import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A checked tabular expression. Nothing is computed until the rows are asked for.
 *
 * @param serialized whether the rows have an order, as prev() and its kin demand
 */
record Relation(List<Column> columns, Supplier<List<Object[]>> rows, boolean serialized) implements Term {
    /** The same, computed at most once however often it is read. */
    Relation shared() {
        return new Relation(columns, new Lazy<>(rows), serialized);
    }

    /** A row with every value missing. */
    static Object[] blank(List<Column> columns) {
        return columns.stream().map(column -> Scalar.missing(column.type())).toArray();
    }

    static Object[] evaluate(List<Scalar> values, Object[] row) {
        Object[] result = new Object[values.size()];
        for (int i = 0; i < result.length; i++) {
            result[i] = values.get(i).on(row);
        }
        return result;
    }

    /** What a hash table files a row under. */
    static @Nullable Object key(List<Scalar> keys, Object[] row) {
        return keys.size() == 1 ? keys.getFirst().on(row) : Arrays.asList(evaluate(keys, row));
    }
}
