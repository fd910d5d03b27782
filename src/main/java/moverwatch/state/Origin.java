package moverwatch.state;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.UncheckedIOException;
import moverwatch.base.Code;
import moverwatch.base.Digest;
import moverwatch.base.Problem;

/**
 * A row as an event's change found it, from which its net change is worked out.
 *
 * @param before as the record has it, as JSON; empty for an insert
 */
public record Origin(String rowKey, String before, long commitMillis) {
    /** An image of more characters is not followed, so that several always fit a query. */
    public static final int MAX_LENGTH = 8000;

    private static final ObjectMapper JSON = new ObjectMapper();

    /** Stands for a row in an index. */
    public static String digest(int tableId, String rowKey) {
        return Digest.of(tableId, rowKey);
    }

    static Origin parse(String json) {
        try {
            return JSON.readValue(json, Origin.class);
        } catch (JsonProcessingException e) {
            throw new Problem(
                    Code.STATE_DAMAGED, "An Origin in dbo.ChangeStreaming_Events was edited. Set it to NULL.", e);
        }
    }

    /** A database may refuse a NUL or half a character. */
    String json() {
        try {
            return JSON.writer().with(JsonWriteFeature.ESCAPE_NON_ASCII).writeValueAsString(this);
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }
}
