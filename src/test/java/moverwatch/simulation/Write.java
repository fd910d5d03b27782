package moverwatch.simulation;

import java.time.Instant;

/**
 * A committed write to one row, or the net of a gap's. No department and an empty one are both "", as in the inbox.
 *
 * @param gap the number of the gap whose net it is, or 0
 */
record Write(SiteTable table, int row, String subject, String from, String to, Kind kind, Instant committed, int gap) {
    enum Kind {
        INSERT,
        UPDATE,
        DELETE
    }

    /** By the documented table of cases. */
    boolean isMove() {
        return kind == Kind.UPDATE && !from.isBlank() && !from.strip().equalsIgnoreCase(to.strip());
    }

    boolean isRecovered() {
        return gap > 0;
    }

    boolean sharesTransactionWith(Write other) {
        return committed.equals(other.committed) && gap == other.gap;
    }
}
