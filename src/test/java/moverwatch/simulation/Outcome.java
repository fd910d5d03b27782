package moverwatch.simulation;

import java.util.List;
import java.util.Set;
import moverwatch.sandbox.workspace.Fault;

/**
 * How one run ended.
 *
 * @param doubled inbox rows beyond the oracle's movers, be they repeated or false
 * @param complaints anything else that must never happen
 * @param fingerprint of every step in order
 */
record Outcome(
        long seed,
        int movers,
        List<Mover> lost,
        List<Mover> doubled,
        List<Complaint> complaints,
        Set<Mishap> mishaps,
        List<Fault> faults,
        long fingerprint) {

    boolean isRed() {
        return !lost.isEmpty() || !doubled.isEmpty() || !complaints.isEmpty();
    }

    boolean has(Breach breach) {
        return switch (breach) {
            // That a bad row is not set aside is red too, but shows less than the loss of the good ones.
            case LOST -> lost.stream().anyMatch(Mover::hasUsableSubject);
            case DOUBLED -> !doubled.isEmpty();
            default -> complaints.stream().anyMatch(complaint -> complaint.breach() == breach);
        };
    }

    @Override
    public String toString() {
        return "seed " + seed + ": " + movers + " movers, lost " + first(lost) + ", doubled " + first(doubled)
                + ", complaints " + first(complaints);
    }

    private static String first(List<?> items) {
        return items.size() + " " + items.subList(0, Math.min(3, items.size()));
    }
}
