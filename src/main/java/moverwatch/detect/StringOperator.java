package moverwatch.detect;

import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.CharUtils;

/**
 * One of Kusto's string operators. Its negation counts as the same: with a value that never occurs, it is always true,
 * which is the same mistake.
 *
 * @param conversion "tolower" or "toupper" if the value goes through that first
 */
record StringOperator(String name, boolean caseCounts, String conversion) {
    private static final Pattern PARTIAL =
            Pattern.compile("!?(has|contains|startswith|endswith|hasprefix|hassuffix)(_cs|_any|_all)?");

    static Optional<StringOperator> of(String operator, String conversion) {
        return switch (operator) {
            case "==", "!=", "<>", "in", "!in" -> Optional.of(new StringOperator("==", true, conversion));
            case "=~", "!~", "in~", "!in~" -> Optional.of(new StringOperator("==", false, conversion));
            default ->
                Optional.of(PARTIAL.matcher(operator))
                        .filter(Matcher::matches)
                        .map(parts -> new StringOperator(parts.group(1), "_cs".equals(parts.group(2)), conversion));
        };
    }

    boolean isEquality() {
        return name.equals("==");
    }

    boolean holds(String value, String literal) {
        String left = value;
        String right = literal;
        if (!caseCounts || conversion.equals("tolower")) {
            left = value.toLowerCase(Locale.ROOT);
            right = caseCounts ? literal : literal.toLowerCase(Locale.ROOT);
        } else if (conversion.equals("toupper")) {
            left = value.toUpperCase(Locale.ROOT);
        }
        for (int from = left.indexOf(right); from >= 0; from = left.indexOf(right, from + 1)) {
            int to = from + right.length();
            boolean fits = switch (name) {
                case "==" -> from == 0 && to == left.length();
                case "startswith" -> from == 0;
                case "endswith" -> to == left.length();
                case "has" -> isEdge(left, from) && isEdge(left, to);
                case "hasprefix" -> isEdge(left, from);
                case "hassuffix" -> isEdge(left, to);
                default -> true;
            };
            if (fits || right.isEmpty()) {
                return true;
            }
        }
        return false;
    }

    /** A term is a run of ASCII letters and digits. */
    private static boolean isEdge(String text, int at) {
        return at == 0
                || at == text.length()
                || !CharUtils.isAsciiAlphanumeric(text.charAt(at - 1))
                || !CharUtils.isAsciiAlphanumeric(text.charAt(at));
    }
}
