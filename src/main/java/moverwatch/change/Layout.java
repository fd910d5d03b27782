package moverwatch.change;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The columns of a {@link Change}'s images.
 *
 * @param key indexes into {@code columns}, in the primary key's order
 * @param uncaptured listed columns that this capture instance lacks. Where one is among the columns all the same, a
 *     value from later stands in for it
 */
public record Layout(List<Column> columns, List<Integer> key, List<String> uncaptured) {
    /**
     * A column that is shipped.
     *
     * @param maskOrdinal its place in {@code __$update_mask}, from 1
     * @param keepsBefore false for text, ntext and image, whose old values CDC never records
     */
    public record Column(String name, int maskOrdinal, boolean keepsBefore, boolean hashed) {}

    /** A single key's value, or a JSON array of a composite key's values. Never empty, so that a lost one shows. */
    public String rowKey(List<@Nullable Object> image) {
        if (key.size() == 1 && !"".equals(image.get(key.getFirst()))) {
            return String.valueOf(image.get(key.getFirst()));
        }
        ArrayNode values = JsonNodeFactory.instance.arrayNode();
        for (int column : key) {
            if (image.get(column) instanceof Long number) {
                values.add(number);
            } else {
                values.add(String.valueOf(image.get(column)));
            }
        }
        return values.toString();
    }
}
