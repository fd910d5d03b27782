package moverwatch.sandbox.workspace;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.temporal.ChronoField;
import java.util.List;
import java.util.Locale;
import moverwatch.sandbox.kql.Column;
import moverwatch.sandbox.kql.Table;
import org.jspecify.annotations.Nullable;

/** Writes a result as the query API does, and cuts it short where that does. */
final class ResultWriter {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final DateTimeFormatter DATETIME = new DateTimeFormatterBuilder()
            .appendPattern("uuuu-MM-dd'T'HH:mm:ss")
            .appendFraction(ChronoField.NANO_OF_SECOND, 0, 7, true)
            .appendLiteral('Z')
            .toFormatter(Locale.ROOT)
            .withZone(ZoneOffset.UTC);

    private ResultWriter() {}

    static byte[] write(Table result, Faults faults) {
        var out = new ByteArrayOutputStream();
        try (JsonGenerator json = JSON.createGenerator(out)) {
            json.writeStartObject();
            json.writeArrayFieldStart("tables");
            json.writeStartObject();
            json.writeStringField("name", "PrimaryResult");
            json.writeArrayFieldStart("columns");
            for (Column column : result.columns()) {
                json.writeTree(JSON.createObjectNode()
                        .put("name", column.name())
                        .put("type", column.type().kustoName()));
            }
            json.writeEndArray();
            json.writeArrayFieldStart("rows");
            String cutBecause = writeRows(json, out, result.rows(), faults);
            json.writeEndArray();
            json.writeEndObject();
            json.writeEndArray();
            if (cutBecause != null) {
                json.writeObjectField("error", partialError(cutBecause));
            }
            json.writeEndObject();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return out.toByteArray();
    }

    /** Returns why the result is partial, or null if it is whole. */
    private static @Nullable String writeRows(
            JsonGenerator json, ByteArrayOutputStream out, List<Object[]> rows, Faults faults) throws IOException {
        boolean failing = faults.strikes(Fault.PARTIAL_RESULT);
        int written = 0;
        for (Object[] row : failing ? rows.subList(0, rows.size() / 2) : rows) {
            if (written++ == faults.rowLimit()) {
                return tooLarge("record count", faults.rowLimit());
            }
            json.writeStartArray();
            for (Object value : row) {
                writeValue(json, value);
            }
            json.writeEndArray();
            if (out.size() + json.getOutputBuffered() > faults.byteLimit()) {
                return tooLarge("data size", faults.byteLimit());
            }
        }
        return failing ? "Query execution lacks memory resources to complete (E_LOW_MEMORY_CONDITION)." : null;
    }

    private static void writeValue(JsonGenerator json, @Nullable Object value) throws IOException {
        switch (value) {
            case String text -> json.writeString(text);
            case Instant time -> json.writeString(DATETIME.format(time));
            case Duration span -> json.writeString(timespan(span));
            case JsonNode dynamic -> json.writeString(dynamic.isTextual() ? dynamic.textValue() : dynamic.toString());
            case Long number -> json.writeNumber(number);
            case null, default -> json.writeObject(value);
        }
    }

    private static String timespan(Duration signed) {
        Duration span = signed.abs();
        return (signed.isNegative() ? "-" : "")
                + (span.toDays() > 0 ? span.toDays() + "." : "")
                + String.format(
                        Locale.ROOT, "%02d:%02d:%02d", span.toHoursPart(), span.toMinutesPart(), span.toSecondsPart())
                + (span.toNanosPart() > 0 ? String.format(Locale.ROOT, ".%07d", span.toNanosPart() / 100) : "");
    }

    private static String tooLarge(String what, int limit) {
        return "Query result set has exceeded the internal " + what + " limit " + limit
                + " (E_QUERY_RESULT_SET_TOO_LARGE).";
    }

    private static ObjectNode partialError(String cause) {
        ObjectNode engine = Reply.detail("EngineError", "Something went wrong processing your query on the server.");
        engine.set("innererror", Reply.detail("-2133196797", cause));
        ObjectNode error = Reply.detail("PartialError", "There were some errors when processing your query.");
        error.putArray("details").add(engine);
        return error;
    }
}
