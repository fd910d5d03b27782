package moverwatch.state;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import moverwatch.base.Text;
import moverwatch.config.TableName;
import org.jspecify.annotations.Nullable;

/**
 * One comparison of a table with its baseline.
 *
 * @param fromTime with {@code toTime}, the period that it vouches for
 * @param tableRows how many the table had at {@code toTime}
 */
public record Reconciliation(
        int tableId,
        Cause cause,
        @Nullable Instant fromTime,
        Instant toTime,
        Instant finishedAt,
        long tableRows,
        long inserted,
        long updated,
        long deleted) {

    /** Why it was made. */
    public enum Cause {
        /** There was no baseline to compare with. */
        FIRST,
        /** It was due, or an operator asked. No gap was known, so what differs is held. */
        ROUTINE,
        GAP,
        RESTORE,
        /** A column was dropped and added again, and for a while CDC did not capture it. */
        COLUMN;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    public long differed() {
        return inserted + updated + deleted;
    }

    /** For the log and the terminal. */
    public String describe(TableName table) {
        String differences = differed() == 0
                ? "none of its " + Text.count(tableRows, "row") + " differed"
                : Text.count(differed(), "row") + " differed (" + updated + " updated, " + inserted + " inserted, "
                        + deleted + " deleted)";
        String period = (fromTime == null ? "" : " from " + fromTime.truncatedTo(ChronoUnit.SECONDS)) + " to "
                + toTime.truncatedTo(ChronoUnit.SECONDS);
        return switch (cause) {
            case FIRST -> "Took the first baseline of " + table + ": " + Text.count(tableRows, "row") + ".";
            case ROUTINE -> "Compared " + table + " with its baseline for the time" + period + ": " + differences + ".";
            case GAP -> "Bridged the gap in " + table + period + ": " + differences + ".";
            case COLUMN ->
                "Compared " + table + " with its baseline, as a column was dropped and added again: " + differences
                        + ".";
            case RESTORE -> "Compared the restored " + table + " with its baseline: " + differences + ".";
        };
    }
}
