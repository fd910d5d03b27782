package moverwatch.run;

import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import moverwatch.base.Code;
import moverwatch.base.Log;
import moverwatch.base.Problem;
import moverwatch.state.Stage;
import moverwatch.state.StageResult;
import moverwatch.state.Status;
import moverwatch.state.Task;
import org.jspecify.annotations.Nullable;

/** Writes results to the log: each problem and each warning once in a cycle, and at debug level every change. */
final class ResultLog {
    private record Line(Task task, Code code, String text) {}

    private final Set<Line> written = new HashSet<>();

    void write(StageResult result, @Nullable StageResult before) {
        Task task = result.task();
        Status status = result.status();
        if (before == null || !Objects.equals(before.status().cause(), status.cause())) {
            Log.debug(() -> ("Stage " + task.stage() + " " + task.item()).strip() + ": " + status.state()
                    + (status.cause() == null ? "" : " (" + status.cause() + ")")
                    + (status instanceof Status.Waiting ? " " + status.detail() : ""));
        }
        for (StageResult.Warning warning : result.warnings()) {
            // A rule can have several warnings of one code, and their texts hold no figure that changes.
            if (written.add(
                    new Line(task, warning.code(), task.stage() == Stage.DETECT ? warning.message() : "warning"))) {
                Log.warn(warning.code(), warning.message());
            }
        }
        status.blockedBy()
                .filter(problem -> written.add(new Line(task, problem.code(), "")))
                .ifPresent(problem -> {
                    if (problem.isPassing()) {
                        Log.warn(about(task, " will be tried again: ", problem));
                    } else {
                        Log.error(about(task, " is blocked: ", problem));
                    }
                });
    }

    /** For a result with which the cycle ends. In a conflict the other writer has succeeded, and a bridge is no failure. */
    static void writeUnfinished(StageResult result) {
        result.status()
                .blockedBy()
                .filter(Problem::isPassing)
                .filter(problem -> problem.code() != Code.STATE_CONFLICT && problem.code() != Code.BRIDGE_PENDING)
                .ifPresent(problem -> Log.error(about(result.task(), " did not succeed in this cycle: ", problem)));
    }

    private static Problem about(Task task, String verb, Problem problem) {
        return new Problem(problem.code(), task + verb + problem.getMessage(), problem.getCause());
    }
}
