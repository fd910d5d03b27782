package moverwatch.record;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.SerializableString;
import com.fasterxml.jackson.core.io.SerializedString;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.EnumMap;
import java.util.Map;
import moverwatch.change.Change;
import moverwatch.change.Condenser;
import moverwatch.change.Layout;
import moverwatch.change.Lsn;
import moverwatch.config.TableName;
import org.jspecify.annotations.Nullable;

/** Writes changes as workspace records. */
public final class RecordWriter {
    /** Log Analytics cuts a field at 64 KB without a word. This keeps clear of every reading of that. */
    private static final int FIELD_BYTES = 63_000;

    private static final JsonFactory JSON = new JsonFactoryBuilder()
            .rootValueSeparator((String) null)
            .enable(JsonWriteFeature.COMBINE_UNICODE_SURROGATES_IN_UTF8)
            .build();
    private static final Map<RecordColumn, SerializableString> NAMES = new EnumMap<>(RecordColumn.class);

    static {
        for (RecordColumn column : RecordColumn.values()) {
            NAMES.put(column, new SerializedString(column.columnName()));
        }
    }

    /** What all records of one send have in common. */
    public record Envelope(String source, int tableId, TableName table, String shipmentId, Instant sentAt) {}

    private final int tableId;
    private final SerializableString sentAt;
    private final SerializableString source;
    private final SerializableString table;
    private final SerializableString shipmentId;
    private final Layout layout;
    private final SerializableString[] columns;
    private final Condenser condenser;
    private final Buffer buffer = new Buffer();
    private final JsonGenerator json;
    private @Nullable Lsn commit;
    private String commitLsn = "";
    private String commitTime = "";

    public RecordWriter(Envelope envelope, Layout layout, Condenser condenser) {
        tableId = envelope.tableId();
        sentAt = new SerializedString(
                envelope.sentAt().truncatedTo(ChronoUnit.MILLIS).toString());
        source = new SerializedString(envelope.source());
        table = new SerializedString(envelope.table().toString());
        shipmentId = new SerializedString(envelope.shipmentId());
        this.layout = layout;
        columns = layout.columns().stream()
                .map(column -> new SerializedString(column.name()))
                .toArray(SerializableString[]::new);
        this.condenser = condenser;
        try {
            json = JSON.createGenerator(buffer);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public void write(Change change, RecordSink sink) {
        if (!change.commitLsn().equals(commit)) {
            commit = change.commitLsn();
            commitLsn = commit.hex();
            commitTime = change.commitTime().toString();
        }
        var images = new Images(change, layout, condenser);
        try {
            for (int excess = write(change, images); excess > 0; excess = write(change, images)) {
                images.shorten(excess);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        sink.accept(buffer.bytes(), buffer.size());
    }

    /** Returns by how many bytes the larger image is too large. */
    private int write(Change change, Images images) throws IOException {
        buffer.reset();
        json.writeStartObject();
        field(RecordColumn.TIME_GENERATED).writeString(sentAt);
        field(RecordColumn.COMMIT_TIME).writeString(commitTime);
        field(RecordColumn.SOURCE).writeString(source);
        field(RecordColumn.SOURCE_TABLE).writeString(table);
        field(RecordColumn.OPERATION).writeString(change.operation());
        field(RecordColumn.ROW_KEY).writeString(layout.rowKey(change.image()));
        field(RecordColumn.CHANGE_ID).writeString(change.id(tableId));
        field(RecordColumn.SHIPMENT_ID).writeString(shipmentId);
        field(RecordColumn.COMMIT_LSN).writeString(commitLsn);
        field(RecordColumn.ORDINAL).writeNumber(change.ordinal());
        int largest = Math.max(image(RecordColumn.BEFORE, images.before()), image(RecordColumn.AFTER, images.after()));
        field(RecordColumn.CHANGED_COLUMNS).writeStartArray();
        for (int i = 0; i < columns.length; i++) {
            if (change.changed(i)) {
                json.writeString(columns[i]);
            }
        }
        json.writeEndArray();
        field(RecordColumn.INCOMPLETE_COLUMNS).writeStartArray();
        for (int i = 0; i < columns.length; i++) {
            if (images.isIncomplete(i) && !layout.uncaptured().contains(columns[i].getValue())) {
                json.writeString(columns[i]);
            }
        }
        for (String uncaptured : layout.uncaptured()) {
            json.writeString(uncaptured);
        }
        json.writeEndArray();
        json.writeEndObject();
        json.flush();
        return largest - FIELD_BYTES;
    }

    private int image(RecordColumn name, @Nullable Object @Nullable [] values) throws IOException {
        field(name);
        if (values == null) {
            json.writeNull();
            return 0;
        }
        int start = buffer.size() + json.getOutputBuffered();
        json.writeStartObject();
        for (int i = 0; i < values.length; i++) {
            json.writeFieldName(columns[i]);
            value(values[i]);
        }
        json.writeEndObject();
        return buffer.size() + json.getOutputBuffered() - start;
    }

    private void value(@Nullable Object value) throws IOException {
        switch (value) {
            case String text -> json.writeString(text);
            case Long number -> json.writeNumber(number);
            case Boolean flag -> json.writeBoolean(flag);
            case null, default -> json.writeObject(value);
        }
    }

    private JsonGenerator field(RecordColumn column) throws IOException {
        json.writeFieldName(NAMES.get(column));
        return json;
    }

    private static final class Buffer extends ByteArrayOutputStream {
        byte[] bytes() {
            return buf;
        }
    }
}
