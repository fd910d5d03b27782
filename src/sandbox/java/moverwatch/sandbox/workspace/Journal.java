package moverwatch.sandbox.workspace;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.function.Consumer;

/** The file of stored uploads, from which a restarted server gets its rows back. */
final class Journal implements AutoCloseable {
    private final RandomAccessFile file;

    Journal(Path path) throws IOException {
        file = new RandomAccessFile(path.toFile(), "rw");
    }

    /** Must come before the first {@link #append}. An entry that a kill cut short was never answered, and is dropped. */
    synchronized void replay(Consumer<Arrival> reader) throws IOException {
        long whole = 0;
        try {
            while (whole < file.length()) {
                reader.accept(Arrival.read(file));
                whole = file.getFilePointer();
            }
        } catch (EOFException e) {
            file.setLength(whole);
        }
    }

    synchronized void append(Arrival arrival) {
        try {
            var entry = new ByteArrayOutputStream(arrival.body().toBytes().length + 128);
            arrival.write(new DataOutputStream(entry));
            file.write(entry.toByteArray());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public synchronized void close() throws IOException {
        file.close();
    }
}
