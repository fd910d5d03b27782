package moverwatch.run;

import java.util.Map;
import java.util.function.Predicate;
import moverwatch.base.Clock;
import moverwatch.base.Problem;
import moverwatch.state.Stage;
import moverwatch.state.StageResult;
import moverwatch.state.StageResults;
import moverwatch.state.Status;
import moverwatch.state.Task;
import org.jspecify.annotations.Nullable;

/** Stores a cycle's account as it grows, so that {@code status} can show a long cycle too. */
final class AccountWriter {
    private static final Task TASK = new Task(Stage.CYCLE, "account");

    private final Account account;
    private final StageResults results;
    private final Clock clock;
    private @Nullable Map<Task, StageResults.Entry> stored;

    AccountWriter(Account account, StageResults results, Clock clock) {
        this.account = account;
        this.results = results;
        this.clock = clock;
    }

    void write() {
        write(task -> true, task -> false);
    }

    /** What is stored, which at a cycle's start is what the cycle before found. */
    Map<Task, StageResults.Entry> stored() {
        if (stored == null) {
            stored = results.all();
        }
        return stored;
    }

    /** Between cycles, when the other stages' results are old and an operator's command may have written since. */
    void writeDelivery() {
        stored = null;
        write(task -> task.stage() == Stage.DELIVER, task -> false);
    }

    /** At a cycle's end, when what has no result in a stage that ran is no longer in the config. */
    void writeWhole() {
        write(
                task -> true,
                task -> account.find(task).isEmpty()
                        && (task.stage() == Stage.CAPTURE || !account.isBlocked(Task.of(task.stage()))));
    }

    private void write(Predicate<Task> wanted, Predicate<Task> gone) {
        // Where the cycle itself has met an outage or another writer, so would this.
        if (account.find(Task.CYCLE)
                .flatMap(result -> result.status().blockedBy())
                .filter(Problem::isPassing)
                .isPresent()) {
            return;
        }
        account.run(TASK, () -> {
            Map<Task, StageResults.Entry> known = stored();
            // After a failure the table may hold either state.
            stored = null;
            results.update(
                    known,
                    account.results().stream()
                            .filter(result -> wanted.test(result.task())
                                    && !result.task().equals(TASK)
                                    && !isOnlyAnotherTry(result, known))
                            .toList(),
                    gone,
                    clock.now());
            stored = known;
        });
    }

    /** A rule that is blocked stays so until its next query has said otherwise. */
    private static boolean isOnlyAnotherTry(StageResult result, Map<Task, StageResults.Entry> known) {
        StageResults.Entry old = known.get(result.task());
        return result.status().waitsOn(Status.Reason.QUERY)
                && old != null
                && old.status().blockedBy().isPresent();
    }
}
