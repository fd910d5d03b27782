package moverwatch.workspace;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import moverwatch.base.Stopped;
import moverwatch.testing.TestClock;

/** A test clock that remembers each wait, and can stop the work. */
public final class StepPace extends TestClock {
    public final List<Duration> waits = Collections.synchronizedList(new ArrayList<>());
    public final AtomicInteger ticks = new AtomicInteger();
    public volatile boolean stopping;

    public StepPace() {
        super(Instant.parse("2027-03-01T12:00:00Z"));
    }

    @Override
    public void sleep(Duration duration) {
        waits.add(duration);
        super.sleep(duration);
    }

    @Override
    public void keepAlive() {
        ticks.incrementAndGet();
        if (stopping) {
            throw new Stopped();
        }
    }
}
