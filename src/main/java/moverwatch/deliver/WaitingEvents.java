package moverwatch.deliver;

import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import moverwatch.base.Code;
import moverwatch.base.Problem;
import moverwatch.base.Text;
import moverwatch.state.EventReports;
import moverwatch.state.EventState;
import moverwatch.state.Installation;
import moverwatch.state.Stage;
import moverwatch.state.StageResult;
import moverwatch.state.Status;
import moverwatch.state.Task;

/** The deliver stage's result for each event type, which follows from its events that have yet to reach the inbox. */
public record WaitingEvents(EventReports reports, Installation installation) {
    /**
     * For these types, and for any other that has such events. The first result is that of the stage as a whole.
     *
     * @param pendingOn what pending events wait on, unless it is a pause
     */
    public List<StageResult> results(Collection<String> eventTypes, Status.Reason pendingOn) {
        boolean paused = installation.get().paused();
        Map<String, Map<EventState, Long>> counts = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        eventTypes.forEach(type -> counts.put(type, new EnumMap<>(EventState.class)));
        reports.waiting()
                .forEach(count -> counts.computeIfAbsent(count.eventType(), type -> new EnumMap<>(EventState.class))
                        .merge(count.state(), count.events(), Long::sum));
        long pending = counts.values().stream()
                .mapToLong(byState -> byState.getOrDefault(EventState.PENDING, 0L))
                .sum();
        var pause = new StageResult.Warning(
                Code.PAUSED,
                "Inbox writes are paused, with " + Text.count(pending, "event")
                        + " waiting. `moverwatch resume` starts them.");
        List<StageResult> results = new ArrayList<>();
        results.add(new StageResult(Task.of(Stage.DELIVER), Status.done(), paused ? List.of(pause) : List.of()));
        counts.forEach((type, byState) -> results.add(result(type, byState, paused ? Status.Reason.PAUSE : pendingOn)));
        return results;
    }

    private Code codeOfFailed(String eventType) {
        EventReports.Refusals refused = reports.refused(eventType, Refused.OF_LOOKUP);
        if (refused.events() == 0) {
            return Code.EVENT_UNUSABLE;
        }
        return refused.events() > refused.withThatReason() ? Code.INBOX_REJECTED : Code.LOOKUP_FAILED;
    }

    private StageResult result(String eventType, Map<EventState, Long> counts, Status.Reason pendingOn) {
        long failed = counts.getOrDefault(EventState.FAILED, 0L);
        long pending = counts.getOrDefault(EventState.PENDING, 0L);
        long held = counts.getOrDefault(EventState.HELD, 0L);
        var warning = new StageResult.Warning(
                Code.EVENTS_HELD,
                Text.count(held, "event") + " held for an operator's decision. See `moverwatch events list`.");
        Status status;
        if (failed > 0) {
            status = new Status.Blocked(new Problem(
                    codeOfFailed(eventType),
                    Text.count(failed, "event")
                            + " failed, and the others go on. See `moverwatch events list --state failed`."));
        } else if (pending > 0) {
            String remedy = pendingOn == Status.Reason.PAUSE ? ", until `moverwatch resume`" : "";
            status = new Status.Waiting(pendingOn, Text.count(pending, "pending event") + remedy);
        } else if (held == 0 && counts.containsKey(EventState.SCHEDULED)) {
            status = new Status.Waiting(
                    Status.Reason.SCHEDULE, Text.count(counts.get(EventState.SCHEDULED), "scheduled event"));
        } else {
            status = held > 0 ? new Status.Waiting(Status.Reason.HELD, warning.message()) : Status.done();
        }
        return new StageResult(new Task(Stage.DELIVER, eventType), status, held > 0 ? List.of(warning) : List.of());
    }
}
