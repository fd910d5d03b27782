package moverwatch.state;

import java.util.Optional;
import moverwatch.base.Problem;
import org.jspecify.annotations.Nullable;

/** Where a task stands: done, waiting on something, or blocked by a problem. */
public sealed interface Status {
    static Status done() {
        return new Done("");
    }

    /** For people, and never read by the program. */
    String detail();

    /** Nothing is left to do. */
    record Done(String detail) implements Status {}

    /** It goes on by itself once something else has happened. */
    record Waiting(Reason reason, String detail) implements Status {}

    /** It failed. The problem's code says whether trying again soon can help. */
    record Blocked(Problem problem) implements Status {
        @Override
        public String detail() {
            return problem.getMessage();
        }
    }

    /** What a task can wait on. */
    enum Reason {
        /** The daemon's next look, after an operator's decision. */
        DAEMON,
        /** The other replica does the work. */
        LEASE,
        /** CDC's capture job has not reached a new table, or no commit has come since {@code startAt}. */
        START,
        /** {@code moverwatch maintenance end}. */
        MAINTENANCE,
        /** The comparison that bridges a table's gap. */
        BRIDGE,
        /** A table's first baseline, or its routine comparison. Shipping goes on meanwhile. */
        BASELINE,
        /** A table that is blocked, or has not been shipped as far as the others. */
        TABLE,
        /** The end of the wait after an upload that failed. */
        RETRY,
        /** Log Analytics does not show a shipment whole yet. */
        WORKSPACE,
        /** A rule's query that runs in the background. */
        QUERY,
        /** A rule has yet to judge shipped changes. */
        RULE,
        /** {@code moverwatch resume}. */
        PAUSE,
        /** The time for which a rule has scheduled events, or the pace at which an operator has released them. */
        SCHEDULE,
        /** An operator's release or discard of held events, whatever holds them. */
        HELD;

        /** Whether a cycle that leaves only this behind has done all that it should. */
        public boolean isAtRest() {
            return this == START
                    || this == MAINTENANCE
                    || this == BASELINE
                    || this == PAUSE
                    || this == SCHEDULE
                    || this == HELD;
        }
    }

    default Optional<Problem> blockedBy() {
        return this instanceof Blocked blocked ? Optional.of(blocked.problem()) : Optional.empty();
    }

    default boolean waitsOn(Reason reason) {
        return this instanceof Waiting waiting && waiting.reason() == reason;
    }

    /** "done", "waiting" or "blocked". */
    default String state() {
        return this instanceof Blocked ? "blocked" : this instanceof Waiting ? "waiting" : "done";
    }

    /** The name of the reason or of the problem's code. */
    default @Nullable String cause() {
        return this instanceof Waiting waiting
                ? waiting.reason().name()
                : blockedBy().map(problem -> problem.code().name()).orElse(null);
    }
}
