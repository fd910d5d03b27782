package moverwatch.cdc;

import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingInt;
import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import moverwatch.base.Code;
import moverwatch.base.Problem;
import moverwatch.base.Text;
import moverwatch.change.JsonText;
import moverwatch.config.TableConfig;

/** Finds a table's key and its listed columns, and refuses what CDC or the workspace could not carry. */
final class WantedColumns {
    /** A record's field may have 64 KB, and the names and the shortest form of each value must fit it. */
    private static final int IMAGE_BYTES = 58_000;

    private WantedColumns() {}

    static List<SourceTable.Column> of(TableConfig config, SourceTable table) {
        Set<SourceTable.Column> wanted = new TreeSet<>(comparingInt(SourceTable.Column::id));
        table.columns().stream().filter(column -> column.keyOrdinal() > 0).forEach(wanted::add);
        if (wanted.isEmpty()) {
            throw unsupported(
                    table.name() + " has no primary key, so its changes cannot be tied to a row. Add one, or take"
                            + " the table out of the config.");
        }
        config.columns().forEach(name -> wanted.add(find(name, table)));
        for (SourceTable.Column column : wanted) {
            String name = (column.keyOrdinal() > 0 ? "The key column " : "The column ") + column.name() + " of "
                    + table.name();
            if (column.computed() || column.columnSet()) {
                throw unsupported(name + " is " + (column.computed() ? "computed" : "a column set")
                        + ", and CDC records no" + " values for such columns. Track the columns that it is made from.");
            }
            if (column.keyOrdinal() > 0 && config.hash().stream().anyMatch(column.name()::equalsIgnoreCase)) {
                throw unsupported(
                        name + " cannot be hashed, because events name their subject by it. Take it out of \"hash\".");
            }
        }
        if (wanted.stream().mapToInt(column -> leastBytes(column, config)).sum() > IMAGE_BYTES) {
            throw unsupported(
                    "The names of the " + wanted.size() + " columns of " + table.name() + " leave no room for their"
                            + " values in the 64 KB that Log Analytics allows a field. List fewer columns in the config.");
        }
        return List.copyOf(wanted);
    }

    private static int leastBytes(SourceTable.Column column, TableConfig config) {
        boolean isNumber = column.type().endsWith("int") || column.type().equals("bit");
        boolean hashed = config.hash().stream().anyMatch(column.name()::equalsIgnoreCase);
        return JsonText.bytes(column.name()) + 4 + (isNumber && !hashed ? 20 : 37);
    }

    private static SourceTable.Column find(String name, SourceTable table) {
        return table.columns().stream()
                .filter(column -> column.name().equalsIgnoreCase(name))
                .max(comparing(column -> column.name().equals(name)))
                .orElseThrow(() -> missing(name, table));
    }

    private static Problem missing(String name, SourceTable table) {
        boolean wasCaptured = table.instances().stream()
                .flatMap(instance -> instance.columns().values().stream())
                .anyMatch(column -> column.name().equalsIgnoreCase(name));
        if (wasCaptured) {
            return new Problem(
                    Code.COLUMN_DROPPED,
                    "The captured column " + name + " was dropped from " + table.name()
                            + ", so CDC now records NULL for it." + " Take it out of the config and out of the rules.");
        }
        String known = table.columns().stream().map(SourceTable.Column::name).collect(joining(", "));
        return new Problem(
                Code.COLUMN_UNKNOWN,
                table.name() + " has no column " + name + ". Correct its \"columns\" in the config. It has: "
                        + Text.clip(known, 500));
    }

    private static Problem unsupported(String message) {
        return new Problem(Code.TABLE_UNSUPPORTED, message);
    }
}
