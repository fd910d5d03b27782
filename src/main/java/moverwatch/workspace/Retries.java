package moverwatch.workspace;

import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.function.Supplier;
import moverwatch.base.Clock;
import moverwatch.base.Code;
import moverwatch.base.Problem;
import moverwatch.base.Stopped;

/** Repeats a call while its failure may pass, a bounded number of times and for a bounded time. */
final class Retries {
    static final int ATTEMPTS = 6;
    static final Duration LONGEST_WAIT = Duration.ofSeconds(60);
    private static final Duration FIRST_WAIT = Duration.ofMillis(250);
    // Keeps a call that runs into its time-out from doing so six times.
    private static final Duration PATIENCE = Duration.ofMinutes(3);

    private final Api api;
    private final Clock clock;

    Retries(Api api, Clock clock) {
        this.api = api;
        this.clock = clock;
    }

    /** Throws a {@link Refusal} that repeating cannot cure, for the caller to explain. */
    <T> T call(Supplier<T> call) {
        Instant deadline = clock.now().plus(PATIENCE);
        for (int attempt = 1; ; attempt++) {
            if (Thread.currentThread().isInterrupted()) {
                throw new Stopped();
            }
            clock.keepAlive();
            try {
                return call.get();
            } catch (RuntimeException failure) {
                Causes.stopIfInterrupted(failure);
                Problem problem = passing(failure);
                if (attempt == ATTEMPTS || clock.now().isAfter(deadline)) {
                    throw problem;
                }
                clock.sleep(waitAfter(attempt, failure));
            }
        }
    }

    private Duration waitAfter(int attempt, RuntimeException failure) {
        Duration backOff = FIRST_WAIT.multipliedBy(1L << (attempt - 1));
        Refusal refusal = Causes.find(failure, Refusal.class);
        Duration asked = refusal == null ? Duration.ZERO : refusal.retryAfter(clock.now());
        return Collections.min(List.of(LONGEST_WAIT, Collections.max(List.of(backOff, asked))));
    }

    /** What to report should this failure be the last. Throws at once if it will not pass. */
    private Problem passing(RuntimeException failure) {
        if (failure instanceof Problem problem && problem.isPassing()) {
            return problem;
        }
        if (failure instanceof Problem) {
            throw failure;
        }
        if (failure instanceof Refusal refusal) {
            if (refusal.blamesToken()) {
                return api.unavailable(
                        refusal.getMessage() + ": it rejects our token; check the cloud and AZURE_TENANT_ID");
            }
            if (Refusal.isPassing(refusal.status())) {
                return api.unavailable(refusal.getMessage());
            }
            throw refusal;
        }
        if (Causes.isUntrusted(failure)) {
            throw new Problem(
                    Code.WORKSPACE_REFUSED, Causes.untrusted(api.endpoint().getHost(), api.variable()));
        }
        String network = Causes.network(failure);
        if (network == null) {
            throw failure;
        }
        return api.unavailable(network);
    }
}
