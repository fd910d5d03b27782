package moverwatch.sandbox.workspace;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.AbstractMap;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Keeps a million rows small, by letting equal values be one object. For one thread at a time. */
final class Sharing {
    // Emptied when full, so that values which never repeat cost nothing for long.
    private static final int REMEMBERED = 100_000;

    private final Map<Object, Object> recent = new HashMap<>();

    Object share(Object value) {
        if (recent.size() == REMEMBERED) {
            recent.clear();
        }
        return Objects.requireNonNullElse(recent.putIfAbsent(value, value), value);
    }

    /** An equal value that must not be changed. */
    JsonNode compact(JsonNode value) {
        if (!value.isObject()) {
            return (JsonNode) share(value);
        }
        List<String> names = new ArrayList<>(value.size());
        var values = new JsonNode[value.size()];
        for (var property : value.properties()) {
            values[names.size()] = compact(property.getValue());
            names.add(property.getKey());
        }
        return new ObjectNode(JsonNodeFactory.instance, new SmallMap((Names) share(new Names(names)), values));
    }

    private record Names(List<String> list) {}

    /** Four bytes a property, where a hash map takes fifty. */
    private static final class SmallMap extends AbstractMap<String, JsonNode> {
        private final Names names;
        private final JsonNode[] values;

        SmallMap(Names names, JsonNode[] values) {
            this.names = names;
            this.values = values;
        }

        @Override
        public @Nullable JsonNode get(Object name) {
            int index = names.list().indexOf(name);
            return index < 0 ? null : values[index];
        }

        @Override
        public int size() {
            return values.length;
        }

        @Override
        public Set<Entry<String, JsonNode>> entrySet() {
            Map<String, JsonNode> copy = new LinkedHashMap<>();
            for (int i = 0; i < values.length; i++) {
                copy.put(names.list().get(i), values[i]);
            }
            return Collections.unmodifiableMap(copy).entrySet();
        }
    }
}
