package moverwatch.base;

import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;

/** Time as the work sees it. All waiting goes through here, so that a stop is prompt and tests need not wait. */
public interface Clock {
    /** The wall clock, for commands that nothing stops but an interrupt. */
    Clock SYSTEM = new Clock() {
        @Override
        public Instant now() {
            return Instant.now();
        }

        @Override
        public Duration monotonic() {
            return Duration.ofNanos(System.nanoTime());
        }

        @Override
        public double jitter() {
            return ThreadLocalRandom.current().nextDouble();
        }

        @Override
        public void sleep(Duration duration) {
            try {
                TimeUnit.NANOSECONDS.sleep(duration.toNanos());
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new Stopped();
            }
        }
    };

    /** For times that are stored or shown. It can be set back, so no wait is measured by it. */
    Instant now();

    /** The time since some fixed moment, for waiting and measuring. */
    default Duration monotonic() {
        return Duration.between(Instant.EPOCH, now());
    }

    /** From 0 to below 1: the chance in a {@link Backoff}, which keeps those who fail together from retrying together. */
    default double jitter() {
        return 0;
    }

    /** Waits, or throws {@link Stopped} when the work is to end. */
    void sleep(Duration duration);

    /** Shows that the work is alive, or throws {@link Stopped} when it is to end. Cheap, and safe on any thread. */
    default void keepAlive() {}
}
