package moverwatch.simulation;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jdbi.v3.core.Handle;

/** Reads what came out of the daemon. */
record Outlets(Handle sql) {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final String UNUSABLE = "(Subject = '' OR Subject LIKE 'x%')";

    /** An event, and the name of the rule that found it. */
    record Found(Mover mover, String rule) {}

    /** The rows that the site's own statement has made. */
    List<Found> inbox() {
        return read("""
                SELECT t.Name, i.PersonID, i.EventJsonData FROM dbo.BusinessRequestFlowEventInbox i
                JOIN dbo.BusinessRequestFlowEventType t ON t.BusinessRequestFlowEventTypeID = i.BusinessRequestFlowEventTypeID
                WHERE i.InitiatorPersonID = 0""");
    }

    List<Found> held() {
        return read("SELECT EventType, Subject, EventJson FROM dbo.ChangeStreaming_Events WHERE State = 'held'");
    }

    /** The inbox, what the shadow rule has recorded, and what was set aside for its subject. */
    List<Mover> arrived() {
        List<Found> shadows = read("SELECT '" + Mover.SHADOW
                + "', Subject, EventJson FROM dbo.ChangeStreaming_Events WHERE State = 'shadow'");
        // Each rule that matches such a change has an event of its own.
        List<Found> setAside = read("SELECT EventType, '', MIN(EventJson) FROM dbo.ChangeStreaming_Events"
                + " WHERE State IN ('failed', 'discarded') AND " + UNUSABLE + " GROUP BY EventType, ChangeId");
        return Stream.of(inbox(), shadows, setAside)
                .flatMap(List::stream)
                .map(Found::mover)
                .toList();
    }

    /** The ids of the events that wait to be discarded. */
    List<Long> unusable() {
        return sql.select("SELECT EventId FROM dbo.ChangeStreaming_Events WHERE State = 'failed' AND " + UNUSABLE)
                .mapTo(Long.class)
                .list();
    }

    /** The comparisons that found something though no gap was known. */
    List<Map<String, Object>> differencesOutsideGaps() {
        return sql.select("SELECT * FROM dbo.ChangeStreaming_Reconciliations"
                        + " WHERE Cause <> 'gap' AND Inserted + Updated + Deleted > 0")
                .mapToMap()
                .list();
    }

    private List<Found> read(String query) {
        return sql.select(query)
                .map((row, _) -> found(row.getString(1), row.getString(2), row.getString(3)))
                .list();
    }

    private static Found found(String outlet, String subject, String eventJson) {
        try {
            JsonNode event = JSON.readTree(eventJson);
            var mover = new Mover(
                    outlet,
                    subject,
                    Instant.parse(event.path("CommitTime").asText()),
                    event.path("OldDepartment").asText(),
                    event.path("NewDepartment").asText(),
                    event.path("Earlier").asInt(),
                    event.path("Recovered").asBoolean());
            return new Found(mover, event.path("Rule").asText());
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }
}
