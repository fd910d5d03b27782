package moverwatch.sandbox.db;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import moverwatch.change.Lsn;
import moverwatch.config.TableName;
import org.jspecify.annotations.Nullable;

/** Creates, lists, cleans up and drops capture instances. */
final class ChangeTables {
    private final Imitation server;
    private final Sql sql;

    ChangeTables(Imitation server) {
        this.server = server;
        sql = server.sql;
    }

    /** Oldest first. Those of a table that was dropped go with it. */
    List<ChangeTable> all() throws SQLException {
        List<ChangeTable> all = new ArrayList<>();
        for (ChangeTable instance : sql.list("SELECT * FROM cdc.change_tables ORDER BY object_id", this::read)) {
            if (server.sources.withId(instance.sourceId()).isPresent()) {
                all.add(instance);
            } else {
                dropChangeTable(instance);
            }
        }
        return all;
    }

    List<ChangeTable> of(H2Table table) throws SQLException {
        return all().stream().filter(each -> each.sourceId() == table.id()).toList();
    }

    Optional<ChangeTable> named(@Nullable String name) throws SQLException {
        return all().stream().filter(each -> each.name().equalsIgnoreCase(name)).findFirst();
    }

    ChangeTable require(@Nullable String name) throws SQLException {
        return named(name).orElseThrow(() -> Sql.error(22960, "There is no capture instance '" + name + "'."));
    }

    void enable(H2Table table, String name, List<H2Column> columns) throws SQLException {
        server.requireCdc();
        if (name.length() > 100) {
            throw Sql.error(22927, "A capture instance's name has at most 100 characters.");
        }
        if (named(name).isPresent()) {
            throw Sql.error(22926, "The capture instance '" + name + "' exists already.");
        }
        if (of(table).size() > 1) {
            throw Sql.error(22962, table.name() + " has two capture instances already, which is the limit.");
        }
        sql.run("CREATE TABLE " + ChangeTable.changeTable(name) + " ([__$start_lsn] binary(10) NOT NULL,"
                + " [__$end_lsn] binary(10), [__$seqval] binary(10) NOT NULL, [__$operation] int NOT NULL,"
                + " [__$update_mask] varbinary(128), "
                + columns.stream()
                        .map(column -> Sql.quote(column.name()) + " " + column.declaration())
                        .collect(joining(", "))
                + ", [__$command_id] int, UNIQUE (" + ChangesTwin.ORDER + "))");
        CaptureTrigger.attach(sql, table);

        int id = requireNonNull(server.sources.objectId(new TableName("cdc", name + "_CT")));
        Lsn enabled = server.journal.mark();
        Lsn shown = switch (Controls.FreshStart.valueOf(server.settings.text(ServerSetting.FRESH_START))) {
            case NULL -> null;
            case ZERO -> Lsn.ZERO;
            case AHEAD -> enabled;
        };
        sql.run(
                "INSERT INTO cdc.change_tables (object_id, source_object_id, capture_instance, start_lsn, create_date,"
                        + " enabled_lsn) VALUES (?, ?, ?, ?, ?, ?)",
                id,
                table.id(),
                name,
                shown,
                server.local(server.clock.instant()),
                enabled);
        for (int i = 0; i < columns.size(); i++) {
            H2Column column = columns.get(i);
            sql.run(
                    "INSERT INTO cdc.captured_columns VALUES (?, ?, ?, ?, ?, ?, NULL)",
                    id,
                    column.name(),
                    column.id(),
                    column.typeName(),
                    i + 1,
                    column.computed());
        }
    }

    void disable(ChangeTable instance) throws SQLException {
        H2Table table = server.sources.withId(instance.sourceId()).orElseThrow();
        dropChangeTable(instance);
        if (of(table).isEmpty()) {
            CaptureTrigger.detach(sql, table);
        }
    }

    /** Raises an instance's low-water mark and deletes what lies below it. */
    void cleanUp(ChangeTable instance, Lsn mark) throws SQLException {
        if (instance.mark().filter(mark::isAfter).isEmpty()) {
            return;
        }
        sql.run("UPDATE cdc.change_tables SET start_lsn = ? WHERE object_id = ?", mark, instance.id());
        sql.run("DELETE FROM " + instance.changeTable() + " WHERE [__$start_lsn] < ?", mark);
        sql.run("DELETE FROM cdc.lsn_time_mapping WHERE start_lsn < ?", lowestMark());
    }

    @Nullable
    Lsn lowestMark() throws SQLException {
        return all().stream()
                .flatMap(instance -> instance.mark().stream())
                .min(Comparator.naturalOrder())
                .orElse(null);
    }

    private void dropChangeTable(ChangeTable instance) throws SQLException {
        sql.run("DELETE FROM cdc.change_tables WHERE object_id = ?", instance.id());
        sql.run("DELETE FROM cdc.captured_columns WHERE object_id = ?", instance.id());
        sql.run("DROP TABLE " + instance.changeTable());
    }

    private ChangeTable read(ResultSet row) throws SQLException {
        int id = row.getInt("object_id");
        byte[] start = row.getBytes("start_lsn");
        return new ChangeTable(
                id,
                row.getInt("source_object_id"),
                row.getString("capture_instance"),
                start == null ? null : Lsn.of(start),
                row.getObject("create_date", LocalDateTime.class),
                Lsn.of(row.getBytes("enabled_lsn")),
                row.getBoolean("readable"),
                sql.list(
                        "SELECT column_id FROM cdc.captured_columns WHERE object_id = ? ORDER BY column_ordinal",
                        column -> column.getInt(1),
                        id));
    }
}
