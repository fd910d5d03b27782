package moverwatch.run;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.time.Duration;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import moverwatch.base.Clock;
import moverwatch.base.Code;
import moverwatch.state.EventState;
import org.jspecify.annotations.Nullable;

/** Prometheus metrics, from the last cycle's account: a scrape never touches the database. */
public final class Metrics {
    private final PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    private final Map<MultiGauge, Supplier<Map<Tags, ? extends Number>>> gauges = new LinkedHashMap<>();
    private final Daemon daemon;
    private final Lease lease;

    /** The registry holds what a counter reads only weakly. */
    private final LongSupplier bytesSent;

    public Metrics(Daemon daemon, Lease lease, LongSupplier bytesSent, Clock clock) {
        this.daemon = daemon;
        this.lease = lease;
        this.bytesSent = bytesSent;
        FunctionCounter.builder("moverwatch.sent.bytes", this.bytesSent, source -> (double) source.getAsLong())
                .register(registry);
        gauge("leader", () -> one(lease.isHeld() ? 1 : 0));
        gauge("interval.seconds", () -> one(seconds(daemon.config().interval())));
        gauge("problem", () -> each("code", report().map(CycleReport::codes).orElse(Set.of()), code -> 1));
        gauge("last.cycle.age.seconds", () -> lease.isHeld() ? one(seconds(daemon.lastCycleAge())) : Map.of());
        measured(
                "table.lag.seconds",
                figures -> each(
                        "table",
                        figures.lag().keySet(),
                        table -> seconds(figures.lag().get(table))));
        measured("capture.age.seconds", figures -> one(seconds(figures.server().captureAge())));
        measured(
                "cdc.retention.seconds", figures -> one(seconds(figures.server().retention())));
        measured(
                "oldest.unconfirmed.age.seconds",
                figures -> one(figures.unconfirmed().stream()
                        .mapToDouble(shipment ->
                                seconds(Duration.between(shipment.sending().createdAt(), clock.now())))
                        .max()
                        .orElse(0)));
        measured(
                "paused",
                figures -> one(
                        report().filter(report -> report.codes().contains(Code.PAUSED))
                                        .isPresent()
                                ? 1
                                : 0));
        measured("events", figures -> each("state", List.of(EventState.values()), figures::events));
    }

    /** No series outlives its table, its problem or this replica's lease. */
    public synchronized String scrape() {
        gauges.forEach((gauge, series) -> gauge.register(
                series.get().entrySet().stream()
                        .<MultiGauge.Row<?>>map(row -> MultiGauge.Row.of(row.getKey(), row.getValue()))
                        .toList(),
                true));
        return registry.scrape();
    }

    private Optional<CycleReport> report() {
        return Optional.ofNullable(daemon.lastReport());
    }

    private void gauge(String name, Supplier<Map<Tags, ? extends Number>> series) {
        gauges.put(MultiGauge.builder("moverwatch." + name).register(registry), series);
    }

    private void measured(String name, Function<Measurements, Map<Tags, Number>> series) {
        gauge(
                name,
                () -> report().filter(report -> lease.isHeld())
                        .map(CycleReport::measurements)
                        .map(series)
                        .orElse(Map.of()));
    }

    private static Map<Tags, Number> one(Number value) {
        return Map.of(Tags.empty(), value);
    }

    private static <T> Map<Tags, Number> each(String label, Collection<T> items, Function<T, Number> value) {
        return items.stream().collect(Collectors.toMap(item -> Tags.of(label, item.toString()), value));
    }

    private static double seconds(@Nullable Duration span) {
        return span == null ? 0 : span.toMillis() / 1000.0;
    }
}
