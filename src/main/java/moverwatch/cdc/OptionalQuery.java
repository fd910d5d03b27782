package moverwatch.cdc;

import java.util.Optional;
import moverwatch.base.Code;
import moverwatch.db.Database;
import moverwatch.db.SqlProblem;

/** Asks for a fact that some editions lack, or hide from some logins. */
final class OptionalQuery {
    private OptionalQuery() {}

    /** Empty when the server refuses. One that does not answer has not refused, so that still fails. */
    static <T> Optional<T> value(Database database, Class<T> type, String sql) {
        try {
            return database.with(handle -> handle.select(sql).mapTo(type).findOne());
        } catch (SqlProblem e) {
            if (e.code() == Code.SQL_FAILED || e.code() == Code.SQL_PERMISSION_MISSING) {
                return Optional.empty();
            }
            throw e;
        }
    }
}
