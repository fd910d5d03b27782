package moverwatch.detect;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/** A token of KQL. The text of a string, or of one in brackets, is its value. */
record Lexeme(Kind kind, String text, int line) {
    enum Kind {
        /** A name, a keyword or a number. */
        WORD,
        STRING,
        /** {@code ["x"]}, which is a name, a member or a list of one, depending on what stands before it. */
        BRACKETED,
        /** A string with an escape other than those of a quote and a backslash. Its value is not worked out. */
        ESCAPED,
        SYMBOL
    }

    /** What stands before the first token and after the last. */
    static final Lexeme NONE = new Lexeme(Kind.SYMBOL, "", 0);

    // Nothing is matched twice: every repetition is possessive, and a string that is not closed is taken as it is.
    private static final Pattern TOKEN = Pattern.compile(String.join(
            "|",
            "(?<skipped>\\s++|//[^\\n]*+)",
            "[hH]?(?<fence>```|~~~)(?<block>(?s:.*?))(?:\\k<fence>|\\z)",
            "[hH]?@(?<mark>[\"'])(?<verbatim>(?:(?!\\k<mark>)[^\\n]|\\k<mark>{2})*+)\\k<mark>?",
            "[hH]?(?<quote>[\"'])(?<string>(?:(?!\\k<quote>)[^\\\\\\n]|\\\\[^\\n])*+)\\k<quote>?",
            "(?<word>!?in~|(?:project|parse|sample|mv)-[a-z]++|!?[\\p{L}\\p{M}\\p{N}_$]++)",
            "[=!<>]=|[=!]~|<>|=>|\\.\\.|\\S"));
    private static final Pattern ESCAPE = Pattern.compile("\\\\([\"'\\\\])");

    static List<Lexeme> split(String query) {
        List<Lexeme> tokens = new ArrayList<>();
        Map<String, String> shared = new HashMap<>();
        Matcher found = TOKEN.matcher(query);
        for (int line = 1; found.find(); line += StringUtils.countMatches(found.group(), '\n')) {
            if (found.start("skipped") >= 0) {
                continue;
            }
            Lexeme token = read(found, line, shared);
            int last = tokens.size() - 1;
            if (token.is("]")
                    && last > 0
                    && tokens.get(last).kind == Kind.STRING
                    && tokens.get(last - 1).is("[")) {
                Lexeme inner = tokens.remove(last);
                tokens.set(last - 1, new Lexeme(Kind.BRACKETED, inner.text, inner.line));
            } else {
                tokens.add(token);
            }
        }
        return tokens;
    }

    private static Lexeme read(Matcher found, int line, Map<String, String> shared) {
        if (found.start("block") >= 0) {
            return new Lexeme(Kind.STRING, found.group("block"), line);
        }
        if (found.start("verbatim") >= 0) {
            String mark = found.group("mark");
            return new Lexeme(Kind.STRING, found.group("verbatim").replace(mark + mark, mark), line);
        }
        if (found.start("string") >= 0) {
            Matcher escapes = ESCAPE.matcher(found.group("string"));
            Kind kind = escapes.replaceAll("").contains("\\") ? Kind.ESCAPED : Kind.STRING;
            return new Lexeme(kind, escapes.replaceAll("$1"), line);
        }
        Kind kind = found.start("word") >= 0 ? Kind.WORD : Kind.SYMBOL;
        return new Lexeme(kind, shared.computeIfAbsent(found.group(), text -> text), line);
    }

    /** The word or symbol, and nothing for what is in quotes. */
    String code() {
        return kind == Kind.WORD || kind == Kind.SYMBOL ? text : "";
    }

    boolean is(String code) {
        return code().equals(code);
    }

    boolean isName() {
        return kind == Kind.WORD || kind == Kind.BRACKETED;
    }

    boolean isString() {
        return kind == Kind.STRING || kind == Kind.ESCAPED;
    }
}
