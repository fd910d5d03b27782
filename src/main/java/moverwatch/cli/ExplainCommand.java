package moverwatch.cli;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.stream.Stream;
import moverwatch.base.Code;
import moverwatch.base.Json;
import moverwatch.base.Log;
import moverwatch.base.Problem;
import moverwatch.base.Text;
import moverwatch.config.Config;
import moverwatch.config.SubjectList;
import moverwatch.operate.Explanation;
import moverwatch.operate.Fate;
import moverwatch.operate.JudgedChange;
import moverwatch.operate.Remark;
import moverwatch.operate.Ruling;
import moverwatch.operate.ShippedChange;
import moverwatch.run.Services;
import moverwatch.state.EventReports;
import moverwatch.state.EventState;
import moverwatch.state.EventTrails;
import moverwatch.workspace.Row;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "explain",
        description = "Shows a person's changes, what each rule made of them, and what became of each event.")
public final class ExplainCommand extends Action {
    private static final String INDENT = "  ";

    @Parameters(paramLabel = "SUBJECT", arity = "0..1", description = "The PersonID.")
    @Nullable
    String subject;

    @Option(
            names = "--login",
            paramLabel = "NAME",
            description = "In place of the PersonID, the person's Login in dbo.Person.")
    @Nullable
    String login;

    @Mixin
    JsonOption json = new JsonOption();

    @Override
    public Integer call() {
        if ((subject == null) == (login == null)) {
            throw new Problem(Code.USAGE, "Name the person in one way, as in `explain 201` or `explain --login NAME`.");
        }
        Config config = configWithoutInbox();
        try (Services services = connectToInstalled()) {
            services.prepareForQueries();
            String person = login != null ? Explanation.subjectOf(login, services.wiring()) : requireNonNull(subject);
            Explanation explanation = Explanation.of(person, config, services.wiring());
            explanation.problem().ifPresent(Log::error);
            if (explanation.changes().size() == Explanation.MOST_ROWS
                    || explanation.events().size() == Explanation.MOST_ROWS) {
                Log.info("Only the last " + Explanation.MOST_ROWS
                        + " changes and events are shown. `moverwatch report` has them all.");
            }
            if (json.isWanted()) {
                shell.println(json(person, explanation).toString());
            } else {
                print(person, explanation);
            }
            return explanation.problem().isPresent() ? 1 : 0;
        }
    }

    private void print(String person, Explanation explanation) {
        if (login != null) {
            paragraph(login + " has the PersonID " + person + ".");
        }
        explanation.changes().forEach(this::print);
        if (explanation.problem().isPresent()) {
            paragraph("The changes of " + person + " could not be read.");
        } else if (explanation.changes().isEmpty()) {
            paragraph("The workspace shows no change of " + person
                    + (explanation.waitsOn().isEmpty() ? "." : ", but one may be held up, as is said below.")
                    + " Only changes of the columns in the config are shipped."
                    + (login != null || SubjectList.isId(person) ? "" : " If that is a login, use --login."));
        }
        if (explanation.events().isEmpty()) {
            boolean sure = explanation.remarks().stream()
                    .noneMatch(remark -> remark.kind() == Remark.Kind.PURGED || remark.kind() == Remark.Kind.RESTORE);
            paragraph(
                    sure
                            ? "There is no event for " + person + "."
                            : "No event for " + person + " is on record. There may have been one, as is said below.");
        } else {
            explanation.events().reversed().forEach(this::print);
            shell.println("");
        }
        Rulings.print(shell, explanation.remarks());
        tables(explanation).print(shell);
    }

    private void print(JudgedChange judged) {
        ShippedChange change = judged.change();
        Rulings.wrap(
                shell,
                Text.time(change.committed()) + "  ",
                change.operation() + " of " + change.table() + " " + change.rowKey() + " (" + change.changeId() + ")");
        change.changed().forEach(column -> Rulings.wrap(shell, INDENT, change.describe(column)));
        if (!change.incomplete().isEmpty()) {
            Rulings.wrap(shell, INDENT, "Shortened, unknown or from later: " + String.join(", ", change.incomplete()));
        }
        if (change.isNet()) {
            Rulings.wrap(shell, INDENT, "A comparison found this net change, which was committed by this time.");
        }
        for (Ruling ruling : judged.rulings()) {
            EventTrails.Trail event = ruling.event();
            String detail = Stream.of(
                            Rulings.event(ruling),
                            event == null || event.subject().equals(change.rowKey())
                                    ? ""
                                    : "Its subject is " + event.subject() + ".",
                            ruling.why())
                    .filter(text -> !text.isEmpty())
                    .collect(joining(" "));
            Rulings.wrap(
                    shell,
                    INDENT + INDENT + "%-17s".formatted(ruling.fate()),
                    Rulings.rule(ruling) + (ruling.rule().isEmpty() || detail.isEmpty() ? "" : ": ") + detail);
        }
        shell.println("");
    }

    private void print(EventReports.Event event) {
        Rulings.wrap(
                shell,
                "%-16s".formatted("event " + event.id() + " "),
                event.state() + " since " + Text.time(event.since())
                        + (event.dueAt() == null ? "" : ", due at " + Text.time(event.dueAt()))
                        + ": " + event.eventType() + " by rule " + event.rule()
                        + ((event.oldValue() + event.newValue()).isEmpty()
                                ? "."
                                : ", \"" + event.oldValue() + "\" to \"" + event.newValue() + "\".")
                        + (event.decidedBy() == null
                                ? ""
                                : " " + Text.sentence("Decided by " + event.decidedBy() + ": " + event.reason()))
                        + (event.failure() == null ? "" : " " + event.failure()));
    }

    private void paragraph(String text) {
        Rulings.wrap(shell, "", text);
        shell.println("");
    }

    private static Listing tables(Explanation explanation) {
        var shipped = new Listing("table", "shippedUntil", "waitsOn");
        explanation
                .shippedUntil()
                .forEach((table, time) ->
                        shipped.add(table, time, explanation.waitsOn().get(table)));
        return shipped;
    }

    private static ObjectNode json(String person, Explanation explanation) {
        var changes = new Listing(
                "commitTime", "table", "rowKey", "operation", "changeId", "change", "incomplete", "verdict", "rules");
        for (JudgedChange judged : explanation.changes()) {
            ShippedChange change = judged.change();
            changes.add(
                    change.committed(),
                    change.table(),
                    change.rowKey(),
                    change.operation(),
                    change.changeId(),
                    describe(change),
                    Json.MAPPER.valueToTree(change.incomplete()),
                    judged.rulings().stream().map(ExplainCommand::verdict).collect(joining("; ")),
                    json(judged.rulings()));
        }
        ObjectNode all = JsonNodeFactory.instance.objectNode().put("subject", person);
        all.set("changes", changes.json());
        all.set("events", EventsCommand.events(explanation.events()).json());
        all.set("remarks", JsonReport.json(explanation.remarks()));
        all.set("tables", tables(explanation).json());
        return all;
    }

    private static ArrayNode json(List<Ruling> rulings) {
        var listing = new Listing("rule", "versions", "outcome", "eventId", "inboxId", "why");
        for (Ruling ruling : rulings) {
            EventTrails.Trail event = ruling.event();
            listing.add(
                    ruling.rule(),
                    Json.MAPPER.valueToTree(ruling.versions()),
                    ruling.fate(),
                    event == null ? null : event.eventId(),
                    event == null ? null : event.inboxId(),
                    ruling.why());
        }
        return listing.json();
    }

    /** Scripts match these words. */
    private static String verdict(Ruling ruling) {
        EventTrails.Trail event = ruling.event();
        if (ruling.rule().isEmpty()) {
            return ruling.fate() == Fate.NOT_JUDGED
                    ? "no rule reads this table"
                    : ruling.fate().toString();
        }
        return ruling.rule() + ": "
                + (event == null
                        ? ruling.fate()
                        : ruling.fate() == Fate.MERGED && event.state() != EventState.MERGED
                                ? "part of the net change of event " + event.eventId()
                                : "matched, event " + event.eventId() + " " + event.state());
    }

    /** Such as {@code Department: "Sales" -> "Legal"}. */
    public static String describe(Row record) {
        return describe(ShippedChange.of(record));
    }

    private static String describe(ShippedChange change) {
        return change.changed().stream().map(change::describe).collect(joining(", "))
                + (change.incomplete().isEmpty()
                        ? ""
                        : " (shortened, unknown or from later: " + String.join(", ", change.incomplete()) + ")");
    }
}
