package moverwatch.change;

import java.util.ArrayList;
import java.util.List;

/** The commit LSNs from one to another, both included. */
public record LsnRange(Lsn from, Lsn to) {
    /** Empty, and no part of any span. */
    public static final LsnRange NONE = new LsnRange(Lsn.MAX, Lsn.ZERO);

    public boolean isEmpty() {
        return from.isAfter(to);
    }

    public boolean contains(Lsn lsn) {
        return !from.isAfter(lsn) && !lsn.isAfter(to);
    }

    public boolean overlaps(LsnRange other) {
        return !from.isAfter(other.to) && !other.from.isAfter(to);
    }

    /** What is left between these holes, which are in order. */
    public List<LsnRange> without(List<LsnRange> holes) {
        List<LsnRange> parts = new ArrayList<>();
        Lsn next = from;
        for (LsnRange hole : holes) {
            parts.add(new LsnRange(next, hole.from.previous().min(to)));
            next = next.max(hole.to.next());
        }
        parts.add(new LsnRange(next, to));
        return parts.stream().filter(part -> !part.isEmpty()).toList();
    }

    public LsnRange span(LsnRange other) {
        return new LsnRange(from.min(other.from), to.max(other.to));
    }

    @Override
    public String toString() {
        return from + " to " + to;
    }
}
