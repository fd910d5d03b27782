package moverwatch.state;

import java.util.Locale;

/** The parts of a cycle, in their order. */
public enum Stage {
    /** What comes before and after the stages: the config, the lease, our own tables. */
    CYCLE,
    CAPTURE,
    RECONCILE,
    SHIP,
    CONFIRM,
    DETECT,
    DELIVER;

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
