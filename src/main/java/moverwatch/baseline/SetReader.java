package moverwatch.baseline;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.function.Consumer;
import java.util.zip.Inflater;
import java.util.zip.InflaterInputStream;
import moverwatch.base.Code;
import moverwatch.base.Problem;
import moverwatch.change.Encoder;
import moverwatch.state.Blocks;
import org.jspecify.annotations.Nullable;

/** Reads a stored set once, a block at a time. */
final class SetReader {
    private final Blocks blocks;
    private final String id;
    private final Columns columns;
    private ByteBuffer block;
    private boolean last;
    private int part;

    SetReader(Blocks blocks, String id) {
        this.blocks = blocks;
        this.id = id;
        block = next();
        columns = Columns.parse(Encoder.readText(block));
    }

    Columns columns() {
        return columns;
    }

    void forEach(Consumer<ByteBuffer> entries) {
        while (block.hasRemaining() || !last) {
            if (block.hasRemaining()) {
                entries.accept(Encoder.readSlice(block));
            } else {
                block = next();
            }
        }
    }

    private ByteBuffer next() {
        Blocks.Block stored = blocks.find(id, part++).orElseThrow(() -> damaged(null));
        last = stored.isLast();
        byte[] body = stored.body().array();
        try (var inflater = new Inflater();
                var in = new InflaterInputStream(new ByteArrayInputStream(body), inflater, 1 << 15)) {
            return ByteBuffer.wrap(in.readAllBytes());
        } catch (IOException e) {
            throw damaged(e);
        }
    }

    private Problem damaged(@Nullable Throwable cause) {
        return new Problem(
                Code.STATE_DAMAGED,
                "A part of the set " + id
                        + " in dbo.ChangeStreaming_Blocks is missing or was edited. Set \"baseline\": false on the"
                        + " table for one cycle, and a new baseline is taken afterwards.",
                cause);
    }
}
