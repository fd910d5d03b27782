package moverwatch.schema;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;

/** The files of sql/, which the jar carries. */
public final class SqlFiles {
    private static final String ROOT = "/moverwatch/sql/";

    private SqlFiles() {}

    static boolean exists(String path) {
        return SqlFiles.class.getResource(ROOT + path) != null;
    }

    /** Reads a file by its path below sql/. */
    public static String read(String path) {
        try (InputStream file = SqlFiles.class.getResourceAsStream(ROOT + path)) {
            return new String(requireNonNull(file, path).readAllBytes(), UTF_8).strip();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
