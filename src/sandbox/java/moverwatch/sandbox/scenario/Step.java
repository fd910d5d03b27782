package moverwatch.sandbox.scenario;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import moverwatch.config.TableName;
import org.jspecify.annotations.Nullable;

/** One line of a scenario, or one run of expected events. Values are text, whole numbers, booleans or null. */
sealed interface Step {
    /** What happens to a row. */
    enum Verb {
        /** It is there before the scenario starts, and the rule sees no change for it. */
        EXISTS,
        ADDED,
        CHANGED,
        DELETED
    }

    /** One transaction. */
    record Write(int line, Verb verb, TableName table, Map<String, Object> key, Map<String, @Nullable Object> values)
            implements Step {}

    /** Time passes, or with a negative span the clock goes back. Null stands for the rule's lookback. */
    record Wait(@Nullable Duration span) implements Step {}

    /** Exactly these events were raised since the last such step, and at least these subjects were skipped. */
    record Expect(int line, List<Event> events, List<String> skipped) implements Step {}
}
