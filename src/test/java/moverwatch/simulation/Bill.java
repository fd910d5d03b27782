package moverwatch.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.azure.core.http.HttpRequest;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;

/** Holds an upload that keeps breaking off to its promise: one more attempt at once, and the next after a wait. */
final class Bill {
    /** Longer than any run's faults last. */
    static final Duration RESEND_AFTER = Duration.ofMinutes(15);

    private static final Pattern SHIPMENT = Pattern.compile("\"ShipmentId\":\"(\\w+)\"");

    private final World world;
    private final Map<String, Integer> attempts = new HashMap<>();

    Bill(World world) {
        this.world = world;
    }

    /** For the one call of an attempt that Azure takes. */
    void charge(HttpRequest upload) throws IOException {
        try (var body = new GZIPInputStream(upload.getBodyAsBinaryData().toStream())) {
            String shipment = SHIPMENT.matcher(new String(body.readAllBytes(), UTF_8))
                    .results()
                    .findFirst()
                    .orElseThrow()
                    .group(1);
            int attempt = attempts.merge(shipment, 1, Integer::sum);
            if (attempt == 2) {
                world.dice.met(Mishap.UPLOAD_BILLED_AGAIN);
            } else if (attempt > 2) {
                world.complain(Breach.OVERBILLED, "attempt " + attempt + " at shipment " + shipment);
            }
        }
    }
}
