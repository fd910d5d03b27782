package moverwatch.sandbox.db;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import moverwatch.sandbox.db.SqlText.Token;
import org.h2.mvstore.MVStore;

/**
 * Changes the dbo.ChangeStreaming tables wholly or not at all, as SQL Server does in a transaction. H2 commits DDL at
 * once, so a batch that defines tables commits when it ends, and puts them back when it fails.
 */
record AtomicBatch(Sql sql) {
    private static final Pattern PROCEDURE = Pattern.compile("(?m)^(CREATE|ALTER|DROP) PROCEDURE\\b");

    void run(String text) throws SQLException {
        List<String> statements = translate(text);
        if (statements.isEmpty()) {
            return;
        }
        List<String> backup = backup();
        // Nothing reaches the file meanwhile, in case the sandbox itself is killed.
        MVStore file = Sql.session(sql.connection()).getDatabase().getStore().getMvStore();
        int delay = file.getAutoCommitDelay();
        file.setAutoCommitDelay(Integer.MAX_VALUE);
        try {
            runAll(statements);
        } catch (SQLException e) {
            for (String table : tables()) {
                sql.run("DROP TABLE " + table);
            }
            runAll(backup);
            throw e;
        } finally {
            file.setAutoCommitDelay(delay);
        }
    }

    private void runAll(List<String> statements) throws SQLException {
        for (String statement : statements) {
            sql.run(statement);
        }
        sql.run("COMMIT");
    }

    /** Our procedures are Java twins, which are always there and always current, so their T-SQL is passed over. */
    private static List<String> translate(String text) throws SQLException {
        List<String> statements = new ArrayList<>();
        for (List<Token> tokens : SqlText.statements(text)) {
            if (tokens.size() == 3 && tokens.get(1).word().equals("SP_EXECUTESQL")) {
                String literal = tokens.get(2).text();
                String inner = literal.substring(literal.indexOf('\'') + 1, literal.length() - 1)
                        .replace("''", "'");
                if (!PROCEDURE.matcher(inner).find()) {
                    statements.addAll(translate(inner));
                }
            } else {
                boolean defines =
                        Set.of("CREATE", "ALTER").contains(tokens.getFirst().word());
                statements.add(defines ? Ddl.forH2(tokens) : Dml.forH2(tokens));
            }
        }
        return statements;
    }

    private List<String> backup() throws SQLException {
        List<String> tables = tables();
        return tables.isEmpty()
                ? List.of()
                : sql
                        .list(
                                "SCRIPT NOPASSWORDS NOSETTINGS TABLE " + String.join(", ", tables),
                                row -> row.getString(1))
                        .stream()
                        .filter(line ->
                                line.matches("(?s)(CREATE \\w+ TABLE|CREATE (UNIQUE )?INDEX|ALTER TABLE|INSERT) .*"))
                        .toList();
    }

    private List<String> tables() throws SQLException {
        return sql.list(
                "SELECT TABLE_NAME FROM INFORMATION_SCHEMA.TABLES WHERE TABLE_SCHEMA = 'dbo' AND TABLE_NAME LIKE 'ChangeStreaming%'",
                row -> "dbo." + Sql.quote(row.getString(1)));
    }
}
