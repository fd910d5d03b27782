package moverwatch.run;

import java.time.Duration;
import moverwatch.base.Code;
import moverwatch.base.Deadline;
import moverwatch.base.Log;
import moverwatch.base.Problem;
import moverwatch.base.Stopped;
import moverwatch.state.LeaseTable;

/** This replica's claim to do the work. */
public final class Lease {
    private final LeaseTable table;
    private final String holder;
    private final DaemonClock clock;
    private volatile boolean held;
    private volatile Deadline renewal;
    private volatile Deadline lapse;
    private volatile Duration length = Duration.ZERO;

    public Lease(LeaseTable table, String holder, DaemonClock clock) {
        this.table = table;
        this.holder = holder;
        this.clock = clock;
        renewal = Deadline.after(Duration.ZERO, clock);
        lapse = renewal;
    }

    String holder() {
        return holder;
    }

    /** Fails if another replica has had the lease since this one took it. */
    void require() {
        table.require(holder);
    }

    /** As far as this replica knows. It may have lapsed since the database last answered. */
    public boolean isHeld() {
        return held;
    }

    /** Held, and renewed in time. */
    boolean isCurrent() {
        return held && !lapse.hasPassed();
    }

    /** How long the lease lasts from its next renewal on. */
    void resize(Duration leaseLength) {
        length = leaseLength;
    }

    /** Takes the lease, or renews it. */
    synchronized boolean claim() {
        if (clock.isStopping()) {
            throw new Stopped();
        }
        Deadline nextRenewal = Deadline.after(length.dividedBy(3), clock);
        Deadline nextLapse = Deadline.after(length, clock);
        boolean granted = table.claim(holder, length);
        if (granted && !held) {
            Log.info("This replica (" + holder + ") holds the lease and does the work.");
        } else if (held && !granted) {
            Log.warn(
                    Code.LEASE_LOST,
                    "Another replica took the lease while this one was frozen or cut off. This one stands by; nothing is lost or doubled.");
        }
        renewal = nextRenewal;
        lapse = nextLapse;
        held = granted;
        return granted;
    }

    /** Call this often, from a thread of its own. A frozen loop is left to lose the lease. */
    public synchronized void renewIfDue() {
        if (!held || !clock.isAlive() || !renewal.hasPassed()) {
            return;
        }
        try {
            if (!claim()) {
                clock.setDeposed(true);
            }
        } catch (Problem | Stopped e) {
            // The loop reports an outage itself, and working on without the lease is harmless.
            renewal = Deadline.after(length.dividedBy(12), clock);
        }
    }

    /** Hands over at once, in place of letting the lease lapse. */
    public synchronized void release() {
        if (held) {
            held = false;
            try {
                table.release(holder);
            } catch (Problem e) {
                Log.warn(new Problem(
                        e.code(),
                        "The lease could not be handed over, and lapses by itself. " + e.getMessage(),
                        e.getCause()));
            }
        }
    }

    String describeHolder() {
        return table.holder()
                .map(other -> other.name() + " holds the lease until " + other.until())
                .orElse("the lease is free");
    }
}
