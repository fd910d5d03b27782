package moverwatch.config;

import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import moverwatch.base.Text;
import org.jdbi.v3.core.JdbiException;
import org.jdbi.v3.core.statement.ColonPrefixSqlParser;

/** The {@code inbox} of config.json, and its statement. */
final class InboxSection {
    static final List<String> KEYS = List.of("statement", "initiator");
    private static final List<String> REQUIRED = List.of("subject", "eventJson");
    private static final List<String> PARAMETERS = List.of("subject", "eventJson", "eventType", "initiator");
    // GO ends a batch in SSMS and sqlcmd. The server does not know it.
    private static final Pattern GO = Pattern.compile("(?im)^[ \\t]*+GO[ \\t;]*+(?:--.*)?$");
    private static final int MAX_INITIATOR_LENGTH = 256;

    private InboxSection() {}

    static Optional<InboxConfig> read(Setting top) {
        Optional<Setting> inbox = top.get("inbox").flatMap(section -> section.object(KEYS));
        String initiator = inbox.flatMap(section -> section.get("initiator"))
                .flatMap(name -> name.label(MAX_INITIATOR_LENGTH))
                .orElse("EmpowerIDSystem");
        return inbox.flatMap(section -> section.get("statement"))
                .map(Script::read)
                .orElseGet(() -> Script.read(top, BuiltIns.INBOX))
                .map(script -> new InboxConfig(
                        script.file(), statement(script, top.place().mistakes()), initiator));
    }

    private static String statement(Script script, Mistakes mistakes) {
        String[] batches = GO.split(script.text(), -1);
        String statement = batches[0].stripTrailing() + "\n";
        if (Arrays.stream(batches)
                .skip(1)
                .flatMap(String::lines)
                .map(String::strip)
                .anyMatch(line -> !line.isEmpty() && !line.startsWith("--"))) {
            mistakes.add(script.file() + ", line " + (batches[0] + "GO").lines().count()
                    + ": GO splits the file into several batches. Keep only the one that inserts the row;"
                    + " the connection already names the database.");
        } else {
            checkParameters(script.file(), statement, mistakes);
            new InboxStatement(statement)
                    .fault()
                    .ifPresent(
                            fault -> mistakes.add(script.file() + ", line " + fault.line() + ": " + fault.message()));
        }
        return statement;
    }

    private static void checkParameters(String file, String statement, Mistakes mistakes) {
        String choice = "The parameters are :" + String.join(", :", PARAMETERS) + ".";
        List<String> used;
        try {
            used = new ColonPrefixSqlParser()
                    .parse(statement, null)
                    .getParameters()
                    .getParameterNames();
        } catch (JdbiException e) {
            mistakes.add(file + ": the statement has a ? parameter or a quote that is not closed. " + choice);
            return;
        }
        used.stream()
                .distinct()
                .filter(name -> !PARAMETERS.contains(name))
                .limit(10)
                .forEach(name -> {
                    long line = statement
                                    .lines()
                                    .takeWhile(text -> !text.contains(":" + name))
                                    .count()
                            + 1;
                    mistakes.add(
                            file + ", line " + line + ": :" + Text.clip(name, 80) + " is not a parameter. " + choice);
                });
        REQUIRED.stream()
                .filter(name -> !used.contains(name))
                .forEach(name -> mistakes.add(file + ": the statement does not use :" + name
                        + ". It must insert :subject (the person) and :eventJson (the event)."));
    }
}
