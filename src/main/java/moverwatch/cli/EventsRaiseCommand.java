package moverwatch.cli;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import moverwatch.base.Code;
import moverwatch.base.Log;
import moverwatch.base.Problem;
import moverwatch.base.Text;
import moverwatch.config.Config;
import moverwatch.config.RuleConfig;
import moverwatch.config.SubjectList;
import moverwatch.config.Unusable;
import moverwatch.operate.Overruling;
import moverwatch.operate.PersonIds;
import moverwatch.run.Services;
import moverwatch.state.Match;
import moverwatch.state.Requests;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "raise",
        description = "Raises an event for each of some people, by hand. The brake and the pause apply.")
final class EventsRaiseCommand extends Deciding {
    @Option(names = "--subject", paramLabel = "ID", split = ",", description = "PersonIDs.")
    List<String> named = new ArrayList<>();

    @Option(
            names = "--file",
            paramLabel = "FILE",
            description = "One PersonID on each line, or a CSV file with the heading PersonID.")
    @Nullable
    Path file;

    @Option(names = "--type", paramLabel = "TYPE", description = "The event type. Default: that of the live rules.")
    @Nullable
    String type;

    @Option(names = "--dry-run", description = "Only show whom it would raise.")
    boolean dryRun;

    @Override
    public Integer call() {
        if (!dryRun) {
            requireReason();
        }
        List<String> typed = subjects();
        String eventType = eventType(configWithoutInbox());
        try (Services services = connectToInstalled()) {
            List<String> subjects = PersonIds.distinct(typed, services.wiring().database());
            Set<String> absent = PersonIds.absent(subjects, services.wiring().database(), services.clock());
            Requests.Roll roll = dryRun
                    ? services.wiring().requests().roll(eventType, subjects, reason)
                    : new Overruling(services.wiring()).raise(eventType, subjects, decision(services));
            var listing = new Listing("subject", "outcome", "note");
            roll.fresh()
                    .forEach(subject -> listing.add(
                            subject,
                            dryRun ? "to be raised" : "pending",
                            absent.contains(subject) ? "dbo.Person has no such PersonID." : null));
            roll.leftOut().forEach(person -> listing.add(person.subject(), "left out", person.why()));
            listing.print(shell);
            String events = Text.count(roll.fresh().size(), "event") + " of type '" + eventType + "'"
                    + (roll.leftOut().isEmpty()
                            ? ""
                            : ", with " + roll.leftOut().size() + " left out") + ". ";
            shell.println(
                    dryRun
                            ? "That is " + events + "Nothing was changed."
                            : "Made " + events
                                    + (roll.fresh().isEmpty()
                                            ? "Nothing was changed."
                                            : EventsCommand.sequel(roll.fresh().size())));
            return 0;
        }
    }

    private List<String> subjects() {
        List<String> given = new ArrayList<>(named);
        try {
            given.addAll(file == null ? List.of() : SubjectList.read(file));
        } catch (Unusable e) {
            throw new Problem(Code.USAGE, "The file " + file + " " + e.getMessage(), e);
        }
        if (given.isEmpty()) {
            throw new Problem(Code.USAGE, "Say whom to raise: --subject 201,202 or --file FILE.");
        }
        return given.stream()
                .map(text -> storable("--subject", text, Match.MAX_SUBJECT_LENGTH))
                .toList();
    }

    private String eventType(Config config) {
        var live = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        config.rules().stream().filter(rule -> !rule.shadow()).forEach(rule -> live.add(rule.eventType()));
        String known = live.isEmpty() ? "none" : "'" + String.join("', '", live) + "'";
        if (type == null) {
            if (live.size() != 1) {
                throw new Problem(Code.USAGE, "Say which event type with --type. The live rules have " + known + ".");
            }
            return live.first();
        }
        String wanted = storable("--type", type, RuleConfig.MAX_NAME_LENGTH);
        if (live.contains(wanted)) {
            return live.tailSet(wanted).first();
        }
        Log.info("No live rule has the event type '" + wanted + "'; they have " + known
                + ". If EmpowerID does not know it, the events fail and can be discarded.");
        return wanted;
    }

    private static String storable(String option, String text, int longest) {
        String value = text.strip();
        if (value.isEmpty()
                || value.length() > longest
                || !Text.printable(Match.storable(value)).equals(value)) {
            throw new Problem(
                    Code.USAGE,
                    option + " cannot be '" + Text.clip(value, 40) + "'. Give 1 to " + longest
                            + " characters, without control characters.");
        }
        return value;
    }
}
