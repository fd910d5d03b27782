package moverwatch.state;

import moverwatch.change.LsnRange;
import org.jdbi.v3.core.mapper.Nested;

/**
 * The due events of one type between two ids. Those that an operator released are apart from the others.
 *
 * @param except the commits whose events are left out
 */
public record DueEvents(
        String eventType,
        boolean released,
        long firstId,
        long lastId,
        long size,
        @Nested("Except") LsnRange except) {
    public DueEvents part(long first, long last) {
        return new DueEvents(eventType, released, first, last, last - first + 1, except);
    }
}
