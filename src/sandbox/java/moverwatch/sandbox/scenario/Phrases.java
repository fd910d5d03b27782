package moverwatch.sandbox.scenario;

import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import moverwatch.base.Text;
import moverwatch.config.Times;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Reads the parts of a scenario's line: values and spans of time. */
final class Phrases {
    private static final String QUOTED = "[\"“]((?:[^\"”]++|\"\"|”(?!\\h*+(?:,|$)))*+)[\"”]";
    private static final Pattern ASSIGNMENT =
            Pattern.compile("\\G\\h*+([^=,\"]++)=\\h*+(?:" + QUOTED + "\\h*+|([^,=\"“'‘#][^,=\"#]*+))(?:,|$)");
    private static final Pattern UNIT = Pattern.compile("\\h*+(d|h|m|s)(?:ay|our|inute|econd)s?\\b");
    private static final Duration LONGEST_SPAN = Duration.ofDays(730);

    private Phrases() {}

    /** A line that cannot be understood. The message names the cause and the fix. */
    static final class Unclear extends Exception {
        private static final long serialVersionUID = 1;

        Unclear(String message) {
            super(message);
        }
    }

    /** {@code Department = Sales, Title = "Lead, East"}. Null is no values. */
    static Map<String, @Nullable Object> values(@Nullable String text) throws Unclear {
        Map<String, @Nullable Object> values = new LinkedHashMap<>();
        Set<String> seen = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        Matcher next = ASSIGNMENT.matcher(text == null ? "" : text);
        for (int read = 0; text != null && read < text.length(); read = next.end()) {
            if (!next.find()) {
                throw new Unclear(
                        "cannot read '" + Text.clip(text.substring(read).strip(), 60)
                                + "'. Write Column = value, with commas between columns, and put double quotes around a value"
                                + " that is empty or holds a comma, =, # or a quote.");
            }
            String column = trimmed(next.group(1));
            if (column.isEmpty() || column.length() > 128 || !seen.add(column)) {
                throw new Unclear("name each column once, in 1 to 128 characters.");
            }
            values.put(
                    column,
                    next.group(2) != null ? next.group(2).replace("\"\"", "\"") : value(trimmed(next.group(3))));
        }
        return values;
    }

    static @Nullable Object value(String word) {
        if (word.equalsIgnoreCase("null")) {
            return null;
        }
        if (word.equalsIgnoreCase("true") || word.equalsIgnoreCase("false")) {
            return Boolean.valueOf(word);
        }
        return word.matches("0|-?[1-9]\\d{0,17}") ? Long.valueOf(word) : word;
    }

    /** {@code 3 hours}, or as in the config. */
    static Duration span(String text) throws Unclear {
        return Times.parseDuration(UNIT.matcher(text.toLowerCase(Locale.ROOT)).replaceAll("$1"))
                .filter(span -> span.compareTo(LONGEST_SPAN) <= 0)
                .orElseThrow(() -> new Unclear("cannot read the time '" + Text.clip(text, 60)
                        + "'. Write whole seconds, minutes, hours or days, such as 3 hours, up to 730 days."));
    }

    /** Text that was pasted from a page or a mail often has no-break spaces. */
    static String trimmed(String text) {
        return StringUtils.strip(text, " \t\u00A0");
    }
}
