package moverwatch.spill;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import javax.crypto.Cipher;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/** Entries of bytes, added at the end and read by position. All but the last megabyte is in an encrypted file. */
public final class SpillLog implements AutoCloseable {
    /** Every position is a multiple of this, which is the cipher's block. */
    public static final int ALIGNMENT = 16;

    private static final int IN_MEMORY = 1 << 20;
    private static final int READ_AT_RANDOM = 128;
    private static final int READ_IN_ORDER = 1 << 15;

    /** The JVM uses the processor's AES instructions for a whole piece only once it has seen many calls. */
    private static final int CRYPTED_AT_ONCE = 512;

    private record Disk(FileChannel file, Cipher cipher, SecretKeySpec key) {}

    private @Nullable Disk disk;
    private long flushed;
    private ByteBuffer tail = ByteBuffer.allocate(256);
    private ByteBuffer window = ByteBuffer.allocate(0);
    private long windowStart;

    public long end() {
        return flushed + tail.position();
    }

    /** Where the entry after one of this length begins. */
    public static long after(long position, int length) {
        return position + aligned(Integer.BYTES + length);
    }

    private static int aligned(int length) {
        return (length + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    }

    public void add(ByteBuffer entry) {
        int size = aligned(Integer.BYTES + entry.remaining());
        if (tail.position() > 0 && tail.position() + size > IN_MEMORY) {
            flush();
        }
        int next = tail.position() + size;
        if (next > tail.capacity()) {
            tail = ByteBuffer.allocate(Math.max(next, Math.min(2 * next, IN_MEMORY)))
                    .put(tail.flip());
        }
        tail.putInt(entry.remaining()).put(entry).position(next);
    }

    /** Valid until the next call. */
    public ByteBuffer entry(long position) {
        return bytes(position, Integer.BYTES + bytes(position, Integer.BYTES).getInt())
                .position(Integer.BYTES);
    }

    private ByteBuffer bytes(long position, int length) {
        if (position >= flushed) {
            return tail.slice((int) (position - flushed), length);
        }
        if (position < windowStart || position + length > windowStart + window.limit()) {
            boolean goesOn = position >= windowStart && position <= windowStart + window.limit();
            int ahead = goesOn ? Math.min(2 * window.limit(), READ_IN_ORDER) : READ_AT_RANDOM;
            load(position, (int) Math.min(Math.max(length, ahead), flushed - position));
        }
        return window.slice((int) (position - windowStart), length);
    }

    private void load(long position, int length) {
        try {
            ByteBuffer stored = ByteBuffer.allocate(length);
            while (stored.hasRemaining()) {
                if (disk().file().read(stored, position + stored.position()) < 0) {
                    throw new EOFException("it was cut short");
                }
            }
            window = crypt(stored.array(), length, position);
            windowStart = position;
        } catch (IOException e) {
            throw TempFiles.noRoom(e);
        }
    }

    private void flush() {
        try {
            TempFiles.append(disk().file(), crypt(tail.array(), tail.position(), flushed));
            flushed = end();
            tail.clear();
        } catch (IOException e) {
            throw TempFiles.noRoom(e);
        }
    }

    /** In counter mode one operation both encrypts and decrypts, from any block on. */
    private ByteBuffer crypt(byte[] bytes, int length, long position) throws IOException {
        byte[] counter = ByteBuffer.allocate(ALIGNMENT)
                .putLong(Long.BYTES, position / ALIGNMENT)
                .array();
        try {
            disk().cipher().init(Cipher.ENCRYPT_MODE, disk().key(), new IvParameterSpec(counter));
            byte[] result = new byte[length];
            for (int from = 0; from < length; from += CRYPTED_AT_ONCE) {
                disk().cipher().update(bytes, from, Math.min(CRYPTED_AT_ONCE, length - from), result, from);
            }
            return ByteBuffer.wrap(result, 0, length);
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    private Disk disk() throws IOException {
        if (disk == null) {
            byte[] key = new byte[16];
            new SecureRandom().nextBytes(key);
            try {
                Cipher cipher = Cipher.getInstance("AES/CTR/NoPadding");
                disk = new Disk(TempFiles.open(), cipher, new SecretKeySpec(key, "AES"));
            } catch (GeneralSecurityException e) {
                throw new IllegalStateException(e);
            }
        }
        return disk;
    }

    @Override
    public void close() {
        try {
            if (disk != null) {
                disk.file().close();
            }
        } catch (IOException e) {
            throw TempFiles.noRoom(e);
        }
    }
}
