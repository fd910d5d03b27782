package moverwatch.run;

import java.time.Duration;
import java.time.Instant;
import moverwatch.base.Clock;
import moverwatch.base.Deadline;
import moverwatch.base.Stopped;

/** The daemon's clock: it shows that the loop is alive, and ends the work at a stop or when the lease is lost. */
public final class DaemonClock implements Clock {
    /** Longer than the time-out of any one call, so that an outage elsewhere never looks like a frozen loop. */
    private static final Duration FROZEN_AFTER = Duration.ofMinutes(10);

    private static final Duration SLICE = Duration.ofSeconds(1);

    private final Clock time;
    private volatile Deadline frozen;
    private volatile boolean stopping;
    private volatile boolean deposed;

    public DaemonClock(Clock time) {
        this.time = time;
        frozen = Deadline.after(FROZEN_AFTER, time);
    }

    @Override
    public Instant now() {
        return time.now();
    }

    @Override
    public Duration monotonic() {
        return time.monotonic();
    }

    @Override
    public double jitter() {
        return time.jitter();
    }

    @Override
    public void sleep(Duration duration) {
        for (Duration left = duration; left.compareTo(Duration.ZERO) > 0; left = left.minus(SLICE)) {
            keepAlive();
            time.sleep(left.compareTo(SLICE) < 0 ? left : SLICE);
        }
        keepAlive();
    }

    @Override
    public void keepAlive() {
        frozen = Deadline.after(FROZEN_AFTER, time);
        time.keepAlive();
        if (stopping || deposed) {
            throw new Stopped();
        }
    }

    public boolean isAlive() {
        return !frozen.hasPassed();
    }

    public boolean isStopping() {
        return stopping;
    }

    public void stop() {
        stopping = true;
    }

    void setDeposed(boolean deposed) {
        this.deposed = deposed;
    }
}
