package moverwatch.base;

import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.net.http.HttpTimeoutException;
import java.security.cert.CertPathBuilderException;
import java.security.cert.CertPathValidatorException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import javax.net.ssl.SSLHandshakeException;
import org.jspecify.annotations.Nullable;

/**
 * A failure and all that led to it, one line each, fit for the log. Libraries quote URLs, replies and rows in their
 * messages, so a message is shown only for a type that is known to quote none.
 */
final class CauseChain {
    private static final List<Class<? extends Throwable>> QUOTABLE = List.of(
            Problem.class,
            SocketException.class,
            SocketTimeoutException.class,
            HttpTimeoutException.class,
            SSLHandshakeException.class,
            CertPathBuilderException.class,
            CertPathValidatorException.class);

    private final List<String> lines = new ArrayList<>();
    private final Set<Throwable> seen = Collections.newSetFromMap(new IdentityHashMap<>());

    private CauseChain() {}

    static List<String> of(Throwable failure) {
        var chain = new CauseChain();
        chain.add("Failure", failure, null);
        return chain.lines;
    }

    private void add(String role, @Nullable Throwable failure, @Nullable Throwable outer) {
        if (failure == null || !seen.add(failure)) {
            return;
        }
        lines.add(role + ": " + failure.getClass().getName() + detail(failure) + frames(failure, outer));
        for (Throwable suppressed : failure.getSuppressed()) {
            add("Suppressed", suppressed, failure);
        }
        add("Caused by", failure.getCause(), failure);
        if (failure instanceof SQLException sql) {
            add("Followed by", sql.getNextException(), failure);
        }
    }

    private static String detail(Throwable failure) {
        if (failure instanceof SQLException sql) {
            return " (error " + sql.getErrorCode() + ", state " + sql.getSQLState() + ")";
        }
        boolean quotable = QUOTABLE.stream().anyMatch(type -> type.isInstance(failure));
        return quotable && failure.getMessage() != null ? " (" + failure.getMessage() + ")" : "";
    }

    /** Leaves out the frames that the line of the outer failure has shown. */
    private static String frames(Throwable failure, @Nullable Throwable outer) {
        StackTraceElement[] own = failure.getStackTrace();
        StackTraceElement[] shown = outer == null ? new StackTraceElement[0] : outer.getStackTrace();
        int end = own.length;
        for (int other = shown.length; end > 1 && other > 0 && own[end - 1].equals(shown[other - 1]); other--) {
            end--;
        }
        return end == 0 ? "" : " at " + List.of(own).subList(0, end);
    }
}
