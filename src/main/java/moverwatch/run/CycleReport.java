package moverwatch.run;

import java.time.Instant;
import java.util.List;
import java.util.Set;
import moverwatch.base.Code;
import moverwatch.base.Problem;
import org.jspecify.annotations.Nullable;

/**
 * How a cycle ended.
 *
 * @param errors what needs someone, or did not succeed in time
 * @param remaining in words, what is still on its way to the inbox
 * @param standing null when the cycle did not get that far
 */
public record CycleReport(
        Instant finished,
        List<Problem> errors,
        List<String> remaining,
        Set<Code> codes,
        @Nullable Standing standing) {
    /** Whether all is confirmed, judged, and delivered or held. */
    public boolean isComplete() {
        return errors.isEmpty() && remaining.isEmpty();
    }
}
