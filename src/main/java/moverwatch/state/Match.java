package moverwatch.state;

import java.time.Instant;
import moverwatch.change.Lsn;
import org.jspecify.annotations.Nullable;

/**
 * A row that a rule returned.
 *
 * @param oldValue with {@code newValue}, what operators see events grouped by
 * @param json the inbox's EventJsonData
 * @param heldFor why an operator must decide on it first, if so
 * @param flaw why it must never reach the inbox, if so
 */
public record Match(
        String subject,
        String changeId,
        Lsn commitLsn,
        Instant commitTime,
        String oldValue,
        String newValue,
        String json,
        @Nullable String heldFor,
        @Nullable String flaw) {
    public static final int MAX_SUBJECT_LENGTH = 100;
    public static final int MAX_VALUE_LENGTH = 200;
    public static final int MAX_JSON_LENGTH = 4_000_000;
}
