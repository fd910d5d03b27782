package moverwatch.sandbox.db;

import static java.util.stream.Collectors.joining;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import moverwatch.config.TableName;
import moverwatch.sandbox.db.SqlText.Token;

/**
 * An EXEC statement as a CALL by position. H2's own EXEC passes NULL for every named argument.
 *
 * @param returnsRows false for a procedure without a result, where H2 would show one NULL
 */
record Exec(String call, boolean returnsRows) {
    private static final Pattern BARE_WORD = Pattern.compile("\\[.*\\]|(?!(?i:NULL|DEFAULT)$)[\\p{L}_][\\w]*");

    /** Takes the tokens after EXEC. */
    static Exec of(List<Token> tokens) throws SQLException {
        int end = Math.min(
                tokens.size(), tokens.size() > 2 && tokens.get(1).text().equals(".") ? 3 : 1);
        String name = tokens.subList(0, end).stream().map(Token::text).collect(joining());
        Routines.Entry routine = TableName.parse(name)
                .flatMap(Routines::find)
                .orElseThrow(() -> Sql.error(2812, "The sandbox has no procedure '" + name + "'."));

        List<String> names = new ArrayList<>();
        List<String> values = new ArrayList<>();
        for (String parameter : routine.parameters()) {
            String[] parts = parameter.split("=", 2);
            names.add("@" + parts[0]);
            values.add(parts.length > 1 ? parts[1] : "NULL");
        }
        int next = 0;
        for (List<Token> argument : arguments(tokens.subList(end, tokens.size()))) {
            boolean named = argument.size() > 2 && argument.get(1).text().equals("=");
            int place = named ? names.indexOf(argument.getFirst().text().toLowerCase(Locale.ROOT)) : next++;
            if (place < 0 || place >= names.size()) {
                throw Sql.error(
                        8145,
                        routine.name() + " takes " + (names.isEmpty() ? "no arguments" : String.join(", ", names))
                                + ".");
            }
            String value = value(argument.subList(named ? 2 : 0, argument.size()));
            if (!value.equalsIgnoreCase("DEFAULT")) {
                values.set(place, value);
            }
        }
        return new Exec(
                "CALL " + routine.name().quoted() + "(" + String.join(", ", values) + ")",
                routine.method().getReturnType() != void.class);
    }

    private static List<List<Token>> arguments(List<Token> tokens) {
        List<List<Token>> arguments = new ArrayList<>();
        int depth = 0;
        int start = 0;
        for (int i = 0; i < tokens.size(); i++) {
            depth += SqlText.nesting(tokens.get(i));
            if (depth == 0 && tokens.get(i).text().equals(",")) {
                arguments.add(tokens.subList(start, i));
                start = i + 1;
            }
        }
        if (start < tokens.size()) {
            arguments.add(tokens.subList(start, tokens.size()));
        }
        return arguments;
    }

    /** T-SQL takes a bare word as text. */
    private static String value(List<Token> tokens) {
        return tokens.size() == 1 && BARE_WORD.matcher(tokens.getFirst().text()).matches()
                ? "'" + SqlText.unquote(tokens.getFirst().text()).replace("'", "''") + "'"
                : SqlText.render(tokens);
    }
}
