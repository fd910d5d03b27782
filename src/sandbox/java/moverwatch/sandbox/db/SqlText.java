package moverwatch.sandbox.db;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Splits T-SQL text into statements: at semicolons, at GO, and where a keyword can only start a new one. */
final class SqlText {
    private static final Pattern TOKEN = Pattern.compile(
            "(?<gap>\\s++|--[^\\n]*+|/\\*.*?\\*/)|N?'(?:[^']++|'')*+'|\\[(?:[^\\]]++|\\]\\])*+\\]|\"(?:[^\"]++|\"\")*+\""
                    + "|[\\p{L}\\p{N}_@#$]++|.",
            Pattern.DOTALL);

    private static final Set<String> ALWAYS_FIRST =
            Set.of("EXEC", "EXECUTE", "BEGIN", "COMMIT", "ROLLBACK", "RECONFIGURE", "USE", "CREATE", "DECLARE");
    private static final Set<String> CONTINUED_AFTER =
            Set.of("ON", "THEN", "FOR", "AS", "UNION", "ALL", "EXCEPT", "INTERSECT", "GRANT", "REVOKE", "EXPLAIN", ",");

    /** A word, a literal or a sign, with the space before it. */
    record Token(String text, boolean spaced) {
        String word() {
            return text.toUpperCase(Locale.ROOT);
        }
    }

    private SqlText() {}

    static List<List<Token>> statements(String text) {
        List<List<Token>> statements = new ArrayList<>();
        List<Token> current = new ArrayList<>();
        Matcher found = TOKEN.matcher(text);
        boolean spaced = false;
        int depth = 0;
        while (found.find()) {
            if (found.group("gap") != null) {
                spaced = true;
                continue;
            }
            Token token = new Token(found.group(), spaced);
            spaced = false;
            boolean separator =
                    token.text().equals(";") || (token.word().equals("GO") && isAlone(text, found, current));
            if (!current.isEmpty() && (separator || (depth == 0 && startsAnother(token.word(), current)))) {
                statements.add(current);
                current = new ArrayList<>();
            }
            if (!separator) {
                current.add(token);
                depth += nesting(token);
            }
        }
        if (!current.isEmpty()) {
            statements.add(current);
        }
        return statements;
    }

    static int nesting(Token token) {
        return switch (token.text()) {
            case "(" -> 1;
            case ")" -> -1;
            default -> 0;
        };
    }

    /** The tokens as H2 takes them. */
    static String render(List<Token> tokens) {
        return tokens.stream()
                .map(token -> (token.spaced() ? " " : "")
                        + (token.text().startsWith("[") && token.text().length() > 1
                                ? Sql.quote(unquote(token.text()))
                                : token.text()))
                .collect(joining())
                .strip();
    }

    static String unquote(String name) {
        return name.startsWith("[") && name.endsWith("]")
                ? name.substring(1, name.length() - 1).replace("]]", "]")
                : name;
    }

    private static boolean isAlone(String text, Matcher go, List<Token> current) {
        String before = text.substring(text.lastIndexOf('\n', go.start()) + 1, go.start());
        int lineEnd = text.indexOf('\n', go.end());
        return current.isEmpty()
                || (before.isBlank()
                        && text.substring(go.end(), lineEnd < 0 ? text.length() : lineEnd)
                                .isBlank());
    }

    private static boolean startsAnother(String word, List<Token> current) {
        String first = current.getFirst().word();
        if (first.equals("WITH") || CONTINUED_AFTER.contains(current.getLast().word())) {
            return false;
        }
        return switch (word) {
            case "INSERT", "UPDATE", "DELETE" -> true;
            case "ALTER", "DROP" ->
                !first.equals("ALTER")
                        || current.stream()
                                .skip(1)
                                .anyMatch(
                                        token -> Set.of("ADD", "ALTER", "DROP").contains(token.word()));
            case "SELECT" ->
                !first.equals("INSERT")
                        || current.stream()
                                .anyMatch(token -> Set.of("VALUES", "SELECT").contains(token.word()));
            default -> ALWAYS_FIRST.contains(word);
        };
    }
}
