package moverwatch.state;

import java.util.Locale;

/** What has become of a rule's match. */
public enum EventState {
    /** Waiting for its turn, or for {@code resume}. */
    PENDING,
    /** Stopped by the brake, until an operator decides. */
    HELD,
    /** Released at a pace, and waiting for its turn. */
    SCHEDULED,
    /** In the inbox. */
    RAISED,
    DISCARDED,
    /** Rejected by the inbox and tried again later, or unfit for it and never tried. */
    FAILED,
    /** What a shadow rule would have raised. */
    SHADOW;

    public static EventState of(String stored) {
        return valueOf(stored.toUpperCase(Locale.ROOT));
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
