package moverwatch.sandbox.db;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import moverwatch.sandbox.db.SqlText.Token;

/** Respells the parts of queries and writes that H2 writes differently, and names those that it lacks. */
final class Dml {
    static final String MANY_ROWS = "For many rows, use INSERT INTO ... SELECT value FROM GENERATE_SERIES(1, 100000).";

    private static final Map<String, String> FUNCTIONS =
            Map.of("IIF", "CASEWHEN", "COUNT_BIG", "COUNT", "SYSDATETIME", "GETDATE");
    private static final Set<String> ROW_SOURCES = Set.of("ALL_OBJECTS", "ALL_COLUMNS", "SPT_VALUES");

    private Dml() {}

    static String forH2(List<Token> statement) throws SQLException {
        List<Token> tokens = new ArrayList<>(statement);
        String first = tokens.getFirst().word();
        if (first.equals("INSERT") && tokens.size() > 1 && !tokens.get(1).word().equals("INTO")) {
            tokens.add(1, new Token("INTO", true));
        }
        int depth = 0;
        for (int i = 1; i < tokens.size(); i++) {
            Token token = tokens.get(i);
            String word = token.word();
            depth += SqlText.nesting(token);
            boolean called = i + 1 < tokens.size() && tokens.get(i + 1).text().equals("(");
            if (called && FUNCTIONS.containsKey(word)) {
                tokens.set(i, new Token(FUNCTIONS.get(word), token.spaced()));
            } else if (called && word.equals("GENERATE_SERIES")) {
                series(tokens, i);
                depth += SqlText.nesting(tokens.get(i));
            } else if (ROW_SOURCES.contains(word) && tokens.get(i - 1).text().equals(".")) {
                throw lacks(token.text(), MANY_ROWS);
            } else if (depth == 0 && !tokens.get(i - 1).word().equals("DISTINCT")) {
                refuseClause(first, word);
            }
        }
        return SqlText.render(tokens);
    }

    static SQLException lacks(String what, String instead) {
        return Sql.error(102, "The sandbox has no " + what + ". " + instead);
    }

    private static void refuseClause(String first, String word) throws SQLException {
        switch (first + " " + word) {
            case "UPDATE FROM" -> throw lacks("UPDATE ... FROM", "Use a subquery or MERGE.");
            case "SELECT INTO" -> throw lacks("SELECT ... INTO", "Use CREATE TABLE, then INSERT INTO ... SELECT.");
            case "WITH INSERT", "WITH UPDATE", "WITH DELETE" ->
                throw lacks("WITH before " + word, "Use a subquery. " + MANY_ROWS);
            default -> {}
        }
    }

    /** H2 calls the column X. */
    private static void series(List<Token> tokens, int at) {
        int depth = 0;
        for (int end = at + 1; end < tokens.size(); end++) {
            depth += SqlText.nesting(tokens.get(end));
            if (depth == 0) {
                tokens.add(end, new Token(")", false));
                tokens.set(at, new Token("SELECT X AS \"value\" FROM SYSTEM_RANGE", false));
                tokens.add(at, new Token("(", true));
                return;
            }
        }
    }
}
