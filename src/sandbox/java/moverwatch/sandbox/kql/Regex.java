package moverwatch.sandbox.kql;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import org.antlr.v4.runtime.ParserRuleContext;
import org.jspecify.annotations.Nullable;

/** A regular expression in Kusto's dialect, compiled once for Java's engine. */
final class Regex {
    /** The pieces of a pattern that need a look: an escape, a POSIX class, a group's start, and so on. */
    private static final Pattern PIECE = Pattern.compile(
            "\\\\[pPx]\\{[^}]*}|\\\\.|\\[:[a-z]+:]|\\[\\^?]?|]|\\(\\?(?:<?[=!]|>|P?<\\w+>)|[*+?}]\\+|\\$",
            Pattern.DOTALL);

    private static final Pattern BACKTRACKING = Pattern.compile("\\\\[1-9kGZ]|\\(\\?(<?[=!]|>)");
    private static final Pattern MULTILINE = Pattern.compile("\\(\\?[a-zA-Z]*m");

    private final Pattern pattern;
    private final ParserRuleContext at;

    private Regex(String source, ParserRuleContext at) {
        this.at = at;
        try {
            pattern = Pattern.compile(source, Pattern.UNICODE_CHARACTER_CLASS | Pattern.UNIX_LINES);
        } catch (PatternSyntaxException e) {
            throw Refuse.semantic(at, "The regular expression is malformed: " + e.getDescription());
        }
    }

    static Regex of(Scalar source, ParserRuleContext at) {
        String text = Conversions.text(
                Parameter.TEXT.fit(source, at).requireConstant(at).value());
        return new Regex(translate(text, at), at);
    }

    private static String translate(String source, ParserRuleContext at) {
        boolean multiline = MULTILINE.matcher(source).find();
        var result = new StringBuilder();
        int classes = 0;
        Matcher pieces = PIECE.matcher(source);
        while (pieces.find()) {
            String piece = pieces.group();
            if (piece.endsWith(":]")) {
                String name = piece.equals("[:word:]") ? "w" : "p{Is" + piece.substring(2, piece.length() - 2) + "}";
                piece = "[\\" + name + "&&\\p{ASCII}]";
            } else if (piece.startsWith("[")) {
                classes++;
            } else if (piece.equals("]")) {
                classes = Math.max(0, classes - 1);
            } else if (classes == 0) {
                piece = outsideClass(piece, multiline, at);
            }
            pieces.appendReplacement(result, Matcher.quoteReplacement(piece));
        }
        return pieces.appendTail(result).toString();
    }

    private static String outsideClass(String piece, boolean multiline, ParserRuleContext at) {
        if (BACKTRACKING.matcher(piece).matches() || piece.matches("[^\\\\]\\+")) {
            throw Refuse.semantic(
                    at,
                    "Kusto's regular expressions have no look-around, back-references or possessive forms: " + piece);
        }
        // Java's $ also matches before a last line break, and its group names allow no underscore.
        return piece.equals("$") && !multiline ? "\\z" : piece.startsWith("(?") ? "(" : piece;
    }

    Regex atStart() {
        return new Regex("\\A(?:" + pattern.pattern() + ")", at);
    }

    Regex atEnd() {
        return new Regex("(?:" + pattern.pattern() + ")\\z", at);
    }

    @Nullable
    Matcher find(String text) {
        Matcher matcher = pattern.matcher(new Metered(text));
        try {
            return matcher.find() ? matcher : null;
        } catch (StackOverflowError e) {
            // Java's engine recurses for each repetition of a group, and has no limit to set.
            throw tooCostly();
        }
    }

    private KqlException tooCostly() {
        return Refuse.tooComplex(at.getStart(), "this regular expression backtracks too much");
    }

    /** Ends a search that takes more than quadratic time. */
    private final class Metered implements CharSequence {
        private final String text;
        private long reads;

        Metered(String text) {
            this.text = text;
            reads = 1_000_000 + 4L * text.length() * text.length();
        }

        @Override
        public char charAt(int index) {
            if (--reads < 0) {
                throw tooCostly();
            }
            return text.charAt(index);
        }

        @Override
        public int length() {
            return text.length();
        }

        @Override
        public CharSequence subSequence(int start, int end) {
            return text.substring(start, end);
        }

        @Override
        public String toString() {
            return text;
        }
    }
}
