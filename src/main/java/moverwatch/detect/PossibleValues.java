package moverwatch.detect;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** All that a column of the record can hold. */
final class PossibleValues {
    /** A test for a part of a value goes through all values. Past this many such tests, the rest are believed. */
    private static final int MOST_SEARCHES = 200;

    private final Map<String, Set<String>> spellings = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    private final Map<List<Object>, Boolean> searches = new HashMap<>();
    private final Predicate<String> doubtful;
    private final UnaryOperator<String> complaint;

    /** {@code doubtful} says of a literal that it cannot be ruled out, though it is none of the values. */
    PossibleValues(Stream<String> values, Predicate<String> doubtful, UnaryOperator<String> complaint) {
        values.forEach(value ->
                spellings.computeIfAbsent(value, key -> new TreeSet<>()).add(value));
        this.doubtful = doubtful;
        this.complaint = complaint;
    }

    /** An outer join leaves any column empty. */
    boolean admits(StringOperator operator, String literal) {
        if (literal.isEmpty()
                || spellings.getOrDefault(literal, Set.of()).stream()
                        .anyMatch(value -> operator.holds(value, literal))) {
            return true;
        }
        return searches.size() >= MOST_SEARCHES
                || searches.computeIfAbsent(
                        List.of(operator, literal),
                        key -> doubtful.test(literal)
                                || (!operator.isEquality()
                                        && spellings.values().stream()
                                                .flatMap(Set::stream)
                                                .anyMatch(value -> operator.holds(value, literal))));
    }

    String complaint(String literal) {
        return complaint.apply(literal);
    }
}
