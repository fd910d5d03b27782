package moverwatch.cdc;

import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.util.Collections;
import moverwatch.change.Lsn;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/** Calls our procedures. */
final class Procedure {
    private Procedure() {}

    @FunctionalInterface
    interface Consumer {
        void accept(ResultSet result) throws SQLException;
    }

    /** Reads on past the rows to the end of the reply, because an error may follow them. */
    static void call(Handle handle, String name, Consumer results, @Nullable Object... arguments) throws SQLException {
        String parameters = String.join(",", Collections.nCopies(arguments.length, "?"));
        try (PreparedStatement call = handle.getConnection()
                .prepareStatement("{call dbo.ChangeStreaming_" + name + "(" + parameters + ")}")) {
            for (int i = 0; i < arguments.length; i++) {
                if (arguments[i] instanceof Lsn lsn) {
                    call.setBytes(i + 1, lsn.bytes());
                } else if (arguments[i] == null) {
                    call.setNull(i + 1, Types.NVARCHAR);
                } else {
                    call.setObject(i + 1, arguments[i]);
                }
            }
            for (boolean rows = call.execute(); rows || call.getUpdateCount() != -1; rows = call.getMoreResults()) {
                if (rows) {
                    consume(call, results);
                }
            }
        }
    }

    /** Closing a statement would first read all the rows that are left, so one that is given up is cancelled. */
    private static void consume(PreparedStatement call, Consumer results) throws SQLException {
        try {
            results.accept(call.getResultSet());
        } catch (RuntimeException e) {
            try {
                call.cancel();
            } catch (SQLException alsoBroken) {
                e.addSuppressed(alsoBroken);
            }
            throw e;
        }
    }
}
