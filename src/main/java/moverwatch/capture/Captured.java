package moverwatch.capture;

import moverwatch.state.Gap;
import moverwatch.state.ReadyTable;
import moverwatch.state.StageResult;
import org.jspecify.annotations.Nullable;

/**
 * What the capture stage made of a table.
 *
 * @param ready null if it cannot be read on now. One whose shipment is lost is blocked, and can still be read on
 * @param gap what has to be bridged first, if anything
 */
public record Captured(
        StageResult result,
        @Nullable ReadyTable ready,
        @Nullable Gap gap) {}
