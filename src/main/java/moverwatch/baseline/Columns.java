package moverwatch.baseline;

import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingInt;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import moverwatch.cdc.CapturePlan;
import moverwatch.cdc.SourceTable;
import moverwatch.change.Change;
import moverwatch.change.Layout;
import org.jspecify.annotations.Nullable;

/** The columns of the rows in a stored set, as the table had them then. */
public record Columns(List<Column> list) {
    private static final ObjectMapper JSON = new ObjectMapper();

    /**
     * One of them. Its components are stored by name.
     *
     * @param keyOrdinal its place in the primary key, from 1; 0 outside it
     * @param standsIn whether its old values were not known, and the new ones stand in for them
     */
    public record Column(String name, int id, String type, int keyOrdinal, boolean standsIn) {}

    public static Columns of(List<SourceTable.Column> columns) {
        return of(columns, column -> false);
    }

    static Columns of(List<SourceTable.Column> columns, Predicate<String> standsIn) {
        return new Columns(columns.stream()
                .map(column -> new Column(
                        column.name(), column.id(), column.type(), column.keyOrdinal(), standsIn.test(column.name())))
                .toList());
    }

    static Columns parse(String json) {
        try {
            return new Columns(List.of(JSON.readValue(json, Column[].class)));
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    String json() {
        return JSON.valueToTree(list).toString();
    }

    /** The place of a column, whatever its letter case, or -1. */
    int indexOf(String name) {
        return IntStream.range(0, list.size())
                .filter(i -> list.get(i).name().equalsIgnoreCase(name))
                .boxed()
                .max(comparing(i -> list.get(i).name().equals(name)))
                .orElse(-1);
    }

    /** The key's columns in lower case, in its order. */
    List<String> keyNames() {
        return key().stream()
                .map(i -> list.get(i).name().toLowerCase(Locale.ROOT))
                .toList();
    }

    /** For records with these columns, hashed as the config now says. */
    Layout layout(CapturePlan plan) {
        List<Layout.Column> columns = list.stream()
                .map(column -> new Layout.Column(column.name(), 0, true, plan.isHashed(column.name())))
                .toList();
        List<String> uncaptured = plan.wanted().stream()
                .map(SourceTable.Column::name)
                .filter(name -> indexOf(name) < 0 || list.get(indexOf(name)).standsIn())
                .toList();
        return new Layout(columns, key(), uncaptured);
    }

    /** Turns a row of these columns into one of the others. A column that it lacks is {@link Change#UNAVAILABLE}. */
    UnaryOperator<List<@Nullable Object>> into(Columns other) {
        int[] places =
                other.list.stream().mapToInt(column -> indexOf(column.name())).toArray();
        return row -> {
            @Nullable Object[] values = new Object[places.length];
            Arrays.setAll(values, i -> places[i] < 0 ? Change.UNAVAILABLE : row.get(places[i]));
            return Arrays.asList(values);
        };
    }

    Function<List<@Nullable Object>, String> rowKey() {
        return new Layout(List.of(), key(), List.of())::rowKey;
    }

    private List<Integer> key() {
        return IntStream.range(0, list.size())
                .filter(i -> list.get(i).keyOrdinal() > 0)
                .boxed()
                .sorted(comparingInt(i -> list.get(i).keyOrdinal()))
                .toList();
    }
}
