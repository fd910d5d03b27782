package moverwatch.run;

import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.Supplier;
import moverwatch.base.Counters;
import moverwatch.base.Deadline;
import moverwatch.base.Log;
import moverwatch.base.Problem;
import moverwatch.base.Stopped;
import moverwatch.base.Text;
import moverwatch.config.Config;
import moverwatch.state.Stage;
import moverwatch.state.StageResult;
import moverwatch.state.Status;
import moverwatch.state.Task;
import org.jspecify.annotations.Nullable;

/** The loop: a cycle every interval while this replica holds the lease. No failure ends it. */
public final class Daemon {
    /** How soon a hand-over is noticed. */
    private static final Duration POLL = Duration.ofSeconds(1);

    /** How soon a release or a resume is noticed. */
    private static final Duration LOOK_FOR_EVENTS = Duration.ofSeconds(5);

    private static final Task STANDING_BY = new Task(Stage.CYCLE, "standby");

    private final Supplier<Config> configFile;
    private final Function<Config, Stages> assembly;
    private final Runnable prepare;
    private final Lease lease;
    private final HandOver handOver;
    private final Background background;
    private final Counters counters;
    private final DaemonClock clock;
    private volatile Stages stages;
    private boolean reconfigured = true;
    private @Nullable Cycle lastCycle;
    private volatile @Nullable CycleReport lastReport;
    private volatile @Nullable CycleReport lastMeasured;
    private int standbyTurns;
    private volatile Duration lastFinished;

    /** {@code prepare} checks that CDC is on and installs whatever of ours is missing. */
    Daemon(
            Supplier<Config> configFile,
            Function<Config, Stages> assembly,
            Runnable prepare,
            Lease lease,
            HandOver handOver,
            Background background,
            Counters counters,
            DaemonClock clock) {
        this.configFile = configFile;
        this.assembly = assembly;
        this.prepare = prepare;
        this.lease = lease;
        this.handOver = handOver;
        this.background = background;
        this.counters = counters;
        this.clock = clock;
        stages = assembly.apply(configFile.get());
        lastFinished = clock.monotonic();
    }

    public Config config() {
        return stages.config();
    }

    public @Nullable CycleReport lastReport() {
        return lastReport;
    }

    /**
     * The last cycle that got to its end. It is kept through an outage, and after a hand-over until the other replica has
     * had time for a cycle of its own, so that no alert loses its series.
     */
    @Nullable
    CycleReport lastMeasured() {
        return lastMeasured;
    }

    /** Since a cycle last got to its end, or else since this replica took over. */
    Duration lastCycleAge() {
        return clock.monotonic().minus(lastFinished);
    }

    /** Runs until the clock is stopped. */
    public void run() {
        int outages = 0;
        while (!clock.isStopping()) {
            try {
                clock.setDeposed(false);
                Deadline due = Deadline.after(config().interval(), clock);
                CycleReport report = turn(due, true);
                // Without measurements the cycle never got going. After an outage the next try need not wait its turn.
                Optional<Problem> outage = report.errors().stream()
                        .filter(problem -> report.measurements() == null && problem.isPassing())
                        .findFirst();
                outages = outage.isPresent() ? outages + 1 : 0;
                if (outage.isPresent()) {
                    clock.sleep(Collections.min(
                            List.of(Account.retryWait(outage.get(), outages, clock), config().interval())));
                } else if (handOver.after(report, poll().multipliedBy(3))) {
                    background.abandon();
                } else if (!report.errors().isEmpty() || lease.isHeld()) {
                    idleUntil(due, report.measurements() != null ? lastCycle : null);
                }
            } catch (Stopped e) {
                background.abandon();
                lastReport = null;
            }
        }
    }

    /** One cycle, which ends when all is done or after one interval. Throws {@link Stopped} if it is cut short. */
    public CycleReport runOnce() {
        clock.setDeposed(false);
        try {
            return turn(Deadline.after(config().interval(), clock), false);
        } finally {
            background.abandon();
        }
    }

    private CycleReport turn(Deadline deadline, boolean restartClock) {
        var account = new Account(clock);
        reload(account);
        lease.resize(config().lease());
        // After a freeze between cycles, this is how the replica learns that it must stand by.
        lease.renewIfDue();
        boolean wasHeld = lease.isHeld();
        if (!account.run(Task.CYCLE, () -> awaitLease(deadline, account)) || !lease.isHeld()) {
            return remember(new CycleReport(account.results(), null));
        }
        if (!wasHeld) {
            stages.lull().end();
        }
        var prepared = new AtomicBoolean(!wasHeld);
        var summary = new Summary(counters, clock);
        CycleReport report = stages.lull().tryIdleCycle(account).orElseGet(() -> {
            var cycle = new Cycle(stages, account, lease, background, clock);
            lastCycle = cycle;
            return cycle.run(
                    () -> begin(prepared.getAndSet(false)),
                    restartClock && !wasHeld ? Deadline.after(config().interval(), clock) : deadline);
        });
        summary.write(report);
        return remember(report);
    }

    private CycleReport remember(CycleReport report) {
        lastReport = report;
        if (report.measurements() != null) {
            lastFinished = clock.monotonic();
            lastMeasured = report;
            standbyTurns = 0;
        }
        return report;
    }

    Counters counters() {
        return counters;
    }

    private void begin(boolean prepared) {
        if (!prepared) {
            prepare.run();
        }
        if (reconfigured) {
            stages.deliverer().retryFailed();
            stages.bookkeeping().tableEdits().note(config().tables(), clock.now());
            reconfigured = false;
        }
    }

    private void awaitLease(Deadline deadline, Account account) {
        if (lease.isHeld()) {
            return;
        }
        prepare.run();
        if (lease.claim()) {
            return;
        }
        Log.info("Standing by: " + lease.describeHolder() + ".");
        do {
            if (deadline.hasPassed()) {
                if (++standbyTurns > 1) {
                    lastMeasured = null;
                }
                account.record(new StageResult(
                        STANDING_BY,
                        new Status.Waiting(Status.Reason.LEASE, "everything, as " + lease.describeHolder())));
                return;
            }
            clock.sleep(poll());
        } while (!lease.claim());
        // The wait may have been long.
        reload(account);
        lastFinished = clock.monotonic();
    }

    private Duration poll() {
        return Collections.min(List.of(POLL, config().lease().dividedBy(5)));
    }

    /** A mounted ConfigMap changes under us. A broken edit must not stop what was working. */
    private void reload(Account account) {
        StageResult result = StageResult.of(Task.CONFIG, warnings -> {
            Config config = configFile.get();
            if (!config.equals(config())) {
                stages = assembly.apply(config);
                reconfigured = true;
                Log.info("The config has changed, and is now in use.");
            }
            return Status.done();
        });
        account.record(result.status()
                .blockedBy()
                .map(e -> new StageResult(
                        Task.CONFIG,
                        new Status.Blocked(new Problem(
                                e.code(), e.getMessage() + " The last good config stays in use.", e.getCause()))))
                .orElse(result));
    }

    private void idleUntil(Deadline due, @Nullable Cycle cycle) {
        while (!due.hasPassed()) {
            due.sleepAtMost(LOOK_FOR_EVENTS);
            if (cycle != null && !due.hasPassed()) {
                long before = counters.raised().sum();
                cycle.deliverMeanwhile();
                long raised = counters.raised().sum() - before;
                if (raised > 0) {
                    Log.info("Raised " + Text.count(raised, "event") + " between cycles.", Map.of("raised", raised));
                }
            }
        }
    }
}
