package moverwatch.sandbox.workspace;

import com.azure.core.util.BinaryData;
import java.io.ByteArrayInputStream;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.time.Instant;
import java.util.zip.GZIPInputStream;

/** An upload as it came in: enough to build its rows again. */
record Arrival(Instant received, BinaryData body, boolean gzipped, String droppedColumn, int keptRows) {
    static final int LIMIT = 1_048_576;

    /** The uncompressed body, up to one byte past the limit. */
    byte[] json() throws IOException {
        if (!gzipped) {
            return body.toBytes();
        }
        try (var in = new GZIPInputStream(new ByteArrayInputStream(body.toBytes()), 16_384)) {
            return in.readNBytes(LIMIT + 1);
        }
    }

    Arrival keeping(int rows) {
        return new Arrival(received, body, gzipped, droppedColumn, rows);
    }

    void write(DataOutput out) throws IOException {
        out.writeUTF(received.toString());
        out.writeInt(body.toBytes().length);
        out.write(body.toBytes());
        out.writeBoolean(gzipped);
        out.writeUTF(droppedColumn);
        out.writeInt(keptRows);
    }

    static Arrival read(DataInput in) throws IOException {
        Instant received = Instant.parse(in.readUTF());
        int length = in.readInt();
        if (length < 0 || length > LIMIT) {
            throw new IOException("an upload has an impossible length");
        }
        byte[] body = new byte[length];
        in.readFully(body);
        return new Arrival(received, BinaryData.fromBytes(body), in.readBoolean(), in.readUTF(), in.readInt());
    }
}
