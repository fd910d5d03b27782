package moverwatch.sandbox.db;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.h2.api.Trigger;
import org.h2.engine.SessionLocal;
import org.jspecify.annotations.Nullable;

/** Logs a tracked table's changes in the writer's own transaction, so that what is rolled back leaves no trace. */
public final class CaptureTrigger implements Trigger {
    private String schema = "";
    private int sourceId;

    static void attach(Sql sql, H2Table table) throws SQLException {
        String on = " INSERT, UPDATE, DELETE ON " + table.quoted();
        String call = " CALL '" + CaptureTrigger.class.getName() + "'";
        sql.run("CREATE TRIGGER IF NOT EXISTS " + name(table, "statement") + " BEFORE" + on + call);
        sql.run("CREATE TRIGGER IF NOT EXISTS " + name(table, "row") + " AFTER" + on + " FOR EACH ROW" + call);
    }

    static void detach(Sql sql, H2Table table) throws SQLException {
        sql.run("DROP TRIGGER " + name(table, "row"));
        sql.run("DROP TRIGGER " + name(table, "statement"));
    }

    private static String name(H2Table table, String level) {
        return Sql.quote(table.name().schema()) + ".cdc_" + level + "_" + table.id();
    }

    @Override
    public void init(Connection connection, String schemaName, String trigger, String table, boolean before, int type) {
        schema = schemaName;
        sourceId = Integer.parseInt(trigger.substring(trigger.lastIndexOf('_') + 1));
    }

    /** H2 passes no rows at the start of a statement. */
    @Override
    public void fire(Connection connection, Object @Nullable [] oldRow, Object @Nullable [] newRow)
            throws SQLException {
        Imitation server = Imitation.of(connection);
        TransactionLog.Writer writer = server.journal.writer(Sql.session(connection));
        if (oldRow == null && newRow == null) {
            writer.statements.remove(sourceId);
            return;
        }
        long position = server.journal.append(writer);
        LoggedStatement statement = writer.statements.get(sourceId);
        if (statement == null) {
            statement = begin(connection, position, server.settings.number(ServerSetting.TEXT_LIMIT));
            writer.statements.put(sourceId, statement);
        }
        var before = statement.image(oldRow);
        var after = statement.image(newRow);
        if (after != null) {
            statement.checkTextLimit(before, after);
        }
        new Sql(connection)
                .run(
                        "INSERT INTO sandbox.log VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                        position,
                        writer.first,
                        statement.id(),
                        sourceId,
                        server.clock.millis(),
                        statement.isDeferred(oldRow, newRow),
                        before,
                        after);
    }

    private LoggedStatement begin(Connection connection, long position, long textLimit) throws SQLException {
        SessionLocal session = Sql.session(connection);
        var table = session.getDatabase()
                .getSchema(schema)
                .findTrigger("cdc_statement_" + sourceId)
                .getTable();
        List<Integer> limited = textLimit < 0
                ? List.of()
                : new Sql(connection)
                        .list(
                                "SELECT c.column_id FROM cdc.captured_columns c"
                                        + " JOIN cdc.change_tables t ON t.object_id = c.object_id WHERE t.source_object_id = ?",
                                row -> row.getInt(1),
                                sourceId);
        return new LoggedStatement(position, H2Table.of(table), limited, textLimit);
    }
}
