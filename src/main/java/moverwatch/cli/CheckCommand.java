package moverwatch.cli;

import java.time.Duration;
import moverwatch.base.Code;
import moverwatch.base.Problem;
import moverwatch.base.Text;
import moverwatch.config.Environment;
import moverwatch.config.Times;
import moverwatch.operate.Checklist;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "check",
        description =
                "Tries every dependency and reports all failures at once. Raises nothing, and changes nothing in the database.")
final class CheckCommand extends Action {
    @Option(
            names = "--subject",
            paramLabel = "ID",
            description = "A PersonID to try the inbox statement with. Default: the lowest.")
    @Nullable
    String subject;

    @Option(
            names = "--wait",
            paramLabel = "DURATION",
            description = "How long to wait for the probe record. Default: ${DEFAULT-VALUE}.")
    String wait = "5m";

    @Mixin
    JsonOption json = new JsonOption();

    @Override
    public Integer call() {
        Duration patience = Times.parseDuration(wait)
                .orElseThrow(() -> new Problem(Code.USAGE, "--wait takes a duration such as 30s or 15m."));
        Checklist list = Checklist.of(configFile(), new Environment(shell.variables()), subject, patience);
        var listing = new Listing("result", "check", "code", "detail");
        for (Checklist.Line line : list.lines()) {
            String result = switch (line.mark()) {
                case OK -> "ok";
                case WARN, BLOCKED -> "warn";
                case FAIL -> "FAIL";
                case SKIPPED -> "skipped";
            };
            line.detail().lines().forEach(text -> listing.add(result, line.check(), line.code(), text));
        }
        listing.print(shell, json.isWanted());
        long failures = list.count(Checklist.Mark.FAIL);
        long blocked = list.count(Checklist.Mark.BLOCKED);
        if (!json.isWanted() && failures > 0) {
            shell.println(Text.count(failures, "check") + " failed.");
        } else if (!json.isWanted() && list.lines().stream().anyMatch(line -> line.code() == Code.MAINTENANCE)) {
            shell.println("Every check passed, but no change is read during maintenance.");
        } else if (!json.isWanted()) {
            shell.println(
                    blocked == 0
                            ? "All is ready."
                            : "Every check passed, but the last cycle left " + Text.count(blocked, "problem")
                                    + ". See `moverwatch status`.");
        }
        return list.isMisconfigured() ? 2 : failures > 0 ? 1 : 0;
    }
}
