package moverwatch.sandbox.kql;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The built-in scalar functions by name. */
final class Library {
    static final int MANY = Integer.MAX_VALUE;

    private final Map<String, Function<Call, Scalar>> functions = new HashMap<>();

    /** The arguments of one evaluation. None is null. */
    static final class Values {
        private final Object[] values;

        Values(Object[] values) {
            this.values = values;
        }

        int size() {
            return values.length;
        }

        String text(int index) {
            return (String) values[index];
        }

        long whole(int index, long otherwise) {
            return index < values.length ? (Long) values[index] : otherwise;
        }

        JsonNode json(int index) {
            return (JsonNode) values[index];
        }
    }

    interface Body {
        @Nullable
        Object apply(Values values);
    }

    /** Adds a function under each of some names, separated by spaces. */
    void add(String names, int least, int most, Function<Call, Scalar> compile) {
        Names.words(names).forEach(name -> functions.put(name, call -> compile.apply(call.requireSize(least, most))));
    }

    /** Adds a function that gives null if any argument is null. The last parameter repeats up to {@code most}. */
    void strict(String names, int least, int most, List<Parameter> parameters, KqlType type, Body body) {
        add(names, least, most, call -> {
            List<Scalar> arguments = IntStream.range(0, call.size())
                    .mapToObj(i -> call.get(i, parameters.get(Math.min(i, parameters.size() - 1))))
                    .toList();
            return call.result(type, row -> {
                Object[] values = Relation.evaluate(arguments, row);
                return Arrays.asList(values).contains(null) ? Scalar.missing(type) : body.apply(new Values(values));
            });
        });
    }

    @Nullable
    Function<Call, Scalar> find(String name) {
        return functions.get(name);
    }
}
