package moverwatch.run;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Tags;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.Objects;
import java.util.function.LongSupplier;
import moverwatch.base.Clock;
import moverwatch.state.EventState;
import moverwatch.state.Shipment;

/** Prometheus metrics, from the last cycle's report: a scrape never touches the database. */
public record Metrics(Daemon daemon, Lease lease, LongSupplier bytesSent, Clock clock) {

    /** A registry for each scrape, so that no series outlives its table, its problem or this replica's lease. */
    public String scrape() {
        var registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
        try {
            FunctionCounter.builder("moverwatch.sent.bytes", bytesSent, source -> (double) source.getAsLong())
                    .register(registry);
            gauge(registry, "leader", Tags.empty(), lease.isHeld() ? 1 : 0);
            seconds(registry, "interval", Tags.empty(), daemon.config().interval());
            CycleReport report = daemon.lastReport();
            if (report != null) {
                report.codes().forEach(code -> gauge(registry, "problem", Tags.of("code", code.name()), 1));
            }
            if (lease.isHeld()) {
                seconds(registry, "last.cycle.age", Tags.empty(), Duration.between(daemon.lastFinished(), clock.now()));
                if (report != null && report.standing() != null) {
                    standing(registry, report.standing());
                }
            }
            return registry.scrape();
        } finally {
            registry.close();
        }
    }

    private void standing(PrometheusMeterRegistry registry, Standing standing) {
        standing.lag().forEach((table, lag) -> seconds(registry, "table.lag", Tags.of("table", table.toString()), lag));
        seconds(
                registry,
                "capture.age",
                Tags.empty(),
                Objects.requireNonNullElse(standing.server().captureAge(), Duration.ZERO));
        seconds(registry, "cdc.retention", Tags.empty(), standing.server().retention());
        Instant oldest = standing.unconfirmed().stream()
                .map(Shipment::createdAt)
                .min(Comparator.naturalOrder())
                .orElse(null);
        seconds(
                registry,
                "oldest.unconfirmed.age",
                Tags.empty(),
                oldest == null ? Duration.ZERO : Duration.between(oldest, clock.now()));
        gauge(registry, "paused", Tags.empty(), standing.paused() ? 1 : 0);
        for (EventState state : EventState.values()) {
            gauge(registry, "events", Tags.of("state", state.toString()), (double) standing.events(state));
        }
    }

    private static void seconds(PrometheusMeterRegistry registry, String name, Tags tags, Duration value) {
        gauge(registry, name + ".seconds", tags, value.toMillis() / 1000.0);
    }

    private static void gauge(PrometheusMeterRegistry registry, String name, Tags tags, double value) {
        Gauge.builder("moverwatch." + name, () -> value).tags(tags).register(registry);
    }
}
