package moverwatch.cdc;

import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.sql.SQLException;
import java.util.HexFormat;
import moverwatch.change.Condenser;
import org.jspecify.annotations.Nullable;

/**
 * Reads values of up to 2 GB in bounded memory. One too long for any record is condensed as it streams by.
 *
 * @param progress is told of each piece that has arrived
 */
public record LargeValues(Condenser condenser, Runnable progress) {
    static final HexFormat HEX = HexFormat.of().withUpperCase();

    private static final int LONGEST = 64_000;
    private static final int PIECE = 512;

    @FunctionalInterface
    private interface Pieces {
        /** Empty at the end. */
        String next() throws IOException;
    }

    @Nullable
    Object text(@Nullable Reader reader) throws SQLException {
        if (reader == null) {
            return null;
        }
        char[] buffer = new char[PIECE + 1];
        return collect("", () -> {
            int length = Math.max(0, reader.read(buffer, 0, PIECE));
            if (length > 0 && Character.isHighSurrogate(buffer[length - 1])) {
                length += Math.max(0, reader.read(buffer, length, 1));
            }
            return new String(buffer, 0, length);
        });
    }

    @Nullable
    Object binary(@Nullable InputStream stream) throws SQLException {
        return stream == null ? null : collect("0x", () -> HEX.formatHex(stream.readNBytes(PIECE)));
    }

    private Object collect(String prefix, Pieces pieces) throws SQLException {
        try {
            StringBuilder start = new StringBuilder(prefix);
            while (start.length() <= LONGEST) {
                String piece = pieces.next();
                if (piece.isEmpty()) {
                    return start.toString();
                }
                progress.run();
                start.append(piece);
            }
            for (String piece = start.toString(); !piece.isEmpty(); piece = pieces.next()) {
                progress.run();
                condenser.append(piece);
            }
            return condenser.finish();
        } catch (IOException e) {
            throw new SQLException("The connection broke inside a large value: " + e.getMessage(), "08S01", e);
        }
    }
}
