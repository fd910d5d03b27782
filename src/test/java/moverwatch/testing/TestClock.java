package moverwatch.testing;

import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.concurrent.atomic.AtomicReference;
import moverwatch.base.Clock;

/** A clock that moves only when told to, or when someone sleeps. */
public final class TestClock implements Clock, InstantSource {
    private final AtomicReference<Instant> now;

    public TestClock(Instant start) {
        now = new AtomicReference<>(start);
    }

    public void advance(Duration span) {
        now.updateAndGet(time -> time.plus(span));
    }

    @Override
    public Instant now() {
        return now.get();
    }

    @Override
    public Instant instant() {
        return now();
    }

    @Override
    public void sleep(Duration duration) {
        advance(duration);
    }
}
