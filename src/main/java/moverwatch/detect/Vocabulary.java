package moverwatch.detect;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import moverwatch.base.Text;
import moverwatch.cdc.CapturePlan;
import moverwatch.change.Layout;
import moverwatch.config.TableConfig;
import moverwatch.config.TableName;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** The operations, tables and columns that one rule's records can have. */
final class Vocabulary {
    private static final Pattern HASH = Pattern.compile("\\p{XDigit}{32}|\\s*+");
    private static final LevenshteinDistance TYPO = new LevenshteinDistance(2);

    private final Map<String, List<Layout.Column>> planned = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    /** Tables that the database does not show. Their spelling there, and that of their columns, is not known. */
    private final List<String> unseenTables = new ArrayList<>();

    private final Set<String> unseenColumns = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    private final Map<String, Optional<PossibleValues>> hashes = new HashMap<>();
    private final PossibleValues operations = new PossibleValues(
            Stream.of("insert", "update", "delete"),
            literal -> false,
            literal -> "Operation is never " + quote(literal) + ". It is \"insert\", \"update\" or \"delete\".");
    private final PossibleValues tables;
    private final PossibleValues columns;

    Vocabulary(List<TableConfig> read, Map<TableName, CapturePlan> plans) {
        List<String> names = new ArrayList<>();
        for (TableConfig table : read) {
            CapturePlan plan = plans.get(table.name());
            names.add((plan == null ? table.name() : plan.name()).toString());
            if (plan == null) {
                unseenTables.add(table.name().toString());
                unseenColumns.addAll(table.columns());
                // The config need not list the key, so its usual names are believed.
                unseenColumns.addAll(List.of(table.name().name() + "ID", "ID"));
            } else {
                plan.wantedColumns()
                        .forEach(column -> planned.computeIfAbsent(column.name(), name -> new ArrayList<>())
                                .add(column));
            }
        }
        tables = new PossibleValues(
                names.stream(),
                // The typo may well be the config's.
                literal -> unseenTables.stream()
                        .anyMatch(name ->
                                TYPO.apply(name.toLowerCase(Locale.ROOT), literal.toLowerCase(Locale.ROOT)) >= 0),
                literal -> "SourceTable is never " + quote(literal) + ". The rule reads "
                        + Text.clip(String.join(", ", names), 300)
                        + ". Write one of these, or add the table to the rule's \"tables\" in the config.");
        columns = new PossibleValues(
                Stream.concat(
                        planned.values().stream().flatMap(List::stream).map(Layout.Column::name),
                        unseenColumns.stream()),
                // A list of names can also be searched as JSON text.
                literal -> unseenColumns.contains(literal) || StringUtils.containsAny(literal, "[]\","),
                literal -> complaint(literal, false)
                        .orElse("the name " + quote(literal) + " never has that letter case after this conversion."));
    }

    PossibleValues operations() {
        return operations;
    }

    PossibleValues tables() {
        return tables;
    }

    PossibleValues columns() {
        return columns;
    }

    /** Why a column of {@code Before} or {@code After} can never have a value. */
    Optional<String> complaint(String name, boolean before) {
        List<Layout.Column> alike = planned.getOrDefault(name, List.of());
        if (unseenColumns.contains(name)
                || alike.stream().anyMatch(column -> column.name().equals(name) && (!before || column.keepsBefore()))) {
            return Optional.empty();
        }
        if (alike.isEmpty()) {
            return Optional.of("the rule reads " + Text.clip(name, 128)
                    + ", which none of its tables lists under \"columns\", so it is always empty. Correct the name, or"
                    + " list it in the config"
                    + (unseenTables.isEmpty() ? "." : ", even if it is the key of " + unseenTables.getFirst() + "."));
        }
        return Optional.of(
                alike.stream().noneMatch(column -> column.name().equals(name))
                        ? "the database spells " + name + " as "
                                + alike.getFirst().name() + ", and in KQL letter case counts. Write it that way."
                        : "CDC never records the old value of " + name
                                + ", because its type is text, ntext or image. Change the column"
                                + " to a (max) type, or do not read it from Before.");
    }

    /** What a column can hold, if every table hashes it. */
    Optional<PossibleValues> hashes(String name) {
        return hashes.computeIfAbsent(
                name,
                key -> unseenColumns.contains(name)
                                || !planned.getOrDefault(name, List.of()).stream()
                                        .allMatch(Layout.Column::hashed)
                        ? Optional.empty()
                        : Optional.of(
                                new PossibleValues(
                                        Stream.empty(),
                                        HASH.asMatchPredicate(),
                                        literal -> name + " is listed under \"hash\", so it is never " + quote(literal)
                                                + ". Compare it only with another hashed value, or list it under \"columns\" instead.")));
    }

    private static String quote(String literal) {
        return '"' + Text.clip(literal, 128) + '"';
    }
}
