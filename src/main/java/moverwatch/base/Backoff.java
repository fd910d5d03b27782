package moverwatch.base;

import java.time.Duration;

/** Waits that double from the first to the longest. Each is up to a fifth shorter by chance, but never than the first. */
public record Backoff(Duration first, Duration longest) {
    /** For asking again whether something has arrived. */
    public static final Backoff POLLING = new Backoff(Duration.ofMillis(50), Duration.ofSeconds(5));

    private static final double JITTER = 0.2;

    /** The wait after so many tries, counted from 1. */
    public Duration after(int tries, Clock clock) {
        double doubled = Math.min((double) longest.toMillis(), Math.scalb((double) first.toMillis(), tries - 1));
        return Duration.ofMillis(Math.max(first.toMillis(), (long) (doubled * (1 - JITTER * clock.jitter()))));
    }
}
