package moverwatch.run;

import static java.util.stream.Collectors.joining;

import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Stream;
import moverwatch.base.Clock;
import moverwatch.base.Counters;
import moverwatch.base.Log;
import moverwatch.base.Text;
import moverwatch.state.EventState;

/** The one line that closes a cycle. */
final class Summary {
    private final Counters counters;
    private final Clock clock;
    private final Duration started;
    private final Map<String, Long> before;

    Summary(Counters counters, Clock clock) {
        this.counters = counters;
        this.clock = clock;
        started = clock.monotonic();
        before = counted();
    }

    void write(CycleReport report) {
        Duration took = clock.monotonic().minus(started);
        Map<String, Long> figures = counted();
        before.forEach((name, count) -> figures.merge(name, -count, Long::sum));
        Measurements measured = report.measurements();
        if (measured != null) {
            figures.put("unconfirmed", (long) measured.unconfirmed().size());
            Stream.of(EventState.PENDING, EventState.HELD, EventState.FAILED)
                    .forEach(state -> figures.put(state.toString(), measured.events(state)));
            if (measured.events(EventState.SCHEDULED) > 0) {
                figures.put(EventState.SCHEDULED.toString(), measured.events(EventState.SCHEDULED));
            }
        }
        figures.put("errors", (long) report.errors().size());
        String line = figures.entrySet().stream()
                .map(figure -> figure.getKey() + " " + figure.getValue())
                .collect(joining(", "));
        figures.put("millis", took.toMillis());
        Log.info("Cycle ended after " + Text.duration(took) + ": " + line + ".", figures);
    }

    private Map<String, Long> counted() {
        Map<String, Long> figures = new LinkedHashMap<>();
        figures.put("shipped", counters.shipped().sum());
        figures.put("detected", counters.detected().sum());
        figures.put("raised", counters.raised().sum());
        return figures;
    }
}
