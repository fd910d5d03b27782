package moverwatch.soak;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.IntStream;

/**
 * What was committed and where gaps ended, and from that alone which inboxes are right. Writes are numbered, and each moves
 * its people to the department of its number. Everyone starts in department 0.
 */
final class History {
    /** A row of the inbox. */
    record Move(int person, int from, int to) {}

    /** {@code net} counts the moves that span several writes. */
    record Verdict(int net, List<Move> lost, List<Move> doubled, List<Move> invented) {
        boolean isRight() {
            return lost.isEmpty() && doubled.isEmpty() && invented.isEmpty();
        }
    }

    private final Map<Integer, NavigableSet<Integer>> departments = new TreeMap<>();
    private final NavigableSet<Integer> gapEnds = new TreeSet<>();

    void committed(int person, int write) {
        departments.computeIfAbsent(person, key -> new TreeSet<>(List.of(0))).add(write);
    }

    /** CDC may have this write's successor, and lack any of those before. */
    void gapMayEndAfter(int write) {
        gapEnds.add(write);
    }

    int moves() {
        return departments.values().stream().mapToInt(all -> all.size() - 1).sum();
    }

    /** Every committed move must lie within exactly one row. A row may span several only up to the end of a gap. */
    Verdict judge(List<Move> inbox) {
        Set<Move> open = new LinkedHashSet<>();
        departments.keySet().forEach(person -> open.addAll(steps(person, 0, Integer.MAX_VALUE)));
        List<Move> doubled = new ArrayList<>();
        List<Move> invented = new ArrayList<>();
        int net = 0;
        for (Move row : inbox) {
            List<Move> steps = steps(row.person(), row.from(), row.to());
            if (steps.isEmpty()
                    || steps.getFirst().from() != row.from()
                    || steps.getLast().to() != row.to()
                    || (steps.size() > 1 && !endsAGap(row))) {
                invented.add(row);
                continue;
            }
            if (!open.containsAll(steps)) {
                doubled.add(row);
            }
            steps.forEach(open::remove);
            net += steps.size() > 1 ? 1 : 0;
        }
        return new Verdict(net, List.copyOf(open), doubled, invented);
    }

    /** A person's committed moves between two writes. */
    private List<Move> steps(int person, int from, int to) {
        List<Integer> way = of(person).stream()
                .filter(write -> write >= from && write <= to)
                .toList();
        return IntStream.range(1, way.size())
                .mapToObj(i -> new Move(person, way.get(i - 1), way.get(i)))
                .toList();
    }

    private boolean endsAGap(Move row) {
        Integer end = gapEnds.ceiling(row.to());
        Integer next = of(row.person()).higher(row.to());
        return end != null && (next == null || end < next);
    }

    private NavigableSet<Integer> of(int person) {
        return departments.getOrDefault(person, new TreeSet<>());
    }
}
