package moverwatch.config;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** The {@code tables} of config.json. */
final class TableSection {
    static final List<String> KEYS = List.of("name", "columns", "hash", "acceptTextLimit", "baseline");
    static final String EXAMPLE = "{\"name\": \"dbo.Person\", \"columns\": [\"Department\"]}";
    static final int MAX_TABLES = 500;
    private static final int MAX_TOTAL_COLUMNS = 20_000;
    private static final int MAX_IDENTIFIER_LENGTH = 128;

    private TableSection() {}

    static List<TableConfig> read(Setting section) {
        List<TableConfig> tables = new ArrayList<>();
        Set<String> seen = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        for (Setting item : section.atMost(MAX_TABLES, section.nonEmptyList())) {
            item.object(KEYS).flatMap(TableSection::table).ifPresent(table -> {
                if (!seen.add(table.name().quoted())) {
                    item.reject("lists " + table.name() + " a second time. Put all its columns into one entry.");
                }
                tables.add(table);
            });
        }
        if (tables.stream().mapToInt(table -> table.columns().size()).sum() > MAX_TOTAL_COLUMNS) {
            section.reject("lists more columns in all than the limit of " + MAX_TOTAL_COLUMNS
                    + ". Keep those that rules read.");
        }
        return List.copyOf(tables);
    }

    static Optional<TableName> name(Setting setting) {
        return setting.parsed(
                TableName::parse,
                "a table's name without its database, such as \"dbo.Person\" or \"[HR data].[Person]\"");
    }

    private static Optional<TableConfig> table(Setting table) {
        Optional<TableName> name = table.require("name", "\"dbo.Person\"").flatMap(TableSection::name);
        List<String> hash = columns(table.get("hash"));
        List<String> plain =
                columns(hash.isEmpty() ? table.require("columns", "[\"Department\"]") : table.get("columns"));
        List<String> all = distinct(Stream.concat(plain.stream(), hash.stream()));
        Set<String> hashed = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        hashed.addAll(hash);
        boolean acceptTextLimit =
                table.get("acceptTextLimit").flatMap(Setting::flag).orElse(false);
        return name.map(found -> new TableConfig(
                found,
                all,
                all.stream().filter(hashed::contains).toList(),
                acceptTextLimit,
                table.get("baseline").flatMap(Setting::flag).orElse(true)));
    }

    private static List<String> columns(Optional<Setting> list) {
        return list.map(Setting::list).orElse(List.of()).stream()
                .flatMap(column -> column.text(MAX_IDENTIFIER_LENGTH).stream())
                .toList();
    }

    private static List<String> distinct(Stream<String> names) {
        return names.filter(new TreeSet<>(String.CASE_INSENSITIVE_ORDER)::add).toList();
    }
}
