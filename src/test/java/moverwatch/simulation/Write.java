package moverwatch.simulation;

import java.time.Instant;
import java.util.Optional;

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

    boolean isChange() {
        return kind != Kind.UPDATE || !from.equals(to);
    }

    /** The net of the row's writes from this one to a later one. A row that came and went has none. */
    Optional<Write> through(Write last) {
        boolean came = kind == Kind.INSERT;
        boolean went = last.kind == Kind.DELETE;
        Kind net = came ? Kind.INSERT : went ? Kind.DELETE : Kind.UPDATE;
        return came && went
                ? Optional.empty()
                : Optional.of(new Write(table, row, subject, from, last.to, net, last.committed, last.gap));
    }

    Write inGap(int number, Instant end) {
        return new Write(table, row, subject, from, to, kind, end, number);
    }

    boolean isRecovered() {
        return gap > 0;
    }

    boolean sharesTransactionWith(Write other) {
        return committed.equals(other.committed) && gap == other.gap;
    }
}
