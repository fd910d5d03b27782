package moverwatch.cdc;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongPredicate;
import moverwatch.change.Layout;
import moverwatch.change.Lsn;
import moverwatch.spill.SpillIndex;
import moverwatch.spill.SpillLog;
import org.jspecify.annotations.Nullable;

/**
 * The deletes of one commit that may yet turn out to be halves of updates. SQL Server puts all of a statement's deletes
 * before its inserts, so there can be millions. The heap holds one bit for each. Inserts mostly come in the order of
 * their deletes, and an index is built only once one does not.
 */
final class WaitingDeletes implements AutoCloseable {
    private final Layout layout;
    private final BitSet taken = new BitSet();
    private SpillLog log = new SpillLog();
    private SpillIndex bySeqval = new SpillIndex();
    private SpillIndex byKey = new SpillIndex();
    private long waiting;
    private long firstOrdinal;

    /** No delete before this position still waits. */
    private long oldest;

    private @Nullable Entry first;
    private long indexedUntil;

    private record Entry(Delete delete, long next) {}

    WaitingDeletes(Layout layout) {
        this.layout = layout;
    }

    /** In rising order of their ordinals. */
    void add(Delete delete) {
        if (waiting++ == 0) {
            firstOrdinal = delete.ordinal();
        }
        log.add(delete.encode());
    }

    /** The delete that an insert completes: the one with its seqval or, failing that, the last with its key. */
    @Nullable
    Delete take(Lsn seqval, List<@Nullable Object> inserted) {
        if (waiting == 0) {
            return null;
        }
        if (first().seqval().equals(seqval)) {
            return take(first());
        }
        catchUpIndexes();
        Delete partner = stillWaiting(bySeqval.find(seqval.bytes(), has(seqval)));
        if (partner == null) {
            String key = layout.rowKey(inserted);
            partner = stillWaiting(byKey.find(key.getBytes(UTF_8), has(key)));
        }
        return partner == null ? null : take(partner);
    }

    /** The commit has ended, so those still waiting are real deletes. */
    void giveUp(Consumer<Delete> unpaired) {
        while (waiting > 0) {
            unpaired.accept(take(first()));
        }
    }

    private Delete take(Delete delete) {
        taken.set(bit(delete));
        if (--waiting == 0) {
            log.close();
            log = new SpillLog();
            bySeqval = new SpillIndex();
            byKey = new SpillIndex();
            taken.clear();
            oldest = 0;
            first = null;
            indexedUntil = 0;
        }
        return delete;
    }

    private Delete first() {
        if (first == null) {
            first = at(oldest);
        }
        while (taken.get(bit(first.delete()))) {
            oldest = first.next();
            first = at(oldest);
        }
        return first.delete();
    }

    private void catchUpIndexes() {
        indexedUntil = Math.max(indexedUntil, oldest);
        while (indexedUntil < log.end()) {
            Entry entry = at(indexedUntil);
            Lsn seqval = entry.delete().seqval();
            String key = layout.rowKey(entry.delete().image());
            bySeqval.put(seqval.bytes(), indexedUntil, has(seqval));
            byKey.put(key.getBytes(UTF_8), indexedUntil, has(key));
            indexedUntil = entry.next();
        }
    }

    private LongPredicate has(Lsn seqval) {
        return position -> at(position).delete().seqval().equals(seqval);
    }

    private LongPredicate has(String key) {
        return position -> layout.rowKey(at(position).delete().image()).equals(key);
    }

    private @Nullable Delete stillWaiting(long position) {
        Delete delete = position == SpillIndex.NONE ? null : at(position).delete();
        return delete == null || taken.get(bit(delete)) ? null : delete;
    }

    private Entry at(long position) {
        ByteBuffer bytes = log.entry(position);
        long next = SpillLog.after(position, bytes.remaining());
        return new Entry(Delete.decode(bytes), next);
    }

    private int bit(Delete delete) {
        return Math.toIntExact(delete.ordinal() - firstOrdinal);
    }

    @Override
    public void close() {
        log.close();
    }
}
