package moverwatch.detect;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import moverwatch.change.Lsn;
import moverwatch.config.TableName;
import moverwatch.state.Shipment;
import moverwatch.state.Shipments;
import moverwatch.state.TrackedTable;

/**
 * The stored shipments that a rule reads besides those it is judging.
 *
 * @param history the confirmed ones, which the query must see whole
 * @param unconfirmed one that is not, and so must be waited for
 */
record Precedent(Map<TableName, Shipments.History> history, Optional<Shipment> unconfirmed) {
    static final Precedent NONE = new Precedent(Map.of(), Optional.empty());

    /** Those of these tables that begin before an LSN and have a commit at or after a time. */
    static Precedent of(Shipments shipments, List<TrackedTable> tables, Lsn before, Instant since) {
        Map<Integer, TableName> names = tables.stream().collect(Collectors.toMap(TrackedTable::id, TrackedTable::name));
        Map<TableName, Shipments.History> history = new LinkedHashMap<>();
        // The history first: one that loses its confirmation in between is then in one list or in both.
        shipments.history(before, since).stream()
                .filter(run -> names.containsKey(run.tableId()))
                .forEach(run -> history.put(requireNonNull(names.get(run.tableId())), run));
        return new Precedent(
                history,
                shipments.unconfirmed().stream()
                        .filter(shipment -> names.containsKey(shipment.tableId())
                                && before.isAfter(shipment.range().from())
                                && !shipment.contents().lastCommit().isBefore(since))
                        .findFirst());
    }
}
