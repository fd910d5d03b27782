package moverwatch.sandbox.db;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** ChangeStreaming: the rows of ChangeStreaming_Changes as FOR JSON writes them. */
final class JsonTwin {
    private static final List<String> OPERATIONS = List.of("delete", "insert", "before update", "after update");
    private static final int COMMIT_TIME = 5;

    private JsonTwin() {}

    static ResultSet of(ResultSet changes) throws SQLException {
        try (changes) {
            Answer answer = new Answer("__$start_lsn lsn, __$seqval lsn, Json text");
            ResultSetMetaData columns = changes.getMetaData();
            while (changes.next()) {
                ObjectNode json = JsonNodeFactory.instance.objectNode();
                json.put("__$operation", OPERATIONS.get(changes.getInt(3) - 1));
                for (int i = COMMIT_TIME; i <= columns.getColumnCount(); i++) {
                    json.putPOJO(columns.getColumnLabel(i).replace('.', '\u2024'), value(changes, i));
                }
                answer.add(changes.getBytes(1), changes.getBytes(2), json.toString());
            }
            return answer.rows();
        }
    }

    private static @Nullable Object value(ResultSet row, int column) throws SQLException {
        Object value = row.getObject(column);
        if (value instanceof Timestamp) {
            return DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(row.getObject(column, LocalDateTime.class));
        }
        return value instanceof Number || value instanceof Boolean || value instanceof byte[]
                ? value
                : row.getString(column);
    }
}
