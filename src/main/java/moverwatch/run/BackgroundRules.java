package moverwatch.run;

import static java.util.Comparator.comparing;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.Function;
import moverwatch.base.Code;
import moverwatch.base.Pending;
import moverwatch.config.RuleConfig;
import moverwatch.state.StageResult;
import moverwatch.state.Status;
import moverwatch.state.Task;
import org.jspecify.annotations.Nullable;

/** Judges with the rules that no mover should wait for: shadow rules, and those that have timed out. It outlives cycles. */
final class BackgroundRules {
    private record Running(List<RuleConfig> rules, Pending<List<StageResult>> results) {}

    private final Executor executor;
    private final Set<Task> timedOut = new HashSet<>();
    private @Nullable Running running;
    private boolean awake;

    BackgroundRules(Executor executor) {
        this.executor = executor;
    }

    boolean takes(RuleConfig rule) {
        return rule.shadow()
                || timedOut.contains(Task.of(rule))
                || (running != null && running.rules().contains(rule));
    }

    /** A rule stays in the background from its time-out until it has caught up. */
    void note(StageResult result) {
        if (result.status()
                .blockedBy()
                .filter(problem -> problem.code() == Code.RULE_TIMEOUT)
                .isPresent()) {
            timedOut.add(result.task());
        } else if (result.status() instanceof Status.Done) {
            timedOut.remove(result.task());
        }
    }

    /** Something has happened that may bring a rule further. */
    void wake() {
        awake = true;
    }

    /**
     * Starts the rules that may have more to judge, unless some are under way, and records what has ended. It never waits.
     * Says whether there is a reason for another round.
     */
    boolean advance(List<RuleConfig> configured, Account account, Function<List<RuleConfig>, List<StageResult>> judge) {
        List<RuleConfig> due = configured.stream()
                .filter(rule -> takes(rule) && account.isDue(Task.of(rule)))
                .sorted(comparing(RuleConfig::shadow))
                .toList();
        boolean retry = due.stream().map(Task::of).anyMatch(account::isBlocked);
        if (running == null && !due.isEmpty() && (retry || awake)) {
            awake = false;
            running = new Running(due, Pending.start(executor, () -> judge.apply(due)));
        }
        Running current = running;
        if (current == null) {
            return false;
        }
        if (!current.results().isDone()) {
            due.stream()
                    .map(Task::of)
                    .filter(task -> account.find(task).isEmpty())
                    .forEach(task -> account.record(
                            new StageResult(task, new Status.Waiting(Status.Reason.QUERY, "Its query is under way."))));
            return true;
        }
        running = null;
        // Should this throw, the rules are started again.
        boolean again = awake;
        awake = true;
        List<StageResult> results = current.results().await();
        awake = again;
        for (int i = 0; i < results.size(); i++) {
            RuleConfig rule = current.rules().get(i);
            StageResult result = results.get(i);
            // The config may have changed meanwhile.
            if (configured.contains(rule)) {
                note(result);
                account.record(result);
                // A live rule may have something to deliver now.
                again |= !rule.shadow() && result.status() instanceof Status.Done;
            }
        }
        return again;
    }

    void abandon() {
        if (running != null) {
            running.results().abandon();
            running = null;
        }
    }
}
