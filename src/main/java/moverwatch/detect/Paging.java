package moverwatch.detect;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Where an evaluation stands: after which match, and in which slice once its changes have been divided. */
final class Paging {
    /** Writes the query for a page. Without a slice it is of all the changes. */
    @FunctionalInterface
    interface Query {
        String of(@Nullable Slice slice, String afterKey, int size);
    }

    private final Query query;
    private final IntFunction<List<Slice>> census;
    private final Deque<Slice> ahead = new ArrayDeque<>();
    private @Nullable Slice slice;
    private String afterKey = "";

    /** The matches up to this key came before the changes were divided, whichever slice they are in. */
    private String undividedUpTo = "";

    private int undividedPages;

    /** @param census gives slices of so many keys, or none if the changes must stay together */
    Paging(Query query, IntFunction<List<Slice>> census) {
        this.query = query;
        this.census = census;
    }

    String query(int size) {
        return query.of(slice, afterKey, size);
    }

    @Nullable
    Slice slice() {
        return slice;
    }

    /** For a page that was full. */
    void goOnAfter(String key, int size) {
        afterKey = key;
        if (slice == null) {
            undividedUpTo = key;
            // A census may fail once by chance, or take minutes to fail every time. So it follows page 1, 2, 4, 8...
            if (Integer.bitCount(++undividedPages) == 1) {
                // Only a page with room to spare shows that it is its slice's last.
                ahead.addAll(census.apply(Math.max(1, size - 1)));
                goToNextSlice(size);
            }
        }
    }

    /** Takes as many together as one page has room for. Says whether there was any left. */
    boolean goToNextSlice(int size) {
        if (ahead.isEmpty()) {
            return false;
        }
        Slice next = ahead.removeFirst();
        while (!ahead.isEmpty() && next.judged() + ahead.getFirst().judged() < size) {
            next = next.plus(ahead.removeFirst());
        }
        slice = next;
        afterKey = undividedUpTo;
        return true;
    }
}
