package moverwatch.spill;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import moverwatch.base.Code;
import moverwatch.base.Problem;

/** Scratch files. On Unix they lose their name as they are opened, so not even a killed process leaves one behind. */
final class TempFiles {
    private TempFiles() {}

    static FileChannel open() throws IOException {
        return FileChannel.open(Files.createTempFile("moverwatch-spill", null), READ, WRITE, DELETE_ON_CLOSE);
    }

    static void append(FileChannel file, ByteBuffer bytes) throws IOException {
        while (bytes.hasRemaining()) {
            file.write(bytes);
        }
    }

    static Problem noRoom(IOException cause) {
        return new Problem(
                Code.LOCAL_IO,
                "Cannot write a temporary file in " + System.getProperty("java.io.tmpdir") + ": " + cause.getMessage()
                        + ". Give the pod a writable volume there, with room for the largest transaction and for two copies of the largest table's tracked columns.",
                cause);
    }
}
