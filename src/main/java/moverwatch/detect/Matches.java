package moverwatch.detect;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import moverwatch.base.Text;
import moverwatch.change.Change;
import moverwatch.change.Lsn;
import moverwatch.config.RuleConfig;
import moverwatch.state.Match;
import moverwatch.workspace.Row;
import org.jspecify.annotations.Nullable;

/** Reads the rows of a rule's query as matches. */
final class Matches {
    // NewTitle is a new value, and Newsletter is not.
    private static final Pattern OLD = Pattern.compile("Old(?!\\p{Ll})");
    private static final Pattern NEW = Pattern.compile("New(?!\\p{Ll})");

    /** A NUL or a lone surrogate, which a database may refuse, or ignore when it compares. */
    private static final Pattern UNSTORABLE = Pattern.compile("[\\x00\\p{Cs}]");

    /** Marks a row that was too large to fetch with the rule's own columns. */
    static final String CUT = "_Cut";

    private Matches() {}

    static Match of(RuleConfig rule, Row row) {
        String subject = row.text("Subject").strip();
        String changeId = row.text("ChangeId");
        ObjectNode json = JsonNodeFactory.instance.objectNode();
        List<String> oldValues = new ArrayList<>();
        List<String> newValues = new ArrayList<>();
        for (String column : row.columns()) {
            if (RuleQuery.OWN_COLUMNS.contains(column) || column.equals("Subject")) {
                continue;
            }
            json.set(column, row.json(column));
            if (OLD.matcher(column).lookingAt()) {
                oldValues.add(row.text(column));
            } else if (NEW.matcher(column).lookingAt()) {
                newValues.add(row.text(column));
            }
        }
        // A rule that names no old and new value is grouped by the first column that its change changed.
        if (oldValues.isEmpty() && newValues.isEmpty()) {
            oldValues.add(row.text("_Old"));
            newValues.add(row.text("_New"));
        }
        Instant commitTime = row.time("_CommitTime");
        json.put("Rule", rule.name());
        if (Change.isFromComparison(changeId)) {
            json.put("Recovered", true);
        }
        json.put("CommitTime", commitTime.toString());
        // EmpowerID's own check finds detector rows by this word.
        json.put("TimeGenerated", row.time("_TimeGenerated").toString());
        String text = storable(json.toString());
        boolean tooLarge = text.length() > Match.MAX_JSON_LENGTH;
        return new Match(
                Text.clip(storable(subject), Match.MAX_SUBJECT_LENGTH),
                changeId,
                Lsn.parse(row.text("_CommitLsn")).orElseThrow(),
                commitTime,
                shown(oldValues),
                shown(newValues),
                tooLarge ? "{}" : text,
                heldFor(row),
                flaw(subject, tooLarge || row.columns().contains(CUT)));
    }

    private static @Nullable String heldFor(Row row) {
        if (row.columns().contains(UnknownColumns.COLUMN)) {
            return "The rule could not judge this change, because a column that it reads has no known value.";
        }
        return Change.isUnexplained(row.text("ChangeId"))
                ? "A comparison found this change, and no gap in CDC explains it."
                : null;
    }

    private static @Nullable String flaw(String subject, boolean tooLarge) {
        if (subject.isEmpty()) {
            return "The Subject is empty, and must be the PersonID.";
        }
        if (subject.length() > Match.MAX_SUBJECT_LENGTH) {
            return "The Subject is over " + Match.MAX_SUBJECT_LENGTH + " characters long, and must be the PersonID.";
        }
        if (UNSTORABLE.matcher(subject).find()) {
            return "The Subject holds a NUL or half a character, and must be the PersonID.";
        }
        return tooLarge
                ? "The event is over " + Text.count(Match.MAX_JSON_LENGTH, "character")
                        + " long. Return less in the rule."
                : null;
    }

    /** Inside a JSON string the escape means the same as the character. */
    private static String storable(String text) {
        return UNSTORABLE
                .matcher(text)
                .replaceAll(found -> String.format(
                        Locale.ROOT, "\\\\u%04X", (int) found.group().charAt(0)));
    }

    private static String shown(List<String> values) {
        return Text.clip(storable(String.join(" / ", values)), Match.MAX_VALUE_LENGTH);
    }
}
