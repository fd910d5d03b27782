package moverwatch.sandbox.db;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import moverwatch.config.TableName;
import moverwatch.sandbox.db.SqlText.Token;
import org.jspecify.annotations.Nullable;

/** Runs what a DBA types on the sandbox's database. */
public final class SandboxSql {
    /** A result set with its values as text, or, where there are no columns, the number of rows that were changed. */
    public record Result(List<String> columns, List<List<@Nullable String>> rows, long updateCount) {}

    private final Connection connection;
    private final Statement statement;
    private final Consumer<Result> results;

    private SandboxSql(Connection connection, Statement statement, Consumer<Result> results) {
        this.results = results;
        this.connection = connection;
        this.statement = statement;
    }

    /**
     * Runs the statements in order and stops at the first error. It returns when a running capture job has captured
     * what they committed.
     *
     * @return a result for each query, INSERT, UPDATE, DELETE and MERGE
     */
    public static List<Result> run(Connection connection, String text) throws SQLException {
        List<Result> results = new ArrayList<>();
        run(connection, text, results::add);
        return results;
    }

    /** Hands over each result as it comes, so that an error does not hide what the statements before it did. */
    public static void run(Connection connection, String text, Consumer<Result> results) throws SQLException {
        String schema = connection.getSchema();
        try (Statement statement = connection.createStatement()) {
            statement.execute("SET SCHEMA dbo; SET SCHEMA_SEARCH_PATH dbo, PUBLIC; SET NON_KEYWORDS "
                    + SandboxDatabase.NON_KEYWORDS);
            new SandboxSql(connection, statement, results).runAll(text);
        } finally {
            connection.setSchema(schema);
        }
    }

    private void runAll(String text) throws SQLException {
        boolean autoCommit = connection.getAutoCommit();
        try {
            for (List<Token> tokens : SqlText.statements(text)) {
                runOne(tokens);
            }
            if (autoCommit && !connection.getAutoCommit()) {
                throw Sql.error(266, "BEGIN TRANSACTION has no COMMIT in the same text, so it was rolled back.");
            }
        } finally {
            if (autoCommit && !connection.getAutoCommit()) {
                connection.rollback();
            }
            connection.setAutoCommit(autoCommit);
        }
        awaitCapture();
    }

    private void runOne(List<Token> tokens) throws SQLException {
        String first = tokens.getFirst().word();
        String second = tokens.size() > 1 ? tokens.get(1).word() : "";
        switch (first) {
            case "USE", "RECONFIGURE" -> {}
            case "BEGIN" -> connection.setAutoCommit(false);
            case "COMMIT" -> connection.setAutoCommit(true);
            case "ROLLBACK" -> {
                connection.rollback();
                connection.setAutoCommit(true);
            }
            case "DECLARE", "IF", "WHILE" ->
                throw Dml.lacks(first, "Write plain statements; EXEC takes expressions as arguments. " + Dml.MANY_ROWS);
            case "EXEC", "EXECUTE" -> exec(tokens.subList(1, tokens.size()));
            case "CREATE", "ALTER" -> statement.execute(Ddl.forH2(tokens));
            default -> {
                if (Routines.find(new TableName("sys", first)).isPresent()) {
                    exec(tokens);
                } else if (!(first.equals("SET")
                        && Set.of("NOCOUNT", "XACT_ABORT").contains(second))) {
                    plain(first, Dml.forH2(tokens));
                }
            }
        }
    }

    private void plain(String first, String sql) throws SQLException {
        if (statement.execute(sql)) {
            readResult();
        } else if (Set.of("INSERT", "UPDATE", "DELETE", "MERGE").contains(first)) {
            results.accept(new Result(List.of(), List.of(), statement.getLargeUpdateCount()));
        }
    }

    private void exec(List<Token> tokens) throws SQLException {
        Exec exec = Exec.of(tokens);
        awaitCapture();
        statement.execute(exec.call());
        if (exec.returnsRows()) {
            readResult();
        }
    }

    private void awaitCapture() throws SQLException {
        statement.execute("CALL sandbox.await_capture()");
    }

    private void readResult() throws SQLException {
        try (ResultSet result = statement.getResultSet()) {
            List<String> columns = new ArrayList<>();
            for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
                columns.add(result.getMetaData().getColumnLabel(i));
            }
            List<List<@Nullable String>> rows = new ArrayList<>();
            while (result.next()) {
                List<@Nullable String> row = new ArrayList<>();
                for (int i = 1; i <= columns.size(); i++) {
                    row.add(text(result, i));
                }
                rows.add(row);
            }
            results.accept(new Result(columns, rows, 0));
        }
    }

    /** As SQL Server's tools show it. */
    private static @Nullable String text(ResultSet row, int column) throws SQLException {
        Object value = row.getObject(column);
        if (value instanceof byte[] bytes) {
            return "0x" + HexFormat.of().withUpperCase().formatHex(bytes);
        }
        if (value instanceof Boolean bit) {
            return bit ? "1" : "0";
        }
        return row.getString(column);
    }
}
