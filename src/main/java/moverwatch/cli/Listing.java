package moverwatch.cli;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import moverwatch.base.Text;
import org.jspecify.annotations.Nullable;

/** Rows of a result, shown as a table to people and as JSON to scripts. */
public final class Listing {
    private static final int WIDEST_CELL = 120;

    private final List<String> columns;
    private final boolean verbatim;
    private final List<List<@Nullable Object>> rows = new ArrayList<>();

    /** Column names are the JSON keys, in camel case. */
    Listing(String... columns) {
        this(List.of(columns), false);
    }

    private Listing(List<String> columns, boolean verbatim) {
        this.columns = columns;
        this.verbatim = verbatim;
    }

    /** For the result of the user's own query: every column under its own name, and nothing cut. */
    public static Listing verbatim(List<String> columns) {
        return new Listing(columns, true);
    }

    public void add(@Nullable Object... cells) {
        rows.add(Arrays.asList(cells));
    }

    /** Leaves a column out of the table, as if it had nothing in it. */
    void hide(String column) {
        rows.forEach(row -> row.set(columns.indexOf(column), null));
    }

    boolean isEmpty() {
        return rows.isEmpty();
    }

    public void print(Shell shell, boolean json) {
        if (json) {
            shell.println(json().toString());
        } else {
            print(shell);
        }
    }

    /** Columns with nothing in them are left out, and the last column is never cut. */
    void print(Shell shell) {
        List<Integer> shown = IntStream.range(0, columns.size())
                .filter(column -> verbatim || rows.isEmpty() || rows.stream().anyMatch(row -> row.get(column) != null))
                .boxed()
                .toList();
        List<List<String>> lines = new ArrayList<>();
        lines.add(shown.stream()
                .map(column -> verbatim
                        ? Text.printable(columns.get(column))
                        : columns.get(column)
                                .replaceAll("(?<=[a-z])(?=[A-Z])", " ")
                                .toUpperCase(Locale.ROOT))
                .toList());
        rows.forEach(row -> lines.add(shown.stream()
                .map(column -> cell(row.get(column), column.equals(shown.getLast())))
                .toList()));
        int[] widths = IntStream.range(0, shown.size())
                .map(i -> lines.stream()
                        .mapToInt(line -> line.get(i).length())
                        .max()
                        .orElse(0))
                .toArray();
        for (List<String> line : lines) {
            var text = new StringBuilder();
            for (int i = 0; i < widths.length; i++) {
                text.append(line.get(i))
                        .append(" "
                                .repeat(
                                        i == widths.length - 1
                                                ? 0
                                                : widths[i] - line.get(i).length() + 2));
            }
            shell.println(text.toString().stripTrailing());
        }
    }

    private String cell(@Nullable Object value, boolean last) {
        String text = value == null
                ? (verbatim ? "NULL" : "")
                : value instanceof Instant time ? Text.time(time) : value.toString();
        return Text.value(last || verbatim ? text : Text.clip(text, WIDEST_CELL));
    }

    ArrayNode json() {
        ArrayNode array = JsonNodeFactory.instance.arrayNode();
        for (List<@Nullable Object> row : rows) {
            ObjectNode object = array.addObject();
            for (int i = 0; i < columns.size(); i++) {
                Object value = row.get(i);
                if (value == null || value instanceof Number || value instanceof Boolean || value instanceof JsonNode) {
                    object.putPOJO(columns.get(i), value);
                } else {
                    object.put(columns.get(i), value.toString());
                }
            }
        }
        return array;
    }
}
