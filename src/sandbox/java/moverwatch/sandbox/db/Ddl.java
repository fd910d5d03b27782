package moverwatch.sandbox.db;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import moverwatch.sandbox.db.SqlText.Token;

/** Respells the parts of CREATE and ALTER that H2 writes differently. */
final class Ddl {
    private static final Set<String> STORAGE_WORDS = Set.of("CLUSTERED", "NONCLUSTERED", "PERSISTED", "SPARSE");
    private static final Set<String> BEFORE_A_COLUMN = Set.of("(", ",", "ADD");

    private Ddl() {}

    static String forH2(List<Token> statement) {
        List<Token> tokens = new ArrayList<>(statement);
        tokens.removeIf(token -> STORAGE_WORDS.contains(token.word()));
        if (tokens.size() < 2 || !tokens.get(1).word().equals("TABLE")) {
            return SqlText.render(tokens);
        }
        int depth = 0;
        for (int i = 2; i < tokens.size(); i++) {
            depth += SqlText.nesting(tokens.get(i));
            String twoBefore = tokens.get(i - 2).word();
            if (tokens.get(i).word().equals("AS")
                    && BEFORE_A_COLUMN.contains(twoBefore)
                    && depth == (tokens.getFirst().word().equals("CREATE") ? 1 : 0)) {
                // H2 wants a type for a computed column.
                tokens.add(i, new Token("nvarchar(4000)", true));
            } else if (i > 2
                    && twoBefore.equals("COLUMN")
                    && tokens.get(i - 3).word().equals("ALTER")) {
                return alterColumn(tokens.subList(0, i), tokens.subList(i, tokens.size()));
            }
        }
        return SqlText.render(tokens);
    }

    /** Only in this form does the column keep its comment, which holds its id. */
    private static String alterColumn(List<Token> column, List<Token> change) {
        List<Token> type = change.stream()
                .takeWhile(
                        token -> !Set.of("NOT", "NULL", "SET", "DROP", "RENAME").contains(token.word()))
                .toList();
        String alter = SqlText.render(column);
        if (type.isEmpty()) {
            return alter + " " + SqlText.render(change);
        }
        boolean required = change.stream().anyMatch(token -> token.word().equals("NOT"));
        return alter + " SET DATA TYPE " + SqlText.render(type) + "; " + alter + (required ? " SET" : " DROP")
                + " NOT NULL";
    }
}
