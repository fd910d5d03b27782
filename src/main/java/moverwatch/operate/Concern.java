package moverwatch.operate;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import moverwatch.base.Code;
import moverwatch.base.Problem;
import moverwatch.config.Config;
import moverwatch.state.Stage;
import moverwatch.state.StageResult;
import moverwatch.state.StageResults;
import moverwatch.state.Status;
import moverwatch.state.Task;
import org.jspecify.annotations.Nullable;

/**
 * One thing that waits, is blocked or has a warning, as {@code status} lists it.
 *
 * @param stage a stage, or "run" for the daemon as a whole
 * @param detail with the fix, where there is something to do
 */
public record Concern(
        String stage,
        String item,
        String state,
        @Nullable String cause,
        @Nullable Instant since,
        String detail) {
    private static final String BLOCKED = "blocked";

    /** The log and the metrics need a code for these waits, so each comes with a warning that says the same. */
    private static final Map<Code, Status.Reason> WAITS_THAT_WARN = Map.of(
            Code.PAUSED,
            Status.Reason.PAUSE,
            Code.EVENTS_HELD,
            Status.Reason.HELD,
            Code.WORKSPACE_UNAVAILABLE,
            Status.Reason.RETRY);

    /** The daemon's account, and what no daemon could have put there. Only a config says how long a daemon may be silent. */
    public static List<Concern> all(Overview overview, Optional<Config> config, Optional<Problem> unusableConfig) {
        List<Concern> all = new ArrayList<>();
        unusableConfig.ifPresent(problem -> all.add(ofDaemon(problem.code(), null, problem.getMessage())));
        if (config.filter(overview::isUnattended).isPresent()) {
            all.add(ofDaemon(
                    Code.NO_DAEMON,
                    overview.lastCycleAt().orElse(null),
                    "No daemon is at work. Start `moverwatch run`. If it is running, its log or `moverwatch check`"
                            + " says what stops it."));
        }
        Task capture = Task.of(Stage.CAPTURE);
        overview.results().forEach((task, entry) -> {
            Status status = entry.status();
            if (!(status instanceof Status.Done)) {
                all.add(new Concern(
                        task.stage().toString(),
                        task.item(),
                        status.state(),
                        status.cause(),
                        entry.since(),
                        status.detail() + remedy(task, status, overview)));
            }
            entry.result().warnings().stream()
                    .filter(warning -> !isShownAsWait(task, warning, overview))
                    // These are looked at anew below, so that one goes as soon as the DBA has acted.
                    .filter(warning -> !(task.equals(capture) && warning.code() == Code.CAPTURE_INSTANCE_UNUSED))
                    .forEach(warning -> all.add(of(task, warning)));
        });
        overview.figures().ifPresent(figures -> figures.leftTables().forEach(left -> all.add(of(capture, left))));
        return all;
    }

    public boolean isBlocked() {
        return state.equals(BLOCKED);
    }

    /** For the problems whose message is another program's, or leaves out what must not reach the log. */
    private static String remedy(Task task, Status status, Overview overview) {
        return status.blockedBy()
                .map(problem -> switch (problem.code()) {
                    case INBOX_REJECTED, LOOKUP_FAILED, EVENT_UNUSABLE ->
                        Optional.ofNullable(overview.failures().get(task.item()))
                                .filter(why -> !problem.getMessage().contains(why))
                                .map(why -> " The newest: " + why)
                                .orElse("");
                    case RULE_INVALID -> " Mend the rule, and it catches up by itself.";
                    case SQL_FAILED -> " Have a DBA look it up in the server's log. Each cycle tries again.";
                    default -> "";
                })
                .orElse("");
    }

    private static Concern ofDaemon(Code code, @Nullable Instant since, String detail) {
        return new Concern("run", "", BLOCKED, code.name(), since, detail);
    }

    private static Concern of(Task task, StageResult.Warning warning) {
        return new Concern(
                task.stage().toString(), task.item(), "warning", warning.code().name(), null, warning.message());
    }

    private static boolean isShownAsWait(Task task, StageResult.Warning warning, Overview overview) {
        Status.Reason reason = WAITS_THAT_WARN.get(warning.code());
        return reason != null
                && overview.results().values().stream()
                        .map(StageResults.Entry::result)
                        .filter(result -> result.task().equals(task)
                                || Task.of(result.task().stage()).equals(task))
                        .anyMatch(result -> result.status().waitsOn(reason));
    }
}
