package moverwatch.workspace;

import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import moverwatch.base.Clock;
import moverwatch.base.Stopped;

/** A clock that moves only when it is slept on, and remembers each wait. */
public final class StepPace implements Clock, InstantSource {
    public final List<Duration> waits = Collections.synchronizedList(new ArrayList<>());
    public final AtomicInteger ticks = new AtomicInteger();
    public volatile boolean stopping;
    private final AtomicReference<Instant> now = new AtomicReference<>(Instant.parse("2027-03-01T12:00:00Z"));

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
        waits.add(duration);
        now.updateAndGet(time -> time.plus(duration));
    }

    @Override
    public void keepAlive() {
        ticks.incrementAndGet();
        if (stopping) {
            throw new Stopped();
        }
    }
}
