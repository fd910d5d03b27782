package moverwatch.bench;

import com.azure.core.http.HttpRequest;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.BitSet;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.zip.GZIPInputStream;
import moverwatch.base.Clock;
import moverwatch.sandbox.workspace.Reply;

/** Takes uploads in the workspace's place and only files them, so that it costs little CPU until the clock has stopped. */
final class Receiver {
    private static final ObjectMapper JSON = new ObjectMapper();

    private final Path dir;
    private final Duration delay;
    private final AtomicInteger calls = new AtomicInteger();

    Receiver(Site site, Duration delay) throws IOException {
        dir = Files.createTempDirectory(site.dir, "uploads");
        this.delay = delay;
        site.workspace.intercept(this::take);
    }

    private Optional<Reply> take(HttpRequest request) {
        if (!request.getUrl().getPath().startsWith("/dataCollectionRules/")) {
            return Optional.empty();
        }
        try {
            Files.write(
                    dir.resolve(calls.incrementAndGet() + ".gz"),
                    request.getBodyAsBinaryData().toBytes());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        Clock.SYSTEM.sleep(delay);
        return Optional.of(Reply.empty(204));
    }

    /** Checks that every change came exactly once and with its values, and returns the bytes of JSON. */
    long verify(int changes) throws IOException {
        var seen = new BitSet(changes);
        long bytes = 0;
        for (int call = 1; call <= calls.get(); call++) {
            Path file = dir.resolve(call + ".gz");
            try (InputStream body = new GZIPInputStream(Files.newInputStream(file), 1 << 16)) {
                byte[] json = body.readAllBytes();
                Bench.require(json.length <= 1_000_000, "a call was over Azure's limit");
                bytes += json.length;
                for (JsonNode record : JSON.readTree(json)) {
                    int person = record.get("RowKey").asInt();
                    Bench.require(!seen.get(person), "a change came twice");
                    Bench.require(
                            record.at("/Before/Department").asText().equals(Backlog.oldDepartment(person))
                                    && record.at("/After/Department").asText().equals(Backlog.newDepartment(person))
                                    && record.at("/Before/Login").equals(record.at("/After/Login"))
                                    && record.at("/After/Login").asText().endsWith(String.valueOf(person))
                                    && record.get("ChangedColumns").toString().equals("[\"Department\",\"Modified\"]"),
                            "a record is wrong: " + person);
                    seen.set(person);
                }
            }
            Files.delete(file);
        }
        Bench.require(seen.cardinality() == changes, "only " + seen.cardinality() + " changes came");
        return bytes;
    }
}
