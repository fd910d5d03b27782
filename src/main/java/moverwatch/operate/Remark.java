package moverwatch.operate;

import java.time.Instant;
import java.util.Locale;
import moverwatch.state.Chronicle;
import org.jspecify.annotations.Nullable;

/**
 * Something that a reader of changes must know beside them.
 *
 * @param from null if it is not known when it began
 * @param until null if it lasts
 * @param table null if it concerns all of them
 * @param text in whole sentences, which name the times too
 */
public record Remark(
        Kind kind,
        @Nullable Instant from,
        @Nullable Instant until,
        @Nullable String table,
        String text,
        Chronicle.@Nullable Decided decided,
        Chronicle.@Nullable RuleEdit edit) {

    /** What it is about. */
    public enum Kind {
        /** A problem that keeps changes from the workspace for now. */
        BLOCKED,
        /** Changes that the workspace does not hold. */
        MISSING,
        /** Events that are no longer kept. */
        PURGED,
        GAP,
        RESTORE,
        /** The first or the last change that is known. */
        COVERAGE,
        RECONCILIATION,
        PAUSE,
        MAINTENANCE,
        /** Which columns were tracked. */
        TRACKING,
        RULE,

        DECISION;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    Remark(Kind kind, @Nullable Instant from, @Nullable Instant until, @Nullable String table, String text) {
        this(kind, from, until, table, text, null, null);
    }
}
