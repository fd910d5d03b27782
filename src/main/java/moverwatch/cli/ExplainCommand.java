package moverwatch.cli;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import moverwatch.base.Findings;
import moverwatch.base.Log;
import moverwatch.change.Lsn;
import moverwatch.config.Config;
import moverwatch.config.RuleConfig;
import moverwatch.config.TableName;
import moverwatch.state.EventFilter;
import moverwatch.state.EventReports;
import moverwatch.state.EventState;
import moverwatch.state.RuleProgress;
import moverwatch.state.Store;
import moverwatch.state.TrackedTable;
import moverwatch.workspace.Kusto;
import moverwatch.workspace.Records;
import moverwatch.workspace.Row;
import moverwatch.workspace.Workspace;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "explain",
        description = "Shows a person's changes, what each rule made of them, and what became of each event.")
public final class ExplainCommand extends Action {
    private static final int MOST_ROWS = 200;

    @Parameters(paramLabel = "SUBJECT", description = "The PersonID.")
    String subject = "";

    @Option(names = "--json", description = "For scripts.")
    boolean json;

    @Override
    public Integer call() {
        Config config = config();
        try (Services services = connectToInstalled()) {
            Store store = services.wiring().store();
            List<EventReports.Event> events = store.reports().events(EventFilter.ofSubject(subject.strip()), MOST_ROWS);
            var changes = new Listing("commitTime", "table", "operation", "changeId", "change", "verdict");
            // The events are worth showing even while the workspace is out of reach.
            boolean complete = new Findings().attempt("The list of changes", () -> {
                Map<String, RuleProgress.Position> positions = store.rules().all();
                for (Row record :
                        records(services.workspace(), store.installation().get().source(), events)) {
                    changes.add(
                            record.time("CommitTime"),
                            record.text("SourceTable"),
                            record.text("Operation"),
                            record.text("ChangeId"),
                            describe(record),
                            verdict(record, config, positions, events));
                }
            });
            print(changes, events, store, config);
            return complete ? 0 : 1;
        }
    }

    private void print(Listing changes, List<EventReports.Event> events, Store store, Config config) {
        var shipped = new Listing("table", "shippedUntil");
        List<TrackedTable> tracked = store.tables().all();
        config.tables()
                .forEach(table -> shipped.add(
                        table.name(),
                        TrackedTable.named(table.name(), tracked)
                                .map(TrackedTable::checkpointTime)
                                .orElse(null)));
        if (json) {
            ObjectNode all = JsonNodeFactory.instance.objectNode().put("subject", subject);
            all.set("changes", changes.json());
            all.set("events", EventsCommand.events(events).json());
            all.set("tables", shipped.json());
            shell.println(all.toString());
            return;
        }
        print(
                changes,
                "The workspace shows no change of " + subject + ". Only changes of the listed columns are shipped.");
        print(EventsCommand.events(events), "There is no event for " + subject + ".");
        shipped.print(shell);
    }

    private void print(Listing listing, String whenEmpty) {
        if (listing.isEmpty()) {
            shell.println(whenEmpty);
        } else {
            listing.print(shell);
        }
        shell.println("");
    }

    /** The subject's own rows, and whatever else triggered one of its events. The oldest first. */
    List<Row> records(Workspace workspace, String source, List<EventReports.Event> events) {
        String triggers =
                Records.list(Stream.concat(Stream.of(""), events.stream().map(EventReports.Event::changeId)));
        String own = Records.sentSince(Instant.EPOCH, source) + " and (RowKey =~ " + Kusto.string(subject.strip())
                + " or ChangeId in " + triggers + ")";
        List<Row> newest =
                workspace.query(Records.distinct(own) + " | sort by CommitLsn desc, Ordinal desc | take " + MOST_ROWS);
        if (newest.size() == MOST_ROWS) {
            Log.info("Only the last " + MOST_ROWS + " changes are shown.");
        }
        return newest.stream()
                .sorted(comparing((Row row) -> row.text("CommitLsn")).thenComparing(row -> row.number("Ordinal")))
                .toList();
    }

    /** Such as {@code Department: "Sales" -> "Legal"}. */
    public static String describe(Row record) {
        JsonNode before = record.json("Before");
        JsonNode after = record.json("After");
        List<String> columns = new ArrayList<>();
        for (JsonNode changed : record.json("ChangedColumns")) {
            String name = changed.asText();
            columns.add(name + ": "
                    + Stream.of(before, after)
                            .filter(JsonNode::isObject)
                            .map(image -> image.path(name).toString())
                            .collect(joining(" -> ")));
        }
        return String.join(", ", columns);
    }

    private static String verdict(
            Row record, Config config, Map<String, RuleProgress.Position> positions, List<EventReports.Event> events) {
        Map<String, String> verdicts = new LinkedHashMap<>();
        events.stream()
                .filter(event -> event.changeId().equals(record.text("ChangeId")))
                .forEach(event -> verdicts.put(event.rule(), "matched, event " + event.id() + " " + event.state()));
        Lsn lsn = Lsn.parse(record.text("CommitLsn")).orElseThrow();
        TableName table = TableName.parse(record.text("SourceTable")).orElseThrow();
        for (RuleConfig rule : config.rules()) {
            if (rule.tables().stream().anyMatch(table::matches)) {
                RuleProgress.Position position = positions.get(rule.name());
                boolean sameKey = events.stream()
                        .anyMatch(event -> !rule.shadow()
                                && event.state() != EventState.SHADOW
                                && event.changeId().equals(record.text("ChangeId"))
                                && event.eventType().equals(rule.eventType()));
                String verdict = position == null || lsn.isAfter(position.progress())
                        ? "not judged yet"
                        : !lsn.isAfter(position.start())
                                ? "before the rule was added"
                                : sameKey ? "no second event" : "no match";
                verdicts.putIfAbsent(rule.name(), verdict);
            }
        }
        return verdicts.isEmpty()
                ? "no rule reads this table"
                : verdicts.entrySet().stream()
                        .map(entry -> entry.getKey() + ": " + entry.getValue())
                        .collect(joining("; "));
    }
}
