package moverwatch.state;

import java.time.Instant;
import java.util.Locale;
import java.util.regex.Pattern;
import moverwatch.change.Lsn;
import moverwatch.config.RuleConfig;
import org.jspecify.annotations.Nullable;

/**
 * A row that a rule returned.
 *
 * @param oldValue with {@code newValue}, what operators see events grouped by
 * @param json the inbox's EventJsonData
 * @param heldFor why an operator must decide on it first, if so
 * @param flaw why it must never reach the inbox, if so
 * @param row null if its event is not to follow it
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
        @Nullable String flaw,
        @Nullable Instant notBefore,
        @Nullable ChangedRow row) {
    public static final int MAX_SUBJECT_LENGTH = 100;
    public static final int MAX_VALUE_LENGTH = 200;
    public static final int MAX_JSON_LENGTH = 4_000_000;

    /** A NUL or a lone surrogate, which a database may refuse, or ignore when it compares. */
    public static final Pattern UNSTORABLE = Pattern.compile("[\\x00\\p{Cs}]");

    /** The row of its change. {@code origin} is null if that is too large to keep. */
    public record ChangedRow(
            int tableId,
            String digest,
            long ordinal,
            @Nullable Origin origin) {}

    /** One that is due at once, and follows nothing. */
    public Match(
            String subject,
            String changeId,
            Lsn commitLsn,
            Instant commitTime,
            String oldValue,
            String newValue,
            String json) {
        this(subject, changeId, commitLsn, commitTime, oldValue, newValue, json, null, null, null, null);
    }

    /** Inside a JSON string the escape means the same as the character. */
    public static String storable(String text) {
        // The pattern is slow, and hardly any text needs it.
        if (text.chars().noneMatch(c -> c == 0 || Character.isSurrogate((char) c))) {
            return text;
        }
        return UNSTORABLE
                .matcher(text)
                .replaceAll(found -> String.format(
                        Locale.ROOT, "\\\\u%04X", (int) found.group().charAt(0)));
    }

    public Match heldFor(String why) {
        return new Match(subject, changeId, commitLsn, commitTime, oldValue, newValue, json, why, flaw, notBefore, row);
    }

    /** When its event falls due, if it has settled since {@code changed}. */
    public Instant dueAt(RuleConfig rule, Instant changed) {
        Instant settled = changed.plus(rule.settle());
        return notBefore != null && notBefore.isAfter(settled) ? notBefore : settled;
    }
}
