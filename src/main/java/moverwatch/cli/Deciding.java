package moverwatch.cli;

import java.time.Instant;
import moverwatch.base.Code;
import moverwatch.base.Problem;
import moverwatch.run.Services;
import moverwatch.state.Decision;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** A command by which an operator overrules the daemon. It is recorded with who and why. */
abstract class Deciding extends Action {
    @Option(names = "--by", paramLabel = "NAME", description = "Who decides. Default: the operating system's user.")
    @Nullable
    String by;

    @Option(names = "--reason", paramLabel = "TEXT", description = "Why, for the record.")
    String reason = "";

    /** What the JVM calls a user who has only a number, as in the image. */
    private static final String NAMELESS = "?";

    Decision decision(Services services) {
        return decision(System.getProperty("user.name"), services.databaseTime());
    }

    Decision decision(String user, Instant at) {
        String who = by != null && !by.isBlank() ? by : user;
        if (who.equals(NAMELESS) && isFinal()) {
            throw new Problem(
                    Code.USAGE, "This is recorded, and the operating system's user has no name. Add --by NAME.");
        }
        return new Decision(who.equals(NAMELESS) ? "unknown" : who, reason, at);
    }

    void requireReason() {
        if (reason.isBlank()) {
            throw new Problem(Code.USAGE, "This is recorded. Say why with --reason TEXT.");
        }
    }

    /** Whether it cannot be taken back. */
    boolean isFinal() {
        return true;
    }
}
