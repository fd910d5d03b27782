package moverwatch.change;

import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import moverwatch.base.Code;
import moverwatch.base.Problem;

/** A log sequence number: ten bytes, ordered unsigned. */
public record Lsn(long high, int low) implements Comparable<Lsn> {
    public static final Lsn ZERO = new Lsn(0, 0);
    public static final Lsn MAX = new Lsn(-1, 0xFFFF);

    public static final int BYTES = 10;

    private static final HexFormat HEX = HexFormat.of().withUpperCase();
    private static final Pattern TEXT =
            Pattern.compile("(?:0[xX])?(\\p{XDigit}{8}):?(\\p{XDigit}{8}):?(\\p{XDigit}{4})");

    public static Lsn of(byte[] bytes) {
        if (bytes.length != BYTES) {
            throw new Problem(
                    Code.STATE_DAMAGED,
                    "The stored LSN 0x" + HEX.formatHex(bytes) + " has " + bytes.length + " bytes, not 10. Put back the"
                            + " right value in the dbo.ChangeStreaming_* table that was edited.");
        }
        ByteBuffer buffer = ByteBuffer.wrap(bytes);
        return new Lsn(buffer.getLong(), Short.toUnsignedInt(buffer.getShort()));
    }

    /** Reads 20 hex digits, also with 0x before them or with the colons of SQL Server's log views. */
    public static Optional<Lsn> parse(String text) {
        Matcher parts = TEXT.matcher(text.strip());
        return parts.matches()
                ? Optional.of(of(HEX.parseHex(parts.group(1) + parts.group(2) + parts.group(3))))
                : Optional.empty();
    }

    public byte[] bytes() {
        return ByteBuffer.allocate(BYTES).putLong(high).putShort((short) low).array();
    }

    public Lsn next() {
        return low == 0xFFFF ? new Lsn(high + 1, 0) : new Lsn(high, low + 1);
    }

    public Lsn previous() {
        return low == 0 ? new Lsn(high - 1, 0xFFFF) : new Lsn(high, low - 1);
    }

    public boolean isAfter(Lsn other) {
        return compareTo(other) > 0;
    }

    public Lsn min(Lsn other) {
        return isAfter(other) ? other : this;
    }

    public Lsn max(Lsn other) {
        return isAfter(other) ? this : other;
    }

    @Override
    public int compareTo(Lsn other) {
        int order = Long.compareUnsigned(high, other.high);
        return order != 0 ? order : Integer.compare(low, other.low);
    }

    /** Fixed-width hex, which sorts as the LSNs do. */
    public String hex() {
        return HEX.formatHex(bytes());
    }

    @Override
    public String toString() {
        return "0x" + hex();
    }
}
