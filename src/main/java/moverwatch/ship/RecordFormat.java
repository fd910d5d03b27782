package moverwatch.ship;

import moverwatch.base.Digest;
import moverwatch.cdc.CaptureInstance;
import moverwatch.cdc.CapturePlan;
import moverwatch.change.Condenser;
import org.jspecify.annotations.Nullable;

/** A table with all that decides what its records look like. */
public record RecordFormat(
        String source,
        int tableId,
        CapturePlan plan,
        @Nullable String hashKey) {
    /** Equal shapes give equal records for a range, so only then may two sends share an id. */
    String shape(CaptureInstance instance) {
        String key =
                hashKey == null ? "" : new Condenser(hashKey).condense("shape").digest();
        return Digest.of(source, plan.name(), instance.name(), plan.layout(instance), key);
    }

    @Override
    public String toString() {
        return plan.name().toString();
    }
}
