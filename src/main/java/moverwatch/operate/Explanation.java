package moverwatch.operate;

import static java.util.Comparator.comparing;

import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import moverwatch.base.Problem;
import moverwatch.config.Config;
import moverwatch.config.TableName;
import moverwatch.record.Records;
import moverwatch.run.Wiring;
import moverwatch.state.EventFilter;
import moverwatch.state.EventReports;
import moverwatch.state.Stage;
import moverwatch.state.StageResults;
import moverwatch.state.Task;
import moverwatch.state.TrackedTable;
import moverwatch.workspace.Kusto;
import moverwatch.workspace.Row;
import moverwatch.workspace.Workspace;
import org.jspecify.annotations.Nullable;

/**
 * {@code explain}: a person's changes, what each rule made of them, and what became of each event.
 *
 * @param shippedUntil for each configured table, where it has a checkpoint
 * @param waitsOn for each table that is not being read, the cause
 * @param problem why the changes are missing; the events are worth showing even while the workspace is out of reach
 */
public record Explanation(
        List<JudgedChange> changes,
        List<EventReports.Event> events,
        Map<TableName, @Nullable Instant> shippedUntil,
        Map<TableName, String> waitsOn,
        Optional<Problem> problem) {
    public static final int MOST_ROWS = 200;

    /** A record, and each rule's verdict on it in words, by the rule's name. */
    public record JudgedChange(Row record, Map<String, String> verdicts) {}

    public static Explanation of(String subject, Config config, Wiring wiring) {
        List<EventReports.Event> events = wiring.reports().events(EventFilter.ofSubject(subject.strip()), MOST_ROWS);
        List<TrackedTable> tracked = wiring.tables().all();
        Map<Task, StageResults.Entry> results = wiring.results().all();
        var verdicts = new Verdicts(
                config,
                tracked,
                wiring.progress().positions(),
                results,
                events,
                wiring.reports().spans(EventFilter.ofSubject(subject.strip())));
        Map<TableName, String> waitsOn = new HashMap<>();
        config.tables()
                .forEach(table -> Optional.ofNullable(results.get(Task.of(Stage.CAPTURE, table.name())))
                        .map(entry -> entry.status().cause())
                        .ifPresent(cause -> waitsOn.put(table.name(), cause)));
        Map<TableName, @Nullable Instant> shippedUntil = new LinkedHashMap<>();
        config.tables()
                .forEach(table -> shippedUntil.put(
                        table.name(),
                        TrackedTable.named(table.name(), tracked)
                                .map(TrackedTable::checkpointTime)
                                .orElse(null)));
        try {
            List<JudgedChange> changes =
                    records(
                                    subject,
                                    wiring.workspace().get(),
                                    wiring.installation().get().source(),
                                    events)
                            .stream()
                            .map(record -> new JudgedChange(record, verdicts.on(record)))
                            .toList();
            return new Explanation(changes, events, shippedUntil, waitsOn, Optional.empty());
        } catch (Problem e) {
            return new Explanation(List.of(), events, shippedUntil, waitsOn, Optional.of(e));
        }
    }

    /** The subject's own rows, and whatever else triggered one of its events. The oldest first. */
    static List<Row> records(String subject, Workspace workspace, String source, List<EventReports.Event> events) {
        String triggers =
                Records.list(Stream.concat(Stream.of(""), events.stream().map(EventReports.Event::changeId)));
        String own = Records.sentSince(Instant.EPOCH, source) + " and (RowKey =~ " + Kusto.string(subject.strip())
                + " or ChangeId in " + triggers + ")";
        return workspace
                .query(Records.distinct(own) + " | sort by CommitLsn desc, Ordinal desc | take " + MOST_ROWS)
                .stream()
                .sorted(comparing((Row row) -> row.text("CommitLsn")).thenComparingLong(row -> row.number("Ordinal")))
                .toList();
    }
}
