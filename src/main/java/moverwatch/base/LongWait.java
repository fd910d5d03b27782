package moverwatch.base;

import java.time.Duration;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** Watches one call from another thread: says what is being waited for when it takes long, and can end it. */
public final class LongWait implements AutoCloseable {
    /** Between the lines in the log. */
    private static final Duration EVERY = Duration.ofSeconds(30);

    private static final ScheduledThreadPoolExecutor TIMER = Threads.timer("long-wait");

    private final ScheduledFuture<?> lines;

    private LongWait(ScheduledFuture<?> lines) {
        this.lines = lines;
    }

    /** {@code what} must hold no value. A call whose {@code limit} is short is named after half of it. */
    public static LongWait of(Supplier<String> what, Duration limit) {
        return of(what, limit, () -> {});
    }

    /** {@code end} is run at the first line on or after the limit, and must make the call fail. */
    public static LongWait of(Supplier<String> what, Duration limit, Runnable end) {
        Duration step = limit.dividedBy(Math.max(2, limit.dividedBy(EVERY)));
        Duration started = Clock.SYSTEM.monotonic();
        Runnable line = () -> {
            Duration waited = Clock.SYSTEM.monotonic().minus(started);
            Log.warn(Code.LONG_WAIT, "Still waiting after " + Text.duration(waited) + " for " + what.get());
            if (waited.compareTo(limit) >= 0) {
                Threads.start("end-call", end);
            }
        };
        return new LongWait(TIMER.scheduleWithFixedDelay(line, step.toNanos(), step.toNanos(), TimeUnit.NANOSECONDS));
    }

    @Override
    public void close() {
        lines.cancel(false);
    }
}
