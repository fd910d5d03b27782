package moverwatch.operate;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import moverwatch.config.Config;
import moverwatch.config.RuleConfig;
import moverwatch.config.TableName;
import moverwatch.config.WatchConfig;
import moverwatch.state.TrackedTable;
import moverwatch.workspace.Kusto;
import org.apache.commons.lang3.Strings;

/**
 * Whose a row is, also where no rule fired: as the table's rules take their subject, or else by a column PersonID.
 *
 * @param columns by table id, the column that holds the person or {@link #KEY}. A table that has none is left out
 */
record Subjects(Map<Integer, String> columns) {
    static final TableName PEOPLE = new TableName("dbo", "Person");

    private static final String KEY = "";
    private static final String PERSON_ID = "PersonID";
    private static final Pattern SUBJECT = Pattern.compile(
            "\\bSubject\\s*=\\s*(?:\\w+\\(\\s*)*(?:RowKey\\b|(?:After|Before)(?:\\.(\\w+)|\\[[\"']([^\"']+)[\"']]))");

    static Subjects of(Config config, List<TrackedTable> tables) {
        Map<Integer, String> columns = new TreeMap<>();
        for (TrackedTable table : tables) {
            Stream<String> byRules = config.readersOf(table.name()).stream().flatMap(rule -> subjects(rule, table));
            Stream<String> byName = table.identity().column(PERSON_ID).stream().map(_ -> PERSON_ID);
            (table.name().matches(PEOPLE) ? Stream.of(KEY) : Stream.concat(byRules, byName))
                    .findFirst()
                    .ifPresent(column -> columns.put(table.id(), column));
        }
        return new Subjects(columns);
    }

    private static Stream<String> subjects(RuleConfig rule, TrackedTable table) {
        WatchConfig watch = rule.watch();
        if (watch != null) {
            return Stream.of(Objects.requireNonNullElse(watch.subject(), KEY))
                    .filter(_ -> watch.table().matches(table.name()));
        }
        List<TableName> named = rule.tables().stream()
                .filter(name -> Strings.CI.contains(rule.query(), Kusto.string(name.toString())))
                .toList();
        List<TableName> meant = named.isEmpty() ? rule.tables() : named;
        // Every table has a key, so in a rule of several tables it is not known whose is meant.
        return SUBJECT.matcher(rule.query())
                .results()
                .map(found ->
                        Objects.requireNonNullElse(found.group(1), Objects.requireNonNullElse(found.group(2), KEY)))
                .filter(column -> meant.stream().anyMatch(table.name()::matches)
                        && (column.equals(KEY)
                                ? meant.size() == 1
                                : table.identity().column(column).isPresent()));
    }

    boolean knows(TrackedTable table) {
        return columns.containsKey(table.id());
    }

    boolean isKeyOf(TrackedTable table) {
        return KEY.equals(columns.get(table.id()));
    }

    Optional<String> of(ShippedChange change) {
        return Optional.ofNullable(columns.get(change.tableId()))
                .map(column -> column.equals(KEY)
                        ? change.rowKey()
                        : ShippedChange.text(change.after().isObject() ? change.after() : change.before(), column));
    }

    /** A condition in KQL: the row is this person's, or was until the change. */
    String condition(String subject) {
        return Stream.concat(
                        Stream.of("false"),
                        columns.entrySet().stream()
                                .map(table -> "(ChangeId startswith " + Kusto.string(table.getKey() + "-") + " and ("
                                        + values(table.getValue())
                                                .map(value -> value + " =~ " + Kusto.string(subject))
                                                .collect(joining(" or "))
                                        + "))"))
                .collect(joining(" or "));
    }

    /** Kusto minds the letter case of a name, and we keep none. */
    private static Stream<String> values(String column) {
        return column.equals(KEY)
                ? Stream.of("RowKey")
                : (column.equals(PERSON_ID)
                                ? Stream.of(PERSON_ID, "PersonId", "personId", "personid")
                                : Stream.of(column))
                        .flatMap(name -> Stream.of("Before", "After")
                                .map(image -> "tostring(" + image + "[" + Kusto.string(name) + "])"));
    }
}
