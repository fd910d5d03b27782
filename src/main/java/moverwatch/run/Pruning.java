package moverwatch.run;

import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import moverwatch.base.Clock;
import moverwatch.cdc.ServerFacts;
import moverwatch.change.Lsn;
import moverwatch.config.RuleConfig;
import moverwatch.state.RuleProgress;
import moverwatch.state.Store;
import moverwatch.state.TrackedTable;

/** Keeps our own tables bounded. */
final class Pruning {
    /** Long enough to answer why someone was reviewed last quarter. */
    private static final Duration EVENTS_KEPT = Duration.ofDays(90);

    private static final Duration SHIPMENTS_KEPT = Duration.ofDays(1);

    private Pruning() {}

    static void run(Stages stages, ServerFacts server, Clock clock) {
        Store store = stages.store();
        Lsn judged = RuleProgress.lowest(store.rules().all());
        store.shipments().prune(judged, lookedBackTo(stages, clock.now()).minus(SHIPMENTS_KEPT), clock);
        // A key is needed for as long as its change can be replayed from CDC or judged from the workspace.
        store.events().prune(server.minLsn().min(judged), clock.now().minus(EVENTS_KEPT), clock);
    }

    /** A lookback counts from the oldest change that its rule has yet to judge, which after an outage is long ago. */
    private static Instant lookedBackTo(Stages stages, Instant now) {
        Store store = stages.store();
        Instant earliest = now;
        for (RuleConfig rule : stages.config().rules()) {
            RuleProgress.Position position =
                    rule.lookback().isZero() ? null : store.rules().all().get(rule.name());
            if (position != null) {
                Stream<Instant> unjudged = Stream.concat(
                        store.shipments().after(position.progress()).stream()
                                .map(shipment -> shipment.contents().firstCommit()),
                        TrackedTable.of(rule, store.tables().all()).stream()
                                .flatMap(table -> Stream.ofNullable(table.checkpointTime())));
                Instant needed =
                        unjudged.min(Comparator.naturalOrder()).orElse(now).minus(rule.lookback());
                earliest = Collections.min(List.of(earliest, needed));
            }
        }
        return earliest;
    }
}
