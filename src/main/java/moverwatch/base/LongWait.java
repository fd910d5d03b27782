package moverwatch.base;

import java.time.Duration;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Watches calls, one at a time, from another thread: says what is being waited for when one takes long, and can end it.
 * Calls in quick succession share a timer, so that even each value of a long result can be watched.
 */
public final class LongWait implements AutoCloseable {
    /** Between the lines in the log. */
    private static final Duration EVERY = Duration.ofSeconds(30);

    private static final ScheduledThreadPoolExecutor TIMER = Threads.timer("long-wait");

    private record Call(Supplier<String> what, Runnable end, long startNanos) {}

    private final Duration limit;
    private final long stepNanos;
    private final AtomicReference<@Nullable Call> current = new AtomicReference<>();
    private final AtomicBoolean timerSet = new AtomicBoolean();

    /** A call whose {@code limit} is short is named after half of it. */
    public LongWait(Duration limit) {
        this.limit = limit;
        stepNanos = limit.dividedBy(Math.max(2, limit.dividedBy(EVERY))).toNanos();
    }

    /** Watches a call until {@link #close}. {@code what} must hold no value. */
    public LongWait begin(Supplier<String> what) {
        return begin(what, () -> {});
    }

    /** {@code end} is run at the first line on or after the limit, and must make the call fail. */
    public LongWait begin(Supplier<String> what, Runnable end) {
        current.set(new Call(what, end, System.nanoTime()));
        lookAfter(stepNanos);
        return this;
    }

    @Override
    public void close() {
        current.lazySet(null);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // It is never cancelled, and has no result.
    private void lookAfter(long nanos) {
        if (!timerSet.get() && timerSet.compareAndSet(false, true)) {
            TIMER.schedule(this::look, nanos, TimeUnit.NANOSECONDS);
        }
    }

    private void look() {
        timerSet.set(false);
        Call call = current.get();
        if (call == null) {
            return;
        }
        Duration waited = Duration.ofNanos(System.nanoTime() - call.startNanos());
        lookAfter(stepNanos - waited.toNanos() % stepNanos);
        if (waited.toNanos() >= stepNanos) {
            Log.warn(
                    Code.LONG_WAIT,
                    "Still waiting after " + Text.duration(waited) + " for "
                            + call.what().get());
        }
        if (waited.compareTo(limit) >= 0) {
            Threads.start("end-call", call.end());
        }
    }
}
