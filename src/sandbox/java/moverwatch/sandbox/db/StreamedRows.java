package moverwatch.sandbox.db;

import java.sql.SQLException;
import java.util.Arrays;
import org.h2.message.DbException;
import org.h2.result.ResultInterface;
import org.h2.result.SimpleResult;

/** A procedure's rows, which can still end in an error while the caller reads them, as SQL Server's can. */
final class StreamedRows extends SimpleResult {
    private final Imitation.Action lastCheck;

    /** @param lastCheck fails if the rows turn out to be incomplete */
    StreamedRows(ResultInterface source, Imitation.Action lastCheck) {
        this.lastCheck = lastCheck;
        try (source) {
            for (int i = 0; i < source.getVisibleColumnCount(); i++) {
                addColumn(source.getAlias(i), source.getAlias(i), source.getColumnType(i));
            }
            while (source.next()) {
                addRow(Arrays.copyOf(source.currentRow(), getVisibleColumnCount()));
            }
        }
    }

    /** A remote client knows the number of rows and never asks past the last, so the check comes with that one. */
    @Override
    public boolean next() {
        boolean found = super.next();
        if (found && !hasNext()) {
            try {
                lastCheck.run();
            } catch (SQLException e) {
                throw DbException.convert(e);
            }
        }
        return found;
    }
}
