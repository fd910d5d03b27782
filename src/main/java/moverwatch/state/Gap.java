package moverwatch.state;

import java.time.Instant;
import moverwatch.base.Problem;
import moverwatch.cdc.CapturePlan;
import moverwatch.cdc.ServerFacts;
import moverwatch.change.Lsn;

/**
 * A gap that a table's baseline can bridge: CDC has nothing of use after the checkpoint, up to and including {@code end}.
 *
 * @param problem what to report if it cannot be bridged after all
 */
public record Gap(
        ServerFacts server, CapturePlan plan, TrackedTable table, Lsn end, Instant endTime, Problem problem) {}
