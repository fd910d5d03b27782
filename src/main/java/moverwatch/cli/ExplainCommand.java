package moverwatch.cli;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import moverwatch.base.Log;
import moverwatch.config.Config;
import moverwatch.operate.Explanation;
import moverwatch.run.Services;
import moverwatch.state.EventReports;
import moverwatch.workspace.Row;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "explain",
        description = "Shows a person's changes, what each rule made of them, and what became of each event.")
public final class ExplainCommand extends Action {

    @Parameters(paramLabel = "SUBJECT", description = "The PersonID.")
    String subject = "";

    @Option(names = "--json", description = "For scripts.")
    boolean json;

    @Override
    public Integer call() {
        Config config = configWithoutInbox();
        try (Services services = connectToInstalled()) {
            Explanation explanation = Explanation.of(subject, config, services.wiring());
            explanation.problem().ifPresent(Log::error);
            if (explanation.changes().size() == Explanation.MOST_ROWS) {
                Log.info("Only the last " + Explanation.MOST_ROWS + " changes are shown.");
            }
            print(explanation);
            return explanation.problem().isPresent() ? 1 : 0;
        }
    }

    private void print(Explanation explanation) {
        var changes = new Listing("commitTime", "table", "operation", "changeId", "change", "verdict");
        for (Explanation.JudgedChange change : explanation.changes()) {
            Row record = change.record();
            String verdicts = change.verdicts().entrySet().stream()
                    .map(entry -> entry.getKey() + ": " + entry.getValue())
                    .collect(joining("; "));
            changes.add(
                    record.time("CommitTime"),
                    record.text("SourceTable"),
                    record.text("Operation"),
                    record.text("ChangeId"),
                    describe(record),
                    verdicts.isEmpty() ? "no rule reads this table" : verdicts);
        }
        List<EventReports.Event> events = explanation.events();
        var shipped = new Listing("table", "shippedUntil", "waitsOn");
        explanation
                .shippedUntil()
                .forEach((table, time) ->
                        shipped.add(table, time, explanation.waitsOn().get(table)));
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
        JsonNode incomplete = record.json("IncompleteColumns");
        return String.join(", ", columns)
                + (incomplete.isEmpty() ? "" : " (shortened, unknown or from later: " + incomplete + ")");
    }
}
