package moverwatch.db;

import java.io.IOException;
import java.sql.SQLException;
import java.sql.SQLNonTransientConnectionException;
import java.sql.SQLTransientException;
import java.util.Set;
import java.util.regex.Pattern;
import moverwatch.base.Code;
import moverwatch.base.Problem;
import moverwatch.base.Text;

/** A failure of the database, sorted by what the operator can do about it. */
public final class SqlProblem extends Problem {
    private static final long serialVersionUID = 1;

    /** Azure SQL's transient errors, and the driver's additions to them. */
    private static final Set<Integer> TRANSIENT = Set.of(
            615, 926, 4221, 40197, 40501, 40613, 49918, 49919, 49920, 64, 233, 10053, 10054, 10928, 10929, 40020, 40143,
            40166, 40540, 42108, 42109);

    /** A deadlock, a lock time-out, an update conflict, a killed session, a shutdown, a recovery, and either end of a failover. */
    private static final Set<Integer> INTERRUPTED =
            Set.of(1205, 1222, 3960, 596, 6005, 921, 922, 927, 18401, 976, 978, 983, 3971, 3906);

    /** A wrong password, an untrusted domain, and an account that is disabled, locked or expired. */
    private static final Set<Integer> LOGIN_REFUSED = Set.of(18456, 18452, 18470, 18486, 18487, 18488);

    /** The pool and the driver report a connection that they have given up without a number or a state. */
    private static final Pattern CLOSED_TEXT = Pattern.compile("(The c|C)onnection is (closed|broken).*");

    /** Lost connections, rolled-back transactions and time-outs. */
    private static final Pattern PASSING_STATES = Pattern.compile("08...|40001|HY008");

    private static final Set<Integer> DENIED = Set.of(229, 230, 262, 297, 300, 2760, 15247, 22902, 22904);

    /** Babelfish gives a missing permission no number of its own. */
    private static final String DENIED_TEXT = "permission denied";

    /** Syntax, unknown or repeated names, and a NULL: their texts quote the statement alone. */
    private static final Set<Integer> ABOUT_THE_STATEMENT =
            Set.of(102, 105, 137, 156, 207, 208, 209, 213, 515, 1913, 2705, 2714, 2812, 4104);

    private final int number;
    private final String serverMessage;

    private SqlProblem(Code code, String message, SQLException cause, String serverMessage) {
        super(code, message, cause);
        this.number = cause.getErrorCode();
        this.serverMessage = serverMessage;
    }

    public static Problem of(Exception failure) {
        SQLException sql = null;
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof Problem known) {
                return known;
            }
            // The innermost is the server's own; the pool wraps it.
            if (cause instanceof SQLException inner) {
                sql = inner;
            }
        }
        if (sql == null) {
            // Jdbi lists the bound values in braces.
            String reason = String.valueOf(failure.getMessage()).replaceAll("(?s)\\{.*", "…");
            return new Problem(Code.SQL_FAILED, "A statement could not be prepared: " + Text.sentence(reason), failure);
        }
        String text = String.valueOf(sql.getMessage())
                // A URL may hold a password.
                .replaceAll("(?s)jdbc:.*", "MOVERWATCH_SQL_URL.");
        String state = String.valueOf(sql.getSQLState());
        int number = sql.getErrorCode();
        if (LOGIN_REFUSED.contains(number) || number == 4060) {
            // The server repeats the user's name, which after a mix-up is the password.
            String reason = number == 4060 ? text : text.replaceAll("(?s)['\"«].*['\"»]", "'…'");
            return new SqlProblem(
                    number == 4060 ? Code.SQL_UNAVAILABLE : Code.SQL_LOGIN_FAILED,
                    "The database refused the login: " + Text.sentence(reason)
                            + " Check MOVERWATCH_SQL_USER, MOVERWATCH_SQL_PASSWORD and"
                            + " the database name in MOVERWATCH_SQL_URL.",
                    sql,
                    text);
        }
        if (TRANSIENT.contains(number)
                || INTERRUPTED.contains(number)
                || (number == 0 && CLOSED_TEXT.matcher(text).matches())
                || sql.getCause() instanceof IOException
                || PASSING_STATES.matcher(state).matches()
                || sql instanceof SQLNonTransientConnectionException
                || sql instanceof SQLTransientException) {
            return new SqlProblem(
                    Code.SQL_UNAVAILABLE,
                    "The database did not answer: " + Text.sentence(text)
                            + " Nothing is lost. If this lasts, check the server and" + " MOVERWATCH_SQL_URL.",
                    sql,
                    text);
        }
        if (DENIED.contains(number) || text.startsWith(DENIED_TEXT)) {
            return new SqlProblem(
                    Code.SQL_PERMISSION_MISSING,
                    "The login lacks a permission: " + Text.sentence(text)
                            + " Have a DBA run the script that `moverwatch setup-sql` prints.",
                    sql,
                    text);
        }
        return new SqlProblem(
                Code.SQL_FAILED,
                "The database reported error " + number + ": " + Text.sentence(withoutValues(number, state, text)),
                sql,
                text);
    }

    /**
     * Conversion, overflow and constraint errors quote the data, and a site's trigger may say anything. That must stay
     * out of the log.
     */
    private static String withoutValues(int number, String state, String text) {
        boolean aboutTheStatement = ABOUT_THE_STATEMENT.contains(number)
                || (number >= 22800 && number < 23000)
                || (number >= 50010 && number < 50030);
        if (!aboutTheStatement && number >= 50000 && state.startsWith("S")) {
            return "raised by a trigger or a script, whose text may hold data.";
        }
        return aboutTheStatement ? text : text.replaceAll("(?s)[^\\p{L} ,.-].*", "…");
    }

    /** The server's error number. Our procedures raise 50000 and up. */
    public int number() {
        return number;
    }

    public boolean isDuplicateKey() {
        return number == 2627 || number == 2601;
    }

    /** The server's own words. They may quote captured values: store them in the database, never log them. */
    public String serverMessage() {
        return serverMessage;
    }
}
