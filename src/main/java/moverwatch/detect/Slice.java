package moverwatch.detect;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import moverwatch.record.Records;
import moverwatch.workspace.Kusto;
import moverwatch.workspace.Row;

/**
 * The part of a window whose keys lie between two, both included, as a {@linkplain RuleQuery#census census} found it.
 *
 * @param judged how many of its records are being judged, and are no history
 * @param counts of its distinct changes, as {@link Window#shortfall} takes them
 */
record Slice(
        SliceKey key,
        String first,
        String last,
        long lowestOrdinal,
        long highestOrdinal,
        long judged,
        Map<String, Long> counts) {

    /** In the order of their keys. No record has an empty key, so a row without {@code _First} is one of the counts. */
    static List<Slice> of(SliceKey key, List<Row> census) {
        List<Slice> slices = new ArrayList<>();
        census.stream()
                .filter(row -> !row.text("_Slice").isEmpty())
                .collect(groupingBy(row -> row.number("_Slice"), TreeMap::new, toList()))
                .values()
                .forEach(rows -> rows.stream()
                        .filter(row -> !row.text("_First").isEmpty())
                        .forEach(row -> slices.add(new Slice(
                                key,
                                row.text("_First"),
                                row.text("_Last"),
                                row.number("_Lowest"),
                                row.number("_Highest"),
                                row.number("_Judged"),
                                Records.counts(rows)))));
        return slices;
    }

    /** Together with the one that follows it. */
    Slice plus(Slice next) {
        Map<String, Long> both = new HashMap<>(counts);
        next.counts.forEach((name, count) -> both.merge(name, count, Long::sum));
        return new Slice(
                key,
                first,
                next.last,
                Math.min(lowestOrdinal, next.lowestOrdinal),
                Math.max(highestOrdinal, next.highestOrdinal),
                judged + next.judged,
                both);
    }

    /** The keys decide. The ordinals are there because Kusto has an index for a range of numbers, and none for strcmp. */
    String condition() {
        return "Ordinal between (%s .. %s) and strcmp(%s, %s) >= 0 and strcmp(%3$s, %s) <= 0"
                .formatted(lowestOrdinal, highestOrdinal, key.column, Kusto.string(first), Kusto.string(last));
    }
}
