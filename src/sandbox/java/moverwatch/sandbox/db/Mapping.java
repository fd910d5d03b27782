package moverwatch.sandbox.db;

import java.sql.SQLException;
import java.time.LocalDateTime;
import moverwatch.change.Lsn;
import org.jspecify.annotations.Nullable;

/** cdc.lsn_time_mapping. */
record Mapping(Sql sql) {
    @Nullable
    Lsn maxLsn() throws SQLException {
        return sql.lsn("SELECT MAX(start_lsn) FROM cdc.lsn_time_mapping");
    }

    @Nullable
    LocalDateTime timeOf(@Nullable Lsn lsn) throws SQLException {
        return sql.value(
                LocalDateTime.class, "SELECT tran_end_time FROM cdc.lsn_time_mapping WHERE start_lsn = ?", lsn);
    }

    @Nullable
    Lsn firstFrom(LocalDateTime time) throws SQLException {
        return sql.lsn("SELECT MIN(start_lsn) FROM cdc.lsn_time_mapping WHERE tran_end_time >= ?", time);
    }

    void add(Lsn lsn, LocalDateTime time, boolean marker) throws SQLException {
        sql.run(
                "INSERT INTO cdc.lsn_time_mapping VALUES (?, ?, ?, ?)",
                lsn,
                time,
                time,
                marker ? new byte[1] : lsn.bytes());
    }
}
