package moverwatch.db;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import moverwatch.base.Log;
import moverwatch.base.Text;
import org.jspecify.annotations.Nullable;

/** Logs each statement with the time until the server first answered. It never sees a parameter's value. */
final class StatementLog implements Interceptor {
    private static final int LONGEST = 2000;

    /** A quote inside a comment or a name begins no string. */
    private static final Pattern TOKEN = Pattern.compile(
            "(?s)(?<comment>--[^\\n]*+|/\\*.*?\\*/)|\\[[^]]*+]|\"[^\"]*+\"|(?<literal>(?:'[^']*+'?)++|\\b0x\\p{XDigit}++)");

    private StatementLog() {}

    /** Costs nothing unless the log is at debug level. */
    static Connection watch(Connection connection) {
        return Log.isDebugging() ? new StatementLog().around(connection) : connection;
    }

    @Override
    public @Nullable Object intercept(String method, String sql, Invocation invocation) throws Throwable {
        boolean endsTransaction = method.equals("commit") || method.equals("rollback");
        if (!endsTransaction && !method.startsWith("execute") && !method.startsWith("prepare")) {
            return invocation.proceed();
        }
        String text = endsTransaction ? method : sql;
        long start = System.nanoTime();
        try {
            Object result = invocation.proceed();
            if (!method.startsWith("prepare")) {
                log("took", start, text);
            }
            return result;
        } catch (SQLException e) {
            log("failed with error " + e.getErrorCode() + " after", start, text);
            throw e;
        }
    }

    private static void log(String outcome, long start, String sql) {
        long millis = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start);
        Log.debug(() -> "SQL " + outcome + " " + millis + " ms: " + withoutLiterals(sql));
    }

    /** A site's own statement may have anything written into it. */
    static String withoutLiterals(String sql) {
        Matcher token = TOKEN.matcher(sql);
        String bare = token.replaceAll(
                found -> token.group("comment") != null ? " " : token.group("literal") != null ? "'…'" : "$0");
        return Text.clip(bare.replaceAll("\\s+", " ").strip(), LONGEST);
    }
}
