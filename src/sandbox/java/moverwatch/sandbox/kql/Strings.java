package moverwatch.sandbox.kql;

import java.util.function.BiPredicate;

/** Kusto's ways of comparing strings. */
final class Strings {
    private Strings() {}

    /** Orders by code point, which is the order of Kusto's UTF-8 bytes. */
    static int compare(String left, String right) {
        int shared = Math.min(left.length(), right.length());
        for (int i = 0; i < shared; i++) {
            if (left.charAt(i) != right.charAt(i)) {
                return left.codePointAt(i) - right.codePointAt(i);
            }
        }
        return left.length() - right.length();
    }

    /** The operators that ignore case do so for ASCII letters only. */
    static String fold(String text) {
        char[] chars = text.toCharArray();
        for (int i = 0; i < chars.length; i++) {
            if (chars[i] >= 'A' && chars[i] <= 'Z') {
                chars[i] = Character.toLowerCase(chars[i]);
            }
        }
        return new String(chars);
    }

    /** The test that a string operator makes, before any negation. */
    static BiPredicate<String, String> operator(String name) {
        BiPredicate<String, String> test = switch (name.replace("!", "").replace("_cs", "")) {
            case "has" -> Strings::hasTerm;
            case "contains" -> String::contains;
            case "startswith" -> String::startsWith;
            case "endswith" -> String::endsWith;
            default -> String::equals;
        };
        return name.endsWith("_cs") ? test : (text, sought) -> test.test(fold(text), fold(sought));
    }

    /** Whether the term occurs without cutting through a run of letters and digits. */
    static boolean hasTerm(String text, String term) {
        for (int at = text.indexOf(term); at >= 0; at = text.indexOf(term, at + 1)) {
            if (isBoundary(text, at) && isBoundary(text, at + term.length())) {
                return true;
            }
        }
        return false;
    }

    private static boolean isBoundary(String text, int at) {
        return at == 0
                || at == text.length()
                || !Character.isLetterOrDigit(text.codePointBefore(at))
                || !Character.isLetterOrDigit(text.codePointAt(at));
    }

    static long length(String text) {
        return text.codePointCount(0, text.length());
    }
}
