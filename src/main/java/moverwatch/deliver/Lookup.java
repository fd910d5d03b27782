package moverwatch.deliver;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import moverwatch.base.Code;
import moverwatch.base.Json;
import moverwatch.base.Problem;
import moverwatch.cdc.LargeValues;
import moverwatch.cdc.ValueReader;
import moverwatch.change.Condenser;
import moverwatch.change.LongText;
import moverwatch.config.LookupConfig;
import moverwatch.db.SqlProblem;
import moverwatch.state.Match;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.JdbiException;
import org.jdbi.v3.core.statement.Query;
import org.jdbi.v3.core.statement.SqlStatements;

/** A rule's SELECT for facts that did not change, which decides whether an event is raised and adds to it. */
public record Lookup(LookupConfig config) {
    private static final Pattern NAME = Pattern.compile("[\\p{L}_].*");
    /** These say which change an event is for, and EmpowerID finds its rows by the last. */
    private static final Set<String> OURS = Set.of("ChangeId", "Rule", "Recovered", "CommitTime", "TimeGenerated");

    /** The event's JSON with the columns of the one row, or nothing if there is no row. A blank value is NULL. */
    public Optional<String> apply(Handle handle, String subject, String oldValue, String newValue, String json) {
        List<ObjectNode> rows;
        try (Query query = handle.createQuery(config.statement())) {
            query.getConfig(SqlStatements.class).setUnusedBindingAllowed(true);
            rows = query.bind("subject", subject)
                    .bind("oldValue", oldValue.isEmpty() ? null : oldValue)
                    .bind("newValue", newValue.isEmpty() ? null : newValue)
                    .setMaxRows(2)
                    .map((row, _) -> columns(row))
                    .list();
        } catch (JdbiException e) {
            throw SqlProblem.of(e);
        }
        if (rows.size() > 1) {
            throw new Problem(Code.LOOKUP_FAILED, "The lookup returned more than one row. Make it return one at most.");
        }
        return rows.stream().findFirst().map(row -> joined(json, row));
    }

    private static String joined(String json, ObjectNode row) {
        try {
            String text = Json.MAPPER
                    .readValue(json, ObjectNode.class)
                    .setAll(row.remove(OURS))
                    .toString();
            if (text.length() > Match.MAX_JSON_LENGTH) {
                throw new Problem(
                        Code.LOOKUP_FAILED,
                        "With the lookup's columns the event is too long. Return less in the lookup.");
            }
            return Match.storable(text);
        } catch (JsonProcessingException e) {
            throw new Problem(Code.STATE_DAMAGED, "An event's JSON in dbo.ChangeStreaming_Events was edited.", e);
        }
    }

    /** In the forms that a record has them. A column without a name is there only to make a row. */
    private static ObjectNode columns(ResultSet row) throws SQLException {
        ObjectNode columns = Json.MAPPER.createObjectNode();
        for (int i = 1; i <= row.getMetaData().getColumnCount(); i++) {
            String name = row.getMetaData().getColumnLabel(i);
            Object value = ValueReader.of(row.getMetaData(), i, new LargeValues(new Condenser(null), () -> {}))
                    .read(row, i);
            if (NAME.matcher(name).matches()) {
                columns.putPOJO(name, value instanceof LongText text ? text.shortened(LongText.HEAD) : value);
            }
        }
        return columns;
    }
}
