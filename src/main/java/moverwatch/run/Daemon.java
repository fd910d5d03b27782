package moverwatch.run;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.Supplier;
import moverwatch.base.Findings;
import moverwatch.base.Log;
import moverwatch.base.Problem;
import moverwatch.base.Stopped;
import moverwatch.config.Config;
import org.jspecify.annotations.Nullable;

/** The loop: a cycle every interval while this replica holds the lease. No failure ends it. */
public final class Daemon {
    /** How soon a hand-over, a release or a resume is noticed. */
    private static final Duration POLL = Duration.ofSeconds(1);

    private final Supplier<Config> configFile;
    private final Function<Config, Stages> assembly;
    private final Runnable prepare;
    private final Lease lease;
    private final DaemonClock clock;
    private volatile Stages stages;
    private boolean reconfigured = true;
    private volatile @Nullable CycleReport lastReport;
    private volatile Instant lastFinished;

    /** {@code prepare} checks that CDC is on and installs whatever of ours is missing. */
    public Daemon(
            Supplier<Config> configFile,
            Function<Config, Stages> assembly,
            Runnable prepare,
            Lease lease,
            DaemonClock clock) {
        this.configFile = configFile;
        this.assembly = assembly;
        this.prepare = prepare;
        this.lease = lease;
        this.clock = clock;
        stages = assembly.apply(configFile.get());
        lastFinished = clock.now();
    }

    public Config config() {
        return stages.config();
    }

    public @Nullable CycleReport lastReport() {
        return lastReport;
    }

    /** When a cycle last got to its end, or else when this replica took over. */
    Instant lastFinished() {
        return lastFinished;
    }

    /** Runs until the clock is stopped. */
    public void run() {
        int outages = 0;
        while (!clock.isStopping()) {
            try {
                clock.setDeposed(false);
                Instant due = clock.now().plus(config().interval());
                CycleReport report = turn(due, true);
                // Without a standing the cycle never got going. After an outage the next try need not wait its turn.
                boolean outage =
                        report.standing() == null && report.errors().stream().anyMatch(Problem::isPassing);
                outages = outage ? outages + 1 : 0;
                if (outage) {
                    clock.sleep(
                            Collections.min(List.of(Cycle.retryWait(report.errors(), outages), config().interval())));
                } else if (!report.errors().isEmpty() || lease.isHeld()) {
                    idleUntil(due, report.standing() != null);
                }
            } catch (Stopped e) {
                lastReport = null;
            }
        }
    }

    /** One cycle, which ends when all is done or after one interval. Throws {@link Stopped} if it is cut short. */
    public CycleReport runOnce() {
        clock.setDeposed(false);
        return turn(clock.now().plus(config().interval()), false);
    }

    private CycleReport turn(Instant deadline, boolean restartClock) {
        var findings = new Findings(clock);
        reload(findings);
        lease.resize(config().lease());
        // After a freeze between cycles, this is how the replica learns that it must stand by.
        lease.renewIfDue();
        boolean wasHeld = lease.isHeld();
        var remaining = new ArrayList<String>();
        if (!findings.attempt(Cycle.SUBJECT, () -> awaitLease(deadline, remaining)) || !lease.isHeld()) {
            findings.stopped().forEach((subject, problem) -> remaining.add(subject + " (" + problem.code() + ")"));
            return remember(new CycleReport(clock.now(), findings.errors(), remaining, findings.codes(), null));
        }
        Instant end = restartClock && !wasHeld ? clock.now().plus(config().interval()) : deadline;
        var prepared = new AtomicBoolean(!wasHeld);
        return remember(
                new Cycle(stages, clock, lease.holder(), findings).run(() -> begin(prepared.getAndSet(false)), end));
    }

    private CycleReport remember(CycleReport report) {
        lastReport = report;
        if (report.standing() != null) {
            lastFinished = report.finished();
        }
        return report;
    }

    private void begin(boolean prepared) {
        if (!prepared) {
            prepare.run();
        }
        if (reconfigured) {
            stages.deliverer().retryFailed();
            reconfigured = false;
        }
    }

    private void awaitLease(Instant deadline, List<String> remaining) {
        if (lease.isHeld()) {
            return;
        }
        prepare.run();
        if (lease.claim()) {
            return;
        }
        String holder = lease.describeHolder();
        Log.info("Standing by: " + holder + ".");
        do {
            if (!clock.now().isBefore(deadline)) {
                remaining.add("everything, as " + lease.describeHolder());
                return;
            }
            clock.sleep(Collections.min(List.of(POLL, config().lease().dividedBy(5))));
        } while (!lease.claim());
        // The wait may have been long.
        reload(new Findings());
        lastFinished = clock.now();
    }

    /** A mounted ConfigMap changes under us. A broken edit must not stop what was working. */
    private void reload(Findings findings) {
        try {
            Config config = configFile.get();
            if (!config.equals(config())) {
                stages = assembly.apply(config);
                reconfigured = true;
                Log.info("The config has changed, and is now in use.");
            }
        } catch (Stopped e) {
            throw e;
        } catch (RuntimeException failure) {
            Problem e = Problem.of(failure);
            findings.alarm("config", new Problem(e.code(), e.getMessage() + " The last good config stays in use."));
        }
    }

    private void idleUntil(Instant due, boolean deliver) {
        var findings = new Findings(clock);
        while (clock.now().isBefore(due)) {
            clock.sleep(Collections.min(List.of(POLL, Duration.between(clock.now(), due))));
            if (deliver && clock.now().isBefore(due)) {
                findings.attempt("Delivery", () -> stages.deliverer().deliverAll(Set.of(), findings));
            }
        }
    }
}
