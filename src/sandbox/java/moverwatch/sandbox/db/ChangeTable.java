package moverwatch.sandbox.db;

import java.sql.SQLException;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Optional;
import moverwatch.change.Lsn;
import org.jspecify.annotations.Nullable;

/**
 * A row of cdc.change_tables.
 *
 * @param startLsn the low-water mark, which is null or zero until capture has established it
 * @param enabledLsn where capturing began
 */
record ChangeTable(
        int id,
        int sourceId,
        String name,
        @Nullable Lsn startLsn,
        LocalDateTime created,
        Lsn enabledLsn,
        boolean readable,
        List<Integer> columnIds) {

    String changeTable() {
        return changeTable(name);
    }

    static String changeTable(String name) {
        return "cdc." + Sql.quote(name + "_CT");
    }

    /** The low-water mark once there is one. */
    Optional<Lsn> mark() {
        return Optional.ofNullable(startLsn).filter(lsn -> lsn.isAfter(Lsn.ZERO));
    }

    boolean isOurs() {
        return name.startsWith(EnableTwin.PREFIX);
    }

    void requireReadable() throws SQLException {
        if (!readable) {
            throw Sql.error(229, "The SELECT permission was denied on the object '" + name + "_CT', schema 'cdc'.");
        }
    }
}
