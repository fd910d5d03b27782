package moverwatch.sandbox.db;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.joining;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import moverwatch.change.Lsn;

/** ChangeStreaming_Changes. It runs under the server's lock, so cleanup cannot come between its check and its read. */
final class ChangesTwin {
    static final String ORDER = "[__$start_lsn], [__$command_id], [__$seqval], [__$operation]";

    private static final String UNCONFIRMED =
            " FROM dbo.ChangeStreaming_Shipments s WHERE s.TableId = ? AND s.State IN ('open', 'sent')";

    private record Checkpoint(int tableId, Lsn lsn) {}

    private final RoutineCall call;
    private final Sql sql;
    private final int mode;
    private final List<ChangeTable> instances;
    private final Optional<Checkpoint> checkpoint;

    ChangesTwin(RoutineCall call) throws SQLException {
        this.call = call;
        sql = call.server.sql;
        mode = call.count() < 2 ? 1 : call.number(1);
        if (mode < 1 || mode > 3) {
            throw Sql.error(50012, "@runmode is 1 (after the checkpoint), 2 (all that is unconfirmed) or 3 (a range).");
        }
        if (mode == 3 && (call.isNull(2) || call.isNull(3))) {
            throw Sql.error(50012, "@runmode 3 needs both @from_lsn and @to_lsn.");
        }
        H2Table table = call.server.sources.named(call.text(0)).orElseThrow(ChangesTwin::untracked);
        instances = call.server.instances.of(table).stream()
                .filter(instance -> call.isNull(4) || instance.name().equalsIgnoreCase(call.text(4)))
                .toList();
        if (instances.isEmpty()) {
            throw call.isNull(4) ? untracked() : gone();
        }
        checkpoint = mode == 3
                ? Optional.empty()
                : sql
                        .list(
                                "SELECT TableId, CheckpointLsn FROM dbo.ChangeStreaming_Tables WHERE ObjectId = ? AND Started"
                                        + " ORDER BY SchemaName = ? AND TableName = ? DESC",
                                row -> new Checkpoint(row.getInt(1), Lsn.of(row.getBytes(2))),
                                table.id(),
                                table.name().schema(),
                                table.name().name())
                        .stream()
                        .findFirst();
    }

    ResultSet typed() throws SQLException {
        Lsn from = start().max(Objects.requireNonNullElse(call.lsn(2), Lsn.ZERO));
        Lsn to = Objects.requireNonNullElse(call.server.mapping.maxLsn(), Lsn.ZERO)
                .min(Objects.requireNonNullElse(call.lsn(3), Lsn.MAX));
        ChangeTable instance = Collections.max(
                instances,
                comparing((ChangeTable each) -> each.mark()
                                .map(mark -> mark.isAfter(from) ? 1 : 2)
                                .orElse(0))
                        .thenComparing(ChangeTable::id));
        boolean empty = instance.mark().isEmpty() || from.isAfter(to);
        if (!empty && instance.mark().get().isAfter(from)) {
            throw gone();
        }
        instance.requireReadable();

        List<Object> values = new ArrayList<>(List.of(from, to));
        String filter = empty ? " AND 1 = 0" : "";
        if (mode == 2 && checkpoint.isPresent()) {
            filter += " AND ([__$start_lsn] > ? OR EXISTS (SELECT 1" + UNCONFIRMED
                    + " AND c.[__$start_lsn] BETWEEN s.FromLsn AND s.ToLsn))";
            values.addAll(List.of(checkpoint.get().lsn(), checkpoint.get().tableId()));
        }
        return sql.query(
                "SELECT [__$start_lsn], [__$seqval], [__$operation], [__$update_mask], m.tran_end_time AS [__$commit_time]"
                        + columns(instance) + " FROM " + instance.changeTable()
                        + " c LEFT JOIN cdc.lsn_time_mapping m ON m.start_lsn = [__$start_lsn]"
                        + " WHERE [__$start_lsn] BETWEEN ? AND ?" + filter + " ORDER BY " + ORDER,
                values.toArray());
    }

    private Lsn start() throws SQLException {
        if (mode == 3) {
            return Lsn.ZERO;
        }
        if (checkpoint.isEmpty()) {
            return instances.stream().flatMap(each -> each.mark().stream()).reduce(Lsn.MAX, Lsn::min);
        }
        Lsn unconfirmed = mode == 2
                ? sql.lsn("SELECT MIN(FromLsn)" + UNCONFIRMED, checkpoint.get().tableId())
                : null;
        return checkpoint.get().lsn().next().min(Objects.requireNonNullElse(unconfirmed, Lsn.MAX));
    }

    private String columns(ChangeTable instance) {
        Set<String> named = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        named.addAll(call.names(5));
        return call.server.sources.columnsOf(instance).stream()
                .filter(column -> call.isNull(5) || named.contains(column.name()))
                .map(column -> ", c." + Sql.quote(column.name()))
                .collect(joining());
    }

    static SQLException gone() {
        return Sql.error(
                50010,
                "CDC no longer holds the start of this range: cleanup has passed it, or the capture instance was"
                        + " dropped. cdc.change_tables.start_lsn shows where its changes begin now.");
    }

    private static SQLException untracked() {
        return Sql.error(50011, "CDC does not track that table. Check @table and config.json.");
    }
}
