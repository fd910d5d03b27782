package moverwatch.operate;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import moverwatch.change.Change;
import moverwatch.change.Lsn;
import moverwatch.config.Config;
import moverwatch.config.RuleConfig;
import moverwatch.config.TableName;
import moverwatch.state.EventReports;
import moverwatch.state.EventState;
import moverwatch.state.Origin;
import moverwatch.state.Positions;
import moverwatch.state.StageResults;
import moverwatch.state.Task;
import moverwatch.state.TrackedTable;
import moverwatch.workspace.Row;
import org.jspecify.annotations.Nullable;

/** What each rule made of a change, from its events, its progress and its stored result. */
record Verdicts(
        Config config,
        List<TrackedTable> tracked,
        Positions positions,
        Map<Task, StageResults.Entry> results,
        List<EventReports.Event> events,
        List<EventReports.Span> spans) {

    Map<String, String> on(Row record) {
        List<EventReports.Event> own = events.stream()
                .filter(event -> event.changeId().equals(record.text("ChangeId")))
                .toList();
        Map<String, String> verdicts = new LinkedHashMap<>();
        own.forEach(event -> verdicts.put(event.rule(), "matched, event " + event.id() + " " + event.state()));
        Lsn lsn = Lsn.parse(record.text("CommitLsn")).orElseThrow();
        String row = Origin.digest(Change.tableId(record.text("ChangeId")), record.text("RowKey"));
        spans.stream()
                .filter(span ->
                        span.rowDigest().equals(row) && lsn.isAfter(span.commitLsn()) && !lsn.isAfter(span.seenLsn()))
                .forEach(span ->
                        verdicts.putIfAbsent(span.ruleName(), "part of the net change of event " + span.eventId()));
        TableName table = TableName.parse(record.text("SourceTable")).orElseThrow();
        for (RuleConfig rule : config.readersOf(table)) {
            Optional<Positions.Position> position =
                    TrackedTable.named(table, tracked).flatMap(known -> positions.find(rule.name(), known.id()));
            boolean sameKey = !rule.shadow()
                    && own.stream()
                            .anyMatch(event -> event.state() != EventState.SHADOW
                                    && event.eventType().equals(rule.eventType()));
            String verdict;
            if (position.isEmpty() || lsn.isAfter(position.get().progressLsn())) {
                verdict = "not judged yet" + why(results.get(Task.of(rule)));
            } else if (!lsn.isAfter(position.get().startLsn())) {
                verdict = "before the rule was added";
            } else {
                verdict = sameKey ? "no second event" : "no match";
            }
            verdicts.putIfAbsent(rule.name(), verdict);
        }
        return verdicts;
    }

    private static String why(StageResults.@Nullable Entry entry) {
        return entry == null || entry.status().cause() == null
                ? ""
                : " (" + entry.status().state() + ": " + entry.status().cause() + ")";
    }
}
