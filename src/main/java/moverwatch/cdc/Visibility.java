package moverwatch.cdc;

import java.util.List;
import moverwatch.base.Code;
import moverwatch.base.Problem;
import moverwatch.db.Database;

/** Whether this login sees a table as CDC does. A mask would look like a move, and a filtered row like a delete. */
public record Visibility(Database database, Cdc cdc, CapturePlan plan) {
    public void requireUnmasked(List<SourceTable.Column> columns) {
        List<Integer> masked = database.with(handle -> handle.select(
                        """
                SELECT column_id FROM sys.columns WHERE object_id = ? AND is_masked = 1
                AND COALESCE(HAS_PERMS_BY_NAME(QUOTENAME(DB_NAME()), N'DATABASE', N'UNMASK'), 0) = 0
                AND COALESCE(HAS_PERMS_BY_NAME(?, N'OBJECT', N'UNMASK'), 0) = 0""", plan.table().objectId(), plan.name().quoted())
                .mapTo(int.class)
                .list());
        columns.stream()
                .filter(column -> masked.contains(column.id()))
                .findFirst()
                .ifPresent(column -> {
                    throw new Problem(
                            Code.SQL_PERMISSION_MISSING,
                            "A data mask hides the column " + column.name() + " of " + plan.name()
                                    + " from this login. Have a DBA run: GRANT UNMASK TO moverwatch;");
                });
    }

    /**
     * The server's own count of the table's rows, which no security policy filters. It is 0 where we know that there is no
     * policy, which only an owner can.
     */
    public long countIfFiltered(boolean owner) {
        int id = plan.table().objectId();
        boolean filtered = database.with(handle -> {
            boolean hasPolicies = handle.select("SELECT OBJECT_ID(N'sys.security_predicates')")
                    .mapTo(Integer.class)
                    .findOne()
                    .isPresent();
            return hasPolicies
                    && (!owner
                            || handle.select(
                                                    "SELECT COUNT(*) FROM sys.security_predicates WHERE target_object_id = ?",
                                                    id)
                                            .mapTo(int.class)
                                            .one()
                                    > 0);
        });
        return filtered ? cdc.rowCounts(List.of(plan.name())).getOrDefault(plan.name(), 0L) : 0;
    }
}
