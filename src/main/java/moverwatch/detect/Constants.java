package moverwatch.detect;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Reads strings and lists of strings, written out or named by a let. */
final class Constants {
    /** {@code askedBy} keeps a long list that is used many times from being checked as often. */
    private record Named(List<Lexeme> strings, Set<Object> askedBy) {}

    private static final Set<String> BETWEEN_STRINGS = Set.of("dynamic", "pack_array", ",");

    private final RuleText text;
    private final Map<String, Named> lets = new HashMap<>();

    Constants(RuleText text) {
        this.text = text;
    }

    void let(int name) {
        List<Lexeme> parts = new ArrayList<>();
        int end = read(name + 2, parts);
        forget(text.at(name).text());
        if (text.at(end).is(";") && parts.stream().noneMatch(part -> part.kind() == Lexeme.Kind.WORD)) {
            lets.put(text.at(name).text(), new Named(parts, new HashSet<>()));
        }
    }

    /** The name may be a column or a parameter from here on. */
    void forget(String name) {
        lets.remove(name);
    }

    /** The strings of the operand that begins at a token, but for those of a let that this asker has had before. */
    List<Lexeme> strings(int at, Object asker) {
        List<Lexeme> parts = new ArrayList<>();
        int end = read(at, parts);
        if (end < 0 || text.at(end).is("[") || text.at(end).is(".") || text.isMember(end)) {
            return List.of();
        }
        List<Lexeme> strings = new ArrayList<>();
        for (Lexeme part : parts) {
            Named named = part.kind() == Lexeme.Kind.WORD ? lets.get(part.text()) : null;
            if (named == null) {
                strings.add(part);
            } else if (named.askedBy().add(asker)) {
                strings.addAll(named.strings());
            }
        }
        return List.copyOf(strings);
    }

    /** Returns where the operand ends, or -1 if it holds more than constants. */
    private int read(int start, List<Lexeme> parts) {
        int depth = 0;
        for (int at = start; ; at++) {
            Lexeme token = text.at(at);
            boolean constant = switch (token.kind()) {
                // Strings side by side are one string.
                case STRING -> !text.at(at - 1).isString() && !text.at(at + 1).isString();
                case BRACKETED -> text.at(at - 2).is("dynamic");
                case WORD -> lets.containsKey(token.text());
                case ESCAPED, SYMBOL -> false;
            };
            if (constant) {
                parts.add(token);
            } else if (token.is("(") || (token.is("[") && text.at(at - 2).is("dynamic"))) {
                depth++;
            } else if (token.is(")") || token.is("]")) {
                depth--;
            } else if (BETWEEN_STRINGS.contains(token.code())) {
                continue;
            } else {
                return -1;
            }
            if (depth <= 0) {
                return at + 1;
            }
        }
    }
}
