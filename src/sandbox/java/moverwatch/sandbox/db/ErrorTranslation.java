package moverwatch.sandbox.db;

import java.sql.SQLException;
import java.sql.SQLTransientException;
import java.util.regex.Pattern;
import org.h2.api.ErrorCode;

/** H2's errors under the numbers and states that SQL Server's driver gives them. The words stay H2's. */
final class ErrorTranslation {
    private static final Pattern TRAILER = Pattern.compile("(?s); SQL statement:.*| \\[\\d+-\\d+]$");

    private record Kind(int number, String state) {
        Kind(int number) {
            this(number, "S0001");
        }
    }

    private ErrorTranslation() {}

    static SQLException of(SQLException failure) {
        // H2 wraps what a routine or a trigger has raised.
        SQLException raised = failure;
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof SQLException inner) {
                raised = inner;
            }
        }
        Kind kind = kind(raised);
        String text = TRAILER.matcher(String.valueOf(raised.getMessage())).replaceFirst("");
        var translated = new SQLException(text, kind.state(), kind.number(), raised.getCause());
        translated.setStackTrace(raised.getStackTrace());
        return translated;
    }

    private static Kind kind(SQLException failure) {
        String state = String.valueOf(failure.getSQLState());
        return switch (failure.getErrorCode()) {
            case ErrorCode.DUPLICATE_KEY_1 -> new Kind(2627, "23000");
            case ErrorCode.NULL_NOT_ALLOWED -> new Kind(515, "23000");
            case ErrorCode.CHECK_CONSTRAINT_VIOLATED_1,
                    ErrorCode.REFERENTIAL_INTEGRITY_VIOLATED_CHILD_EXISTS_1,
                    ErrorCode.REFERENTIAL_INTEGRITY_VIOLATED_PARENT_MISSING_1 -> new Kind(547, "23000");
            case ErrorCode.VALUE_TOO_LONG_2 -> new Kind(2628);
            case ErrorCode.DATA_CONVERSION_ERROR_1 -> new Kind(245);
            case ErrorCode.INVALID_DATETIME_CONSTANT_2 -> new Kind(241);
            case ErrorCode.NUMERIC_VALUE_OUT_OF_RANGE_1, ErrorCode.NUMERIC_VALUE_OUT_OF_RANGE_2 -> new Kind(8115);
            case ErrorCode.DIVISION_BY_ZERO_1 -> new Kind(8134);
            case ErrorCode.SYNTAX_ERROR_1, ErrorCode.SYNTAX_ERROR_2 -> new Kind(102);
            case ErrorCode.COLUMN_NOT_FOUND_1 -> new Kind(207);
            case ErrorCode.TABLE_OR_VIEW_NOT_FOUND_1,
                    ErrorCode.TABLE_OR_VIEW_NOT_FOUND_WITH_CANDIDATES_2,
                    ErrorCode.TABLE_OR_VIEW_NOT_FOUND_DATABASE_EMPTY_1,
                    ErrorCode.SCHEMA_NOT_FOUND_1 -> new Kind(208);
            case ErrorCode.AMBIGUOUS_COLUMN_NAME_1 -> new Kind(209);
            case ErrorCode.COLUMN_COUNT_DOES_NOT_MATCH -> new Kind(213);
            case ErrorCode.INDEX_ALREADY_EXISTS_1 -> new Kind(1913);
            case ErrorCode.DUPLICATE_COLUMN_NAME_1 -> new Kind(2705);
            case ErrorCode.TABLE_OR_VIEW_ALREADY_EXISTS_1, ErrorCode.FUNCTION_ALIAS_ALREADY_EXISTS_1 -> new Kind(2714);
            case ErrorCode.FUNCTION_NOT_FOUND_1 -> new Kind(2812);
            case ErrorCode.NOT_ENOUGH_RIGHTS_FOR_1 -> new Kind(229);
            case ErrorCode.ADMIN_RIGHTS_REQUIRED -> new Kind(15247);
            case ErrorCode.WRONG_USER_OR_PASSWORD -> new Kind(18456);
            case ErrorCode.DEADLOCK_1 -> new Kind(1205, "40001");
            case ErrorCode.LOCK_TIMEOUT_1 -> new Kind(1222);
            case ErrorCode.STATEMENT_WAS_CANCELED -> new Kind(0, "HY008");
            case ErrorCode.IO_EXCEPTION_1,
                    ErrorCode.CONNECTION_BROKEN_1,
                    ErrorCode.DATABASE_IS_CLOSED,
                    ErrorCode.DATABASE_CALLED_AT_SHUTDOWN -> new Kind(0, "08S01");
            // What is left of the transient errors is a conflict with another transaction's update.
            default ->
                failure instanceof SQLTransientException ? new Kind(3960) : new Kind(failure.getErrorCode(), state);
        };
    }
}
