package moverwatch.run;

import java.time.Duration;
import java.time.Instant;
import moverwatch.base.Clock;
import moverwatch.base.Stopped;

/** The daemon's clock: it shows that the loop is alive, and ends the work at a stop or when the lease is lost. */
public final class DaemonClock implements Clock {
    /** Longer than the time-out of any one call, so that an outage elsewhere never looks like a frozen loop. */
    private static final Duration FROZEN_AFTER = Duration.ofMinutes(10);

    private static final Duration SLICE = Duration.ofSeconds(1);

    private final Clock time;
    private volatile Instant lastTick;
    private volatile boolean stopping;
    private volatile boolean deposed;

    public DaemonClock(Clock time) {
        this.time = time;
        lastTick = time.now();
    }

    @Override
    public Instant now() {
        return time.now();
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
        lastTick = time.now();
        time.keepAlive();
        if (stopping || deposed) {
            throw new Stopped();
        }
    }

    public boolean isAlive() {
        return time.now().isBefore(lastTick.plus(FROZEN_AFTER));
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
