package moverwatch.schema;

import static java.util.stream.Collectors.joining;

import java.util.List;
import moverwatch.config.TableName;

/** Lists of names in the form that our procedures take: each in brackets, with commas between. */
public final class NameLists {
    private NameLists() {}

    public static String columns(List<String> columns) {
        return columns.stream().map(TableName::quote).collect(joining(","));
    }
}
