package moverwatch.base;

import java.time.Duration;
import java.time.Instant;

/** Time as the work sees it. All waiting goes through here, so that a stop is prompt and tests need not wait. */
public interface Clock {
    /** The wall clock, for commands that nothing stops but an interrupt. */
    Clock SYSTEM = new Clock() {
        @Override
        public Instant now() {
            return Instant.now();
        }

        @Override
        public void sleep(Duration duration) {
            try {
                Thread.sleep(Math.max(0, duration.toMillis()));
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new Stopped();
            }
        }
    };

    Instant now();

    /** Waits, or throws {@link Stopped} when the work is to end. */
    void sleep(Duration duration);

    /** Shows that the work is alive, or throws {@link Stopped} when it is to end. Cheap, and safe on any thread. */
    default void keepAlive() {}
}
