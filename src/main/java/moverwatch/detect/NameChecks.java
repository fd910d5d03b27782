package moverwatch.detect;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** Finds the names and values that a rule expects of the record, and holds them to the {@link Vocabulary}. */
final class NameChecks {
    private static final Set<String> CONVERSIONS = Set.of("tostring", "tolower", "toupper");
    private static final Set<String> SYMMETRIC = Set.of("==", "!=", "<>", "=~", "!~");
    private static final Set<String> SET_FUNCTIONS =
            Set.of("set_has_element", "array_index_of", "set_intersect", "set_difference");

    private final RuleText text;
    private final Vocabulary vocabulary;
    private final Constants constants;

    /** The parameters of each function, and where "function/parameter" has a member read. */
    private final Map<String, List<String>> parameters = new HashMap<>();

    private final Map<String, List<Integer>> memberReads = new HashMap<>();

    NameChecks(RuleText text, Vocabulary vocabulary) {
        this.text = text;
        this.vocabulary = vocabulary;
        constants = new Constants(text);
    }

    void let(int name) {
        constants.let(name);
        List<String> declared = new ArrayList<>();
        for (int at = name + 3; text.at(at + 1).is(":") && text.at(at + 2).isName(); at += 4) {
            declared.add(text.at(at).text());
        }
        parameters.put(text.at(name).text(), declared);
    }

    void forget(String name) {
        constants.forget(name);
    }

    /** A parameter may turn out to be {@code Before} or {@code After}. */
    void other(int index, Nesting here) {
        if (!here.let.isEmpty() && member(index) > 0) {
            memberReads
                    .computeIfAbsent(here.let + "/" + text.at(index).text(), key -> new ArrayList<>())
                    .add(index);
        }
    }

    void recordColumn(int index, String column, Nesting here) {
        switch (column) {
            case "Operation" -> tests(index, index, vocabulary.operations(), here);
            case "SourceTable" -> tests(index, index, vocabulary.tables(), here);
            case "Before", "After" -> image(index, column.equals("Before"), here);
            default -> {
                boolean element =
                        text.at(index + 1).is("[") && text.at(index + 3).is("]");
                tests(index, element ? index + 3 : index, vocabulary.columns(), here);
            }
        }
    }

    private void image(int index, boolean before, Nesting here) {
        int member = member(index);
        if (member > 0) {
            Lexeme column = text.at(member);
            vocabulary.complaint(column.text(), before).ifPresent(complaint -> {
                throw text.mistake(column, complaint);
            });
            vocabulary.hashes(column.text()).ifPresent(hashes -> tests(index, member, hashes, here));
        } else if (isArgument(index, index)) {
            String function = text.at(here.openedAt - 1).text();
            List<String> declared = parameters.getOrDefault(function, List.of());
            if (here.commas < declared.size()) {
                Optional.ofNullable(memberReads.remove(function + "/" + declared.get(here.commas)))
                        .ifPresent(reads -> reads.forEach(read -> image(read, false, new Nesting(null, -1))));
            } else if (function.equals("bag_has_key")
                    && !text.at(index + 2).text().startsWith("$")) {
                require(vocabulary.columns(), "==", "", index + 2);
            }
        }
    }

    /** Where the member of the name at {@code index} stands, or 0. */
    private int member(int index) {
        int at = text.at(index + 1).is(".") ? index + 2 : index + 1;
        return text.at(at).isName() && text.isMember(at) ? at : 0;
    }

    /** Checks whatever the tokens from {@code first} to {@code last} are compared with. */
    private void tests(int first, int last, PossibleValues values, Nesting here) {
        int from = first;
        int to = last;
        String conversion = "";
        while (text.at(from - 1).is("(")
                && text.at(to + 1).is(")")
                && CONVERSIONS.contains(text.at(from - 2).code())) {
            conversion = text.at(from - 2).is("tostring")
                    ? conversion
                    : text.at(from - 2).code();
            from -= 2;
            to++;
        }
        Lexeme before = text.at(from - 1);
        Lexeme after = text.at(to + 1);
        require(values, after.code(), conversion, to + 2);
        if (SYMMETRIC.contains(before.code()) && member(to) == 0 && !after.is("[")) {
            requireSingle(values, before.code(), conversion, from - 2);
        } else if (before.is("(") && after.is(")") && text.at(from - 2).code().matches("!?in~?")) {
            requireSingle(values, text.at(from - 2).code(), conversion, from - 3);
        } else if (from == first
                && isArgument(from, to)
                && here.commas < 2
                && SET_FUNCTIONS.contains(text.at(here.openedAt - 1).code())) {
            require(values, "==", conversion, here.commas == 0 ? to + 2 : here.openedAt + 1);
        }
    }

    private boolean isArgument(int from, int to) {
        return (text.at(from - 1).is("(") || text.at(from - 1).is(","))
                && (text.at(to + 1).is(")") || text.at(to + 1).is(","));
    }

    private void requireSingle(PossibleValues values, String operator, String conversion, int at) {
        if ((text.at(at).isString() || text.at(at).kind() == Lexeme.Kind.WORD) && !text.isMember(at)) {
            require(values, operator, conversion, at);
        }
    }

    private void require(PossibleValues values, String operator, String conversion, int at) {
        StringOperator.of(operator, conversion).ifPresent(test -> {
            List<Lexeme> literals = constants.strings(at, List.of(values, test));
            // A list may spell a value in several ways, to be safe.
            Set<String> met = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
            literals.stream()
                    .map(Lexeme::text)
                    .filter(literal -> values.admits(test, literal))
                    .forEach(met::add);
            for (Lexeme literal : literals) {
                if (!met.contains(literal.text())) {
                    throw text.mistake(literal, values.complaint(literal.text()));
                }
            }
        });
    }
}
