package moverwatch.record;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import moverwatch.state.Shipment;
import moverwatch.workspace.Workspace;

/** Asks the workspace how much of each shipment it shows. */
public record Arrivals(Workspace workspace) {
    // Bounds on one query: its text, and the memory that counting takes in Kusto.
    private static final int MOST_SHIPMENTS = 500;
    private static final long MOST_CHANGES = 1_000_000;

    /** Distinct changes by shipment id. One of which nothing shows is left out. */
    public Map<String, Long> of(String source, List<Shipment> shipments) {
        Map<String, Long> seen = new HashMap<>();
        List<Shipment> batch = new ArrayList<>();
        long changes = 0;
        for (int i = 0; i < shipments.size(); i++) {
            batch.add(shipments.get(i));
            changes += shipments.get(i).contents().changes();
            if (i == shipments.size() - 1 || batch.size() == MOST_SHIPMENTS || changes >= MOST_CHANGES) {
                Instant since = Collections.min(batch.stream()
                        .map(shipment -> shipment.sending().createdAt())
                        .toList());
                String records = Records.sentSince(since, source) + " and ShipmentId in "
                        + Records.list(batch.stream().map(Shipment::id));
                seen.putAll(Records.counts(workspace.query(Records.counted(records))));
                batch.clear();
                changes = 0;
            }
        }
        return seen;
    }
}
