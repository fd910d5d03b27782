package moverwatch.deliver;

import java.util.Set;
import moverwatch.base.Code;
import moverwatch.base.Problem;
import moverwatch.config.LookupConfig;
import moverwatch.db.SqlProblem;
import org.jspecify.annotations.Nullable;

/** The inbox statement or a lookup failed for one event. That does not say yet whose fault it is. */
final class Refused extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** Stands for the id where the inbox has refused rows that went together. */
    static final long ONE_OF_SEVERAL = -1;

    /** How a stored reason begins if the inbox never saw the event. */
    static final String OF_LOOKUP = "The rule's lookup ";

    final long eventId;
    final Problem problem;

    final transient @Nullable LookupConfig lookup;

    private Refused(long eventId, Problem problem, @Nullable LookupConfig lookup) {
        super(null, problem, true, false);
        this.lookup = lookup;
        this.eventId = eventId;
        this.problem = problem;
    }

    /** An outage stays what it is. */
    static RuntimeException of(long eventId, Problem problem, @Nullable LookupConfig lookup) {
        var refused = new Refused(eventId, problem, lookup);
        boolean outage = problem.isPassing()
                || Set.of(Code.SQL_LOGIN_FAILED, Code.SQL_FIREWALL, Code.SQL_CERTIFICATE_REFUSED)
                        .contains(problem.code());
        return outage && !refused.isLock() ? problem : refused;
    }

    boolean isLock() {
        return problem instanceof SqlProblem sql && sql.isLockTimeout();
    }

    Problem asOutage() {
        return new Problem(
                Code.SQL_LOCKED,
                (lookup == null ? "The inbox statement" : lookup.file())
                        + " timed out on another session's lock. Nothing is lost. If this lasts, have a DBA find that session.",
                problem);
    }

    /** For the log. */
    String summary() {
        return isLock() ? "Another session holds a lock that blocks this person's row." : problem.getMessage();
    }

    /** For our table. It may quote captured values. */
    String reason() {
        return (lookup == null ? "" : OF_LOOKUP + lookup.file() + ": ")
                + (!isLock() && problem instanceof SqlProblem sql ? sql.serverMessage() : summary());
    }
}
