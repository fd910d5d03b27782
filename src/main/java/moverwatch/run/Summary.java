package moverwatch.run;

import static java.util.stream.Collectors.joining;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import moverwatch.base.Code;
import moverwatch.base.Findings;
import moverwatch.base.Log;
import moverwatch.base.Problem;
import moverwatch.base.Text;
import moverwatch.detect.Detector;
import moverwatch.state.EventState;
import org.jspecify.annotations.Nullable;

/** The one line that closes a cycle, and its report. */
final class Summary {
    private final Stages stages;
    private final Instant started;
    private final long sentBefore;
    private final long foundBefore;
    private final long raisedBefore;

    Summary(Stages stages, Instant started) {
        this.stages = stages;
        this.started = started;
        sentBefore = stages.shipper().changesSent();
        foundBefore = stages.detector().eventsFound();
        raisedBefore = stages.deliverer().eventsRaised();
    }

    CycleReport write(Findings findings, List<Detector.Outcome> outcomes, @Nullable Standing standing, Instant now) {
        Duration took = Duration.between(started, now);
        Map<String, Long> figures = new LinkedHashMap<>();
        figures.put("shipped", stages.shipper().changesSent() - sentBefore);
        figures.put("detected", stages.detector().eventsFound() - foundBefore);
        figures.put("raised", stages.deliverer().eventsRaised() - raisedBefore);
        List<String> remaining = new ArrayList<>();
        if (standing != null) {
            figures.put("unconfirmed", (long) standing.unconfirmed().size());
            Stream.of(EventState.PENDING, EventState.HELD, EventState.FAILED)
                    .forEach(state -> figures.put(state.toString(), standing.events(state)));
            describe(standing, remaining, findings);
        }
        outcomes.stream()
                .filter(outcome ->
                        outcome.waiting() && !findings.stopped().containsKey(Detector.subject(outcome.rule())))
                .forEach(outcome -> remaining.add("rule " + outcome.rule().name() + " has not caught up"));
        findings.stopped().forEach((subject, problem) -> {
            remaining.add(subject + " (" + problem.code() + ")");
            // In a conflict the other writer has succeeded.
            if (problem.isPassing() && problem.code() != Code.STATE_CONFLICT) {
                Log.error(new Problem(
                        problem.code(), subject + " did not succeed in this cycle: " + problem.getMessage()));
            }
        });
        figures.put("errors", (long) findings.errors().size());
        String line = figures.entrySet().stream()
                .map(figure -> figure.getKey() + " " + figure.getValue())
                .collect(joining(", "));
        figures.put("millis", took.toMillis());
        Log.info("Cycle ended after " + Text.duration(took) + ": " + line + ".", figures);
        return new CycleReport(now, findings.errors(), remaining, findings.codes(), standing);
    }

    private static void describe(Standing standing, List<String> remaining, Findings findings) {
        if (!standing.unconfirmed().isEmpty()) {
            remaining.add(Text.count(standing.unconfirmed().size(), "unconfirmed shipment"));
        }
        long failed = standing.events(EventState.FAILED);
        if (failed > 0) {
            remaining.add(Text.count(failed, "failed event"));
            findings.warn(
                    "events",
                    Code.INBOX_REJECTED,
                    "The inbox has rejected " + Text.count(failed, "event")
                            + ". See `moverwatch events list --state failed`.");
        }
        long pending = standing.events(EventState.PENDING);
        if (standing.paused()) {
            findings.warn(
                    "events",
                    Code.PAUSED,
                    "Inbox writes are paused, with " + Text.count(pending, "event")
                            + " waiting. `moverwatch resume` starts them.");
        } else if (pending > 0) {
            remaining.add(Text.count(pending, "pending event"));
        }
        long held = standing.events(EventState.HELD);
        if (held > 0) {
            findings.warn(
                    "events",
                    Code.BRAKE_ON,
                    "The brake holds " + Text.count(held, "event")
                            + " for an operator's decision. See `moverwatch events list`.");
        }
    }
}
