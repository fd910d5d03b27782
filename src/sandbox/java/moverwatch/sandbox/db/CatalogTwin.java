package moverwatch.sandbox.db;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import moverwatch.change.Lsn;
import moverwatch.config.TableName;

/** ChangeStreaming_Catalog and ChangeStreaming_Cuts. */
final class CatalogTwin {
    private CatalogTwin() {}

    static ResultSet catalog(RoutineCall call) throws SQLException {
        Map<Integer, H2Table> tables = new TreeMap<>();
        for (String item : call.items(0)) {
            Optional<TableName> name = TableName.parse(item);
            if (name.isPresent()) {
                call.server.sources.named(name.get()).forEach(table -> tables.put(table.id(), table));
            }
        }
        Answer answer = new Answer("SchemaName text, TableName text, ObjectId int, Instance text, InstanceCreated time,"
                + " StartLsn lsn, StartTime time, NewestLsn lsn, Readable bit, ColumnName text, ColumnId int,"
                + " TypeName text, MaxLength int, IsComputed bit, IsColumnSet bit, KeyOrdinal int, ColumnOrdinal int");
        List<ChangeTable> instances = call.server.instances.all();
        for (H2Table table : tables.values()) {
            for (H2Column column : table.columns()) {
                answer.add(
                        table.name().schema(),
                        table.name().name(),
                        table.id(),
                        null,
                        null,
                        null,
                        null,
                        null,
                        null,
                        column.name(),
                        column.id(),
                        column.typeName(),
                        column.maxLength(),
                        column.computed(),
                        false,
                        column.keyOrdinal() == 0 ? null : column.keyOrdinal(),
                        null);
            }
            for (ChangeTable instance : instances) {
                if (instance.sourceId() == table.id()) {
                    describe(call.server, table, instance, answer);
                }
            }
        }
        return answer.rows();
    }

    private static void describe(Imitation server, H2Table table, ChangeTable instance, Answer answer)
            throws SQLException {
        LocalDateTime startTime = server.mapping.timeOf(instance.startLsn());
        Lsn newest = instance.readable()
                ? server.sql.lsn("SELECT MAX([__$start_lsn]) FROM " + instance.changeTable())
                : null;
        List<H2Column> columns = server.sources.columnsOf(instance);
        for (int i = 0; i < columns.size(); i++) {
            H2Column column = columns.get(i);
            int id = instance.columnIds().get(i);
            answer.add(
                    table.name().schema(),
                    table.name().name(),
                    table.id(),
                    instance.name(),
                    instance.created(),
                    instance.startLsn(),
                    startTime,
                    newest,
                    instance.readable(),
                    column.name(),
                    id,
                    column.typeName(),
                    instance.readable() ? column.maxLength() : null,
                    table.column(id).filter(H2Column::computed).isPresent(),
                    false,
                    null,
                    i + 1);
        }
    }

    static ResultSet cuts(RoutineCall call) throws SQLException {
        if (call.isNull(1) || call.isNull(2) || call.number(3) < 1) {
            throw Sql.error(50012, "Give @from_lsn, @to_lsn, and @rows of at least 1.");
        }
        ChangeTable instance = call.server.instances.named(call.text(0)).orElseThrow(ChangesTwin::gone);
        instance.requireReadable();
        Answer answer = new Answer("LastLsn lsn, ChangeRows bigint");
        try (ResultSet commits = call.server.sql.query(
                "SELECT [__$start_lsn], COUNT(*) FROM " + instance.changeTable()
                        + " WHERE [__$start_lsn] BETWEEN ? AND ? GROUP BY [__$start_lsn] ORDER BY 1",
                call.lsn(1),
                call.lsn(2))) {
            long rows = 0;
            while (commits.next()) {
                rows += commits.getLong(2);
                if (rows >= call.number(3) || commits.isLast()) {
                    answer.add(commits.getBytes(1), rows);
                    rows = 0;
                }
            }
        }
        return answer.rows();
    }
}
