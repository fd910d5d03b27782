package moverwatch.baseline;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.zip.Deflater;
import java.util.zip.DeflaterOutputStream;
import moverwatch.base.Clock;
import moverwatch.change.Change;
import moverwatch.change.Encoder;
import moverwatch.state.Blocks;

/** Stores a set of rows or changes as it grows, in compressed blocks. The first begins with the columns. */
public final class SetWriter {
    private static final int BLOCK_BYTES = 1 << 19;

    private final Blocks blocks;
    private final String id;
    private final Clock clock;
    private final Encoder block = new Encoder();
    private final Encoder entry = new Encoder();
    private int parts;

    SetWriter(Blocks blocks, String id, Columns columns, Clock clock) {
        this.blocks = blocks;
        this.id = id;
        this.clock = clock;
        block.text(columns.json());
    }

    public void add(Change change) {
        add(StoredChanges.encode(change, entry.clear()).written());
    }

    void add(String key, ByteBuffer row) {
        add(entry.clear().text(key).raw(row).written());
    }

    private void add(ByteBuffer bytes) {
        if (block.size() >= BLOCK_BYTES) {
            flush(false);
        }
        block.count(bytes.remaining()).raw(bytes);
    }

    /** Returns the set's id. */
    public String finish() {
        flush(true);
        return id;
    }

    private void flush(boolean last) {
        var compressed = new ByteArrayOutputStream(block.size() / 4);
        var deflater = new Deflater(Deflater.BEST_SPEED);
        try (var out = new DeflaterOutputStream(compressed, deflater, 8192)) {
            out.write(block.written().array(), 0, block.size());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            deflater.end();
        }
        blocks.add(id, parts++, last, compressed.toByteArray(), clock.now());
        block.clear();
    }
}
