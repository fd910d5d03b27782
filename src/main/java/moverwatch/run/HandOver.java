package moverwatch.run;

import java.time.Duration;
import java.util.function.BooleanSupplier;
import moverwatch.base.Backoff;
import moverwatch.base.Clock;
import moverwatch.base.Deadline;
import moverwatch.base.Log;
import moverwatch.base.Problem;

/** Lets the standby try when this replica cannot reach Azure, as the fault may be this pod's or its node's. */
final class HandOver {
    /** When the standby fares no better, or there is none, the lease is offered ever more rarely. */
    private static final Backoff OFFERS = new Backoff(Duration.ofMinutes(2), Duration.ofMinutes(15));

    private final Lease lease;
    private final BooleanSupplier azureFailed;
    private final Clock clock;
    private int offers;
    private Deadline nextOffer;

    /** {@code azureFailed} is about the calls since it was last asked. */
    HandOver(Lease lease, BooleanSupplier azureFailed, Clock clock) {
        this.lease = lease;
        this.azureFailed = azureFailed;
        this.clock = clock;
        nextOffer = Deadline.after(Duration.ZERO, clock);
    }

    /** After a cycle: leaves the lease free for {@code pause} if need be. Says whether another replica took it. */
    boolean after(CycleReport report, Duration pause) {
        if (report.isComplete()) {
            offers = 0;
        }
        if (!azureFailed.getAsBoolean() || report.isComplete() || !lease.isHeld() || !nextOffer.hasPassed()) {
            return false;
        }
        nextOffer = Deadline.after(OFFERS.after(++offers, clock), clock);
        Log.info("This replica cannot use Azure, and offers the lease to a standby.");
        lease.release();
        clock.sleep(pause);
        try {
            return !lease.claim();
        } catch (Problem e) {
            // The next turn claims again, and reports the outage.
            return true;
        }
    }
}
