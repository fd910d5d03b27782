package moverwatch.simulation;

import java.time.Instant;

/**
 * A committed update or delete of one row. No department and an empty one are both "", as in the inbox.
 *
 * @param committed tells its transaction from every other
 */
record Write(SiteTable table, int row, String subject, String from, String to, boolean deletes, Instant committed) {
    /** By the documented table of cases. */
    boolean isMove() {
        return !deletes && !from.isBlank() && !from.strip().equalsIgnoreCase(to.strip());
    }
}
