package moverwatch.sandbox.kql;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** sort and top. Rows that tie keep their order. */
final class Sorting {
    private final List<Scalar> keys = new ArrayList<>();
    private final List<Direction> directions = new ArrayList<>();

    private record Direction(boolean ascending, boolean nullsFirst) {
        int compare(@Nullable Object a, @Nullable Object b) {
            if (a == null || b == null || Comparisons.isNaN(a) || Comparisons.isNaN(b)) {
                return nullsFirst ? rank(a) - rank(b) : rank(b) - rank(a);
            }
            return ascending ? Comparisons.order(a, b) : Comparisons.order(b, a);
        }

        /** NaN stands between null and the numbers. */
        private static int rank(@Nullable Object value) {
            return value == null ? 0 : Comparisons.isNaN(value) ? 1 : 2;
        }
    }

    private final class Entry implements Comparable<Entry> {
        private final Object[] row;
        private final Object[] values;
        private final int position;

        Entry(Object[] row, int position) {
            this.row = row;
            this.values = Relation.evaluate(keys, row);
            this.position = position;
        }

        @Override
        public int compareTo(Entry other) {
            for (int i = 0; i < values.length; i++) {
                int order = directions.get(i).compare(values[i], other.values[i]);
                if (order != 0) {
                    return order;
                }
            }
            return position - other.position;
        }
    }

    Sorting(List<KustoParser.SortKeyContext> sortKeys, Scope scope) {
        for (var key : sortKeys) {
            keys.add(Expressions.scalar(key.expr(), scope).requireKey(key));
            boolean ascending = key.direction != null && key.direction.getText().equals("asc");
            directions.add(new Direction(
                    ascending,
                    key.nulls == null ? ascending : key.nulls.getText().equals("first")));
        }
    }

    Relation first(long count, Relation input) {
        return new Relation(input.columns(), () -> first(count, input.rows().get()), true);
    }

    private List<Object[]> first(long count, List<Object[]> rows) {
        Stream<Entry> entries = IntStream.range(0, rows.size()).mapToObj(i -> new Entry(rows.get(i), i));
        if (count < rows.size()) {
            var best = new PriorityQueue<Entry>(Comparator.reverseOrder());
            entries.forEach(entry -> {
                if (best.size() < count) {
                    best.add(entry);
                } else if (count > 0 && entry.compareTo(best.element()) < 0) {
                    best.remove();
                    best.add(entry);
                }
            });
            entries = best.stream();
        }
        return entries.sorted().map(entry -> entry.row).toList();
    }
}
