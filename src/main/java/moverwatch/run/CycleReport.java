package moverwatch.run;

import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import moverwatch.base.Code;
import moverwatch.base.Problem;
import moverwatch.state.StageResult;
import moverwatch.state.Status;
import org.jspecify.annotations.Nullable;

/**
 * How a cycle ended.
 *
 * @param measurements null when the cycle did not get that far
 */
public record CycleReport(
        List<StageResult> results, @Nullable Measurements measurements) {
    /** What needs someone, or did not succeed in time. */
    public List<Problem> errors() {
        return results.stream()
                .flatMap(result -> result.status().blockedBy().stream())
                .toList();
    }

    /** In words, what is still on its way to the inbox. */
    public List<String> remaining() {
        List<String> remaining = new ArrayList<>();
        for (StageResult result : results) {
            if (result.status() instanceof Status.Waiting waiting
                    && !waiting.reason().isAtRest()) {
                remaining.add(waiting.detail().replaceAll("\\.$", "") + " (" + result.task() + ")");
            }
            result.status()
                    .blockedBy()
                    .ifPresent(problem -> remaining.add(result.task() + " (" + problem.code() + ")"));
        }
        return remaining;
    }

    /** Of all errors and warnings. */
    public Set<Code> codes() {
        Set<Code> codes = EnumSet.noneOf(Code.class);
        errors().forEach(problem -> codes.add(problem.code()));
        results.forEach(result -> result.warnings().forEach(warning -> codes.add(warning.code())));
        return codes;
    }

    /** Whether all is confirmed, judged, and delivered, held or paused. */
    public boolean isComplete() {
        return remaining().isEmpty();
    }
}
