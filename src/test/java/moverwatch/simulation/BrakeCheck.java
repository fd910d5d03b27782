package moverwatch.simulation;

import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Holds the brake to its promise that nothing of one transaction above its limit is raised before an operator decides. */
final class BrakeCheck {
    /** One rule's matches in one table and transaction. */
    private record Bulk(SiteRule rule, SiteTable table, Instant committed, boolean recovered) {}

    private record Released(String eventType, Instant committed) {}

    private final World world;
    private final Set<Released> released = new HashSet<>();

    BrakeCheck(World world) {
        this.world = world;
    }

    /** Call this before each release of all that is held, and at the end. */
    void check(int limit) {
        Map<Bulk, Integer> sizes = new LinkedHashMap<>();
        Oracle oracle = world.oracle();
        // A net move is another transaction's event, though it carries this one's time.
        List<Mover> apart = new ArrayList<>(world.waits.discarded());
        oracle.claims().stream().filter(Oracle.Claim::net).forEach(claim -> apart.add(claim.mover()));
        for (Oracle.Claim claim : oracle.owed()) {
            if (claim.mover().hasUsableSubject() && !apart.contains(claim.mover())) {
                claim.owedBy()
                        .forEach(rule -> sizes.merge(
                                new Bulk(
                                        rule,
                                        claim.write().table(),
                                        claim.write().committed(),
                                        claim.write().isRecovered()),
                                1,
                                Integer::sum));
            }
        }
        sizes.entrySet()
                .removeIf(size -> size.getValue() <= limit
                        || released.contains(new Released(
                                size.getKey().rule().outlet(), size.getKey().committed())));
        List<Outlets.Found> inbox = sizes.isEmpty() ? List.of() : world.outlets.inbox();
        sizes.keySet()
                .forEach(bulk -> inbox.stream()
                        .filter(row -> isPartOf(bulk, row) && !apart.contains(row.mover()))
                        .findFirst()
                        .ifPresent(row -> world.complain(Breach.RAISED_IN_PART, bulk + " " + row)));
        world.outlets
                .waiting()
                .forEach(event -> released.add(
                        new Released(event.mover().outlet(), event.mover().committed())));
    }

    /** The other rules of a type do not wait for one that has stalled, so only a steady one answers for their events. */
    private boolean isPartOf(Bulk bulk, Outlets.Found row) {
        return row.mover().outlet().equals(bulk.rule().outlet())
                && row.mover().committed().equals(bulk.committed())
                && row.mover().recovered() == bulk.recovered()
                && world.tableOf(row.mover()).equals(Optional.of(bulk.table()))
                && (bulk.rule().hadName(row.rule()) || world.duties.isSteady(bulk.rule()));
    }
}
