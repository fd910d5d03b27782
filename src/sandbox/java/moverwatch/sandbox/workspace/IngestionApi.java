package moverwatch.sandbox.workspace;

import com.azure.core.util.BinaryData;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import moverwatch.workspace.Workspace;

/** The Logs Ingestion API, behind a data collection rule that declares our one stream. */
final class IngestionApi {
    private final InstantSource clock;
    private final Faults faults;
    private final StoredRows store;
    private final Consumer<Arrival> journal;
    private final UploadParser reader = new UploadParser();
    private final AtomicLong bytes = new AtomicLong();

    IngestionApi(InstantSource clock, Faults faults, StoredRows store, Consumer<Arrival> journal) {
        this.clock = clock;
        this.faults = faults;
        this.store = store;
        this.journal = journal;
    }

    long bytes() {
        return bytes.get();
    }

    Reply upload(String stream, byte[] body, boolean gzipped) {
        if (!stream.equals(Workspace.STREAM)) {
            return Reply.error(400, "InvalidStream", "The stream is not configured in the data collection rule");
        }
        var arrival = new Arrival(clock.instant(), BinaryData.fromBytes(body), gzipped, faults.droppedColumn(), 0);
        List<Object[]> rows;
        try {
            byte[] json = body.length > Arrival.LIMIT ? body : arrival.json();
            if (json.length > Arrival.LIMIT || faults.strikes(Fault.TOO_LARGE)) {
                return Reply.error(413, "ContentLengthLimitExceeded", "Maximum allowed content length: 1048576 bytes");
            }
            rows = reader.read(json, arrival);
            bytes.addAndGet(json.length);
        } catch (IOException e) {
            return Reply.error(400, "InvalidRequest", "The body is not valid JSON, or not encoded as declared");
        }
        if (!rows.isEmpty() && !faults.isSwallowing()) {
            int kept = faults.strikes(Fault.LOST) ? faults.below(2) * faults.below(rows.size()) : rows.size();
            for (int copies = faults.strikes(Fault.DOUBLED) ? 2 : 1; copies > 0; copies--) {
                journal.accept(arrival.keeping(kept));
                show(new ArrayList<>(rows.subList(0, kept)), arrival.received());
            }
        }
        return faults.strikes(Fault.FAILED_AFTER_STORING)
                ? Reply.error(500, "InternalServerError", "An internal error occurred")
                : Reply.empty(204);
    }

    void restore(Arrival arrival) {
        try {
            store.add(reader.read(arrival.json(), arrival).subList(0, arrival.keptRows()), Instant.MIN);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void show(List<Object[]> rows, Instant now) {
        if (faults.strikes(Fault.SHUFFLED)) {
            Collections.shuffle(rows, new Random(faults.below(Integer.MAX_VALUE)));
        }
        if (faults.strikes(Fault.LATE)) {
            int cut = faults.below(rows.size() + 1);
            store.add(rows.subList(0, cut), now.plus(faults.delay()));
            store.add(rows.subList(cut, rows.size()), now.plus(faults.delay()));
        } else {
            store.add(rows, Instant.MIN);
        }
    }
}
