package moverwatch.detect;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import moverwatch.change.Lsn;
import moverwatch.change.LsnRange;
import moverwatch.state.Positions;
import moverwatch.state.RuleProgress;
import moverwatch.state.Shipment;

/** One rule's way through the shipments that it has yet to judge. It only plans; {@link Detector} runs the queries. */
final class Unjudged {
    /** The query names each of them. */
    private static final int SHIPMENTS_AT_ONCE = 500;

    private final String rule;
    private final List<Shipment> ahead;
    private final Lsn horizon;
    private final Map<Integer, Lsn> stored = new TreeMap<>();
    private final Map<Integer, Lsn> reached = new TreeMap<>();

    /**
     * A range for one query.
     *
     * @param tableIds the tables that the rule has judged least far; the others have been judged beyond this range
     * @param shipments of all the rule's tables
     */
    record Stretch(LsnRange range, List<Integer> tableIds, List<Shipment> shipments) {
        long changes() {
            return shipments.stream()
                    .mapToLong(shipment -> shipment.contents().changes())
                    .sum();
        }
    }

    /**
     * @param shipped the lowest checkpoint of the rule's tables, which was read before {@code shipments}
     * @param shipments in LSN order, from the lowest position on
     */
    Unjudged(Collection<Positions.Position> positions, Lsn shipped, List<Shipment> shipments) {
        rule = positions.iterator().next().ruleName();
        positions.forEach(position -> stored.put(position.tableId(), position.progressLsn()));
        reached.putAll(stored);
        Lsn lowest = lowest();
        ahead = shipments.stream()
                .filter(shipment -> stored.containsKey(shipment.tableId())
                        && shipment.range().to().isAfter(lowest))
                .filter(shipment -> shipment.contents().changes() > 0 || shipment.state() != Shipment.State.CONFIRMED)
                .toList();
        horizon = ahead.stream()
                .filter(Shipment::isUnconfirmed)
                .map(shipment -> shipment.range().from().previous())
                .reduce(shipped, Lsn::min);
    }

    /** The next range with changes to judge, below the point up to which all of the tables are confirmed without holes. */
    Optional<Stretch> next(long changesAtOnce) {
        while (horizon.isAfter(lowest())) {
            Lsn lowest = lowest();
            List<Integer> behind = reached.keySet().stream()
                    .filter(id -> lowest.equals(reached.get(id)))
                    .toList();
            Lsn limit =
                    reached.values().stream().filter(lsn -> lsn.isAfter(lowest)).reduce(horizon, Lsn::min);
            var range = new LsnRange(lowest.next(), end(lowest, changesAtOnce).min(limit));
            List<Shipment> inRange = ahead.stream()
                    .filter(shipment -> shipment.range().overlaps(range))
                    .toList();
            if (inRange.stream().anyMatch(shipment -> behind.contains(shipment.tableId()))) {
                return Optional.of(new Stretch(range, behind, inRange));
            }
            behind.forEach(id -> reached.put(id, range.to()));
        }
        return Optional.empty();
    }

    /** The writes that store a stretch as judged or, while more of its matches are to come, only make sure of its start. */
    List<RuleProgress.Step> steps(Stretch stretch, boolean judged) {
        return steps(stretch.tableIds(), judged ? id -> stretch.range().to() : stored::get);
    }

    void noteJudged(Stretch stretch) {
        stretch.tableIds().forEach(id -> reached.put(id, stretch.range().to()));
        stretch.tableIds().forEach(id -> stored.put(id, stretch.range().to()));
    }

    /** The writes that store the ranges that were passed over for having no changes. */
    List<RuleProgress.Step> skips() {
        return steps(
                reached.keySet().stream()
                        .filter(id -> !Objects.equals(stored.get(id), reached.get(id)))
                        .toList(),
                reached::get);
    }

    /** The first shipment that is left to judge. */
    Optional<Shipment> firstLeft() {
        return ahead.stream()
                .filter(shipment -> shipment.range().to().isAfter(requireNonNull(reached.get(shipment.tableId()))))
                .findFirst();
    }

    /** The shipment that sets the horizon, if one does. */
    Optional<Shipment> firstUnconfirmed() {
        return ahead.stream()
                .filter(Shipment::isUnconfirmed)
                .findFirst()
                .filter(shipment -> shipment.range().from().previous().equals(horizon));
    }

    private Lsn lowest() {
        return Collections.min(reached.values());
    }

    private Lsn end(Lsn after, long changesAtOnce) {
        long changes = 0;
        int shipments = 0;
        for (Shipment shipment : ahead) {
            if (shipment.range().to().isAfter(after)) {
                changes += shipment.contents().changes();
                if (changes >= changesAtOnce || ++shipments == SHIPMENTS_AT_ONCE) {
                    return shipment.range().to();
                }
            }
        }
        return Lsn.MAX;
    }

    private List<RuleProgress.Step> steps(List<Integer> tableIds, Function<Integer, Lsn> target) {
        Map<LsnRange, List<Integer>> alike = new LinkedHashMap<>();
        tableIds.forEach(id -> alike.computeIfAbsent(
                        new LsnRange(requireNonNull(stored.get(id)), target.apply(id)), move -> new ArrayList<>())
                .add(id));
        return alike.entrySet().stream()
                .map(move -> new RuleProgress.Step(
                        rule,
                        move.getValue(),
                        move.getKey().from(),
                        move.getKey().to()))
                .toList();
    }
}
