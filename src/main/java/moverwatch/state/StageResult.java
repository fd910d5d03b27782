package moverwatch.state;

import java.util.ArrayList;
import java.util.List;
import moverwatch.base.Code;
import moverwatch.base.Problem;
import moverwatch.base.Stopped;

/** What a stage reports on one task. */
public record StageResult(Task task, Status status, List<Warning> warnings) {
    /** Something that needs attention and stops nothing. */
    public record Warning(Code code, String message) {}

    /** A task's work, which may add warnings as it goes. */
    @FunctionalInterface
    public interface Work {
        Status run(List<Warning> warnings);
    }

    public StageResult(Task task, Status status) {
        this(task, status, List.of());
    }

    /** A failure becomes this task's result, so that it stops no other. */
    public static StageResult of(Task task, Work work) {
        List<Warning> warnings = new ArrayList<>();
        Status status;
        try {
            status = work.run(warnings);
        } catch (Stopped e) {
            throw e;
        } catch (RuntimeException e) {
            status = new Status.Blocked(Problem.of(e));
        }
        return new StageResult(task, status, List.copyOf(warnings));
    }

    /** Whether this is a rule that will judge nothing more until someone acts, so that nobody should wait for it. */
    public boolean isStalledRule() {
        return task.stage() == Stage.DETECT
                && (status.waitsOn(Status.Reason.TABLE)
                        || status.blockedBy()
                                .filter(problem -> !problem.isPassing())
                                .isPresent());
    }
}
