package moverwatch.state;

import moverwatch.change.Lsn;

/**
 * The due events of one type between two ids. Those that an operator released are apart from the others.
 *
 * @param before only those whose change was committed before this LSN
 */
public record DueEvents(String eventType, boolean released, long firstId, long lastId, long size, Lsn before) {
    public DueEvents part(long first, long last) {
        return new DueEvents(eventType, released, first, last, last - first + 1, before);
    }
}
