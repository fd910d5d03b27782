package moverwatch.run;

import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import moverwatch.cdc.ServerFacts;
import moverwatch.config.TableConfig;
import moverwatch.config.TableName;
import moverwatch.ship.Survey;
import moverwatch.state.EventState;
import moverwatch.state.Shipment;
import moverwatch.state.Store;
import moverwatch.state.TrackedTable;

/** Where things stand after a cycle, for the summary line and the metrics. */
public record Standing(
        ServerFacts server,
        Map<TableName, Duration> lag,
        List<Shipment> unconfirmed,
        Map<EventState, Long> events,
        boolean paused) {

    static Standing after(Survey survey, List<Shipment> unconfirmed, Stages stages) {
        Store store = stages.store();
        List<TrackedTable> tracked = store.tables().all();
        Map<TableName, Duration> lag = new LinkedHashMap<>();
        for (TableConfig configured : stages.config().tables()) {
            TrackedTable.named(configured.name(), tracked).ifPresent(table -> lag.put(table.name(), survey.lag(table)));
        }
        return new Standing(
                survey.server(),
                lag,
                unconfirmed,
                store.reports().counts(),
                store.installation().get().paused());
    }

    public long events(EventState state) {
        return events.getOrDefault(state, 0L);
    }
}
