package moverwatch.testing;

import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import moverwatch.base.Clock;

/** A clock that moves only when told to, or when someone sleeps. */
public class TestClock implements Clock, InstantSource {
    private final AtomicReference<Instant> time;
    private final AtomicReference<Duration> error = new AtomicReference<>(Duration.ZERO);

    public TestClock(Instant start) {
        time = new AtomicReference<>(start);
    }

    /** Lets time pass. */
    public void advance(Duration span) {
        time.updateAndGet(before -> before.plus(span));
    }

    /** Sets the wall clock, {@link #now}, forward or back. No time passes. */
    public void step(Duration span) {
        error.updateAndGet(before -> before.plus(span));
    }

    @Override
    public Instant now() {
        return instant().plus(error.get());
    }

    /** The true time, for the servers. A {@link #step} does not move it. */
    @Override
    public Instant instant() {
        return time.get();
    }

    @Override
    public Duration monotonic() {
        return Duration.between(Instant.EPOCH, instant());
    }

    @Override
    public void sleep(Duration duration) {
        advance(duration);
    }

    /** The same time, for a test that does something else in place of each sleep. */
    public Clock sleeping(Consumer<Duration> sleep) {
        return new Clock() {
            @Override
            public Instant now() {
                return TestClock.this.now();
            }

            @Override
            public Duration monotonic() {
                return TestClock.this.monotonic();
            }

            @Override
            public void sleep(Duration duration) {
                sleep.accept(duration);
            }
        };
    }
}
