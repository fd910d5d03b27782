package moverwatch.state;

import java.util.List;
import moverwatch.cdc.CapturePlan;
import moverwatch.cdc.ServerFacts;
import moverwatch.config.TableName;

/** A table that the capture stage has found fit to be read on, with the one look at CDC by which it did. */
public record ReadyTable(
        String source, ServerFacts server, CapturePlan plan, TrackedTable table, List<Shipment> unconfirmed) {
    /** As the config has it. */
    public TableName name() {
        return plan.config().name();
    }
}
