package moverwatch.state;

import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import moverwatch.cdc.SourceTable;
import moverwatch.change.Lsn;
import org.jspecify.annotations.Nullable;

/**
 * What we keep of a table's rows: a stored set, and a journal of the changes that were shipped since.
 *
 * @param setId null until the first has been taken
 * @param columnIds of the columns that it can vouch for, by lower-case name
 * @param restoredLsn where the table stood when a restore was noticed, until it has been compared there
 * @param token changes with every write
 */
public record Baseline(
        int tableId,
        @Nullable String setId,
        Map<String, Integer> columnIds,
        long rows,
        @Nullable Instant comparedAt,
        @Nullable Lsn restoredLsn,
        long token,
        long journalEntries,
        long journalChanges) {

    public boolean isTaken() {
        return setId != null;
    }

    public boolean covers(String column) {
        return columnIds.containsKey(column.toLowerCase(Locale.ROOT));
    }

    /** Whether the column has been dropped and added again since. */
    public boolean hadAnother(SourceTable.Column column) {
        return columnIds.getOrDefault(column.name().toLowerCase(Locale.ROOT), column.id()) != column.id();
    }

    public static Map<String, Integer> idsOf(List<SourceTable.Column> columns) {
        Map<String, Integer> ids = new TreeMap<>();
        columns.forEach(column -> ids.put(column.name().toLowerCase(Locale.ROOT), column.id()));
        return ids;
    }
}
