package moverwatch.deliver;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;

import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import moverwatch.change.Lsn;
import moverwatch.change.LsnRange;
import moverwatch.config.Config;
import moverwatch.config.RuleConfig;
import moverwatch.config.TableName;
import moverwatch.state.Deliveries;
import moverwatch.state.DueEvents;
import moverwatch.state.Following;
import moverwatch.state.Positions;
import moverwatch.state.RuleProgress;
import moverwatch.state.Shipment;
import moverwatch.state.Shipments;
import moverwatch.state.TrackedTable;
import moverwatch.state.TrackedTables;

/** Finds the commits whose events must wait, because the rules have yet to judge enough beside them to trip the brake. */
public record BulkChanges(
        Config config,
        TrackedTables tables,
        Shipments shipments,
        RuleProgress progress,
        Deliveries deliveries,
        Following following) {
    /** Of a table that cannot be read, the backlog's size is not known. It holds back only more than this share of maxEventsPerHour. */
    private static final int SHARE_THAT_PASSES_UNKNOWN = 50;

    /** What was, or will be, shipped in one cycle and is not judged yet. */
    private record Batch(LsnRange range, long changes) {}

    /** {@code room} is how many more events the brake would let through beside these */
    LsnRange unfinished(DueEvents found, long limit, long room, Outlook outlook, Instant now) {
        List<RuleConfig> rules = liveRules(found);
        // Checkpoints first: every shipment below one that we have seen is then sure to be in the list.
        List<TrackedTable> tracked = tables.all();
        Positions positions = progress.positions();
        List<Shipment> ahead = shipments.after(positions.lowestInUse());
        boolean behind =
                rules.stream().anyMatch(rule -> !positions.unjudged(rule, ahead).isEmpty());
        List<Deliveries.Newest> newest = behind ? deliveries.newest(found, now) : List.of();

        long unknown = found.size() > Math.min(limit, config.brake().maxEventsPerHour() / SHARE_THAT_PASSES_UNKNOWN)
                ? limit
                : 0;

        Map<Shipment, Long> unjudged = new HashMap<>();
        List<Batch> batches = new ArrayList<>();
        for (RuleConfig rule : rules) {
            boolean stalled = outlook.stalled().test(rule);
            for (Shipment shipment : positions.unjudged(rule, ahead)) {
                // One change can give any number of events, so a rule that has stored only some pages is always waited
                // for.
                boolean halfJudged = newest.stream()
                        .anyMatch(event -> event.ruleName().equalsIgnoreCase(rule.name())
                                && !shipment.range().from().isAfter(event.commitLsn())
                                && event.commitLsn()
                                        .isAfter(requireNonNull(
                                                        positions.of(rule).get(shipment.tableId()))
                                                .progressLsn()));
                if (halfJudged || !stalled) {
                    unjudged.merge(
                            shipment, halfJudged ? limit : shipment.contents().changes(), Math::max);
                }
            }
            if (!stalled) {
                rule.tables()
                        .forEach(name -> unshipped(name, tracked, ahead, outlook)
                                .ifPresent(range -> batches.add(new Batch(range, unknown))));
            }
        }
        unjudged.forEach((shipment, changes) -> batches.add(
                new Batch(new LsnRange(shipment.cycleStart(), shipment.range().to()), changes)));
        return merged(batches).stream()
                .filter(batch -> batch.changes() > Math.max(0, room))
                .map(Batch::range)
                .reduce(LsnRange.NONE, LsnRange::span);
    }

    /** The commits whose events may yet become part of earlier ones, or be joined by new ones. */
    LsnRange unfollowed(DueEvents found, Outlook outlook) {
        return following.behind().stream()
                .filter(cursor -> liveRules(found).stream()
                        .anyMatch(rule -> rule.name().equalsIgnoreCase(cursor.ruleName())
                                && !outlook.stalled().test(rule)))
                .map(cursor -> new LsnRange(cursor.followedLsn().next(), Lsn.MAX))
                .reduce(LsnRange.NONE, LsnRange::span);
    }

    /** A rule that left between two pages of a result, so that nobody will say how large its change was. */
    Optional<String> abandonedBy(DueEvents events, Instant now) {
        return deliveries.newest(events, now).stream()
                .filter(event ->
                        liveRules(events).stream().noneMatch(rule -> rule.name().equalsIgnoreCase(event.ruleName())))
                .filter(event -> progress.positions()
                        .furthest(event.ruleName())
                        .filter(event.commitLsn()::isAfter)
                        .isPresent())
                .map(Deliveries.Newest::ruleName)
                .findFirst();
    }

    private List<RuleConfig> liveRules(DueEvents events) {
        return config.rules().stream()
                .filter(rule -> !rule.shadow() && rule.eventType().equalsIgnoreCase(events.eventType()))
                .toList();
    }

    private static Optional<LsnRange> unshipped(
            TableName name, List<TrackedTable> tracked, List<Shipment> ahead, Outlook outlook) {
        Lsn newest = outlook.newestChange().getOrDefault(name, Lsn.ZERO);
        return TrackedTable.named(name, tracked)
                .filter(table -> table.started() && newest.isAfter(table.checkpoint()))
                .filter(table -> ahead.stream()
                        .noneMatch(shipment -> shipment.tableId() == table.id()
                                && shipment.range().contains(newest)))
                .map(table -> new LsnRange(table.checkpoint().next(), newest));
    }

    private static List<Batch> merged(List<Batch> batches) {
        Deque<Batch> merged = new ArrayDeque<>();
        for (Batch batch :
                batches.stream().sorted(comparing(each -> each.range().from())).toList()) {
            if (merged.isEmpty() || !merged.getLast().range().overlaps(batch.range())) {
                merged.add(batch);
            } else {
                Batch last = merged.removeLast();
                merged.add(new Batch(last.range().span(batch.range()), last.changes() + batch.changes()));
            }
        }
        return List.copyOf(merged);
    }
}
