package moverwatch.ship;

import moverwatch.base.Clock;
import moverwatch.base.Progress;
import moverwatch.cdc.CapturePlan;
import moverwatch.cdc.RunMode;
import moverwatch.state.Shipment;
import moverwatch.workspace.Upload;
import moverwatch.workspace.Workspace;

/** Uploads records while they are being read. */
public record Sender(RecordReader reader, Workspace workspace) {
    public Clock clock() {
        return reader.clock();
    }

    /** Returns once the workspace has taken every record, which does not yet mean that it has kept them. */
    public Shipment.Contents send(
            Feed feed, CapturePlan.Segment segment, RunMode mode, String shipmentId, Progress progress) {
        try (Upload upload = workspace.upload()) {
            Shipment.Contents contents = reader.read(feed, segment, mode, shipmentId, progress, upload::add);
            upload.finish();
            return contents;
        }
    }
}
