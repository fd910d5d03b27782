package moverwatch.base;

import java.util.concurrent.TimeUnit;

/**
 * Keeps the heap in proportion to what is live. Java 25 collects the old generation only once the heap has reached its
 * maximum, and has no flag against that. So a full collection follows here whenever the heap has grown.
 */
public final class SmallHeap {
    private static final long EVERY_MILLIS = 200;

    private long size = Runtime.getRuntime().totalMemory();

    SmallHeap() {}

    /** For the rest of the process. */
    @SuppressWarnings("FutureReturnValueIgnored") // It is never cancelled, and has no result.
    public static void keep() {
        Threads.timer("small-heap")
                .scheduleWithFixedDelay(
                        new SmallHeap()::collectIfGrown, EVERY_MILLIS, EVERY_MILLIS, TimeUnit.MILLISECONDS);
    }

    void collectIfGrown() {
        if (Runtime.getRuntime().totalMemory() > size) {
            System.gc();
        }
        size = Runtime.getRuntime().totalMemory();
    }
}
