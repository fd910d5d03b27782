package moverwatch.base;

import java.time.Duration;
import java.util.Collections;
import java.util.List;

/** A moment to wait for. Setting the wall clock does not move it. */
public record Deadline(Clock clock, Duration at) {
    public static Deadline after(Duration span, Clock clock) {
        return new Deadline(clock, clock.monotonic().plus(span));
    }

    /** Zero once it has passed. */
    public Duration left() {
        Duration left = at.minus(clock.monotonic());
        return left.isNegative() ? Duration.ZERO : left;
    }

    public boolean hasPassed() {
        return left().isZero();
    }

    /** Waits so long, but not past the deadline. */
    public void sleepAtMost(Duration span) {
        clock.sleep(Collections.min(List.of(span, left())));
    }
}
