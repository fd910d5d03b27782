package moverwatch.sandbox.db;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import moverwatch.change.Lsn;

/** One scan of the log: moves committed work into the change tables and the mapping, in one transaction. */
record CaptureJob(Imitation server) {
    private static final Duration IDLE_MARKER_EVERY = Duration.ofMinutes(5);

    private record Written(long statement, int sourceId, long last, boolean deferred) {}

    void scan() throws SQLException {
        if (server.settings.isOn(ServerSetting.JOB_STOPPED)) {
            return;
        }
        if (server.journal.isEmpty() && isMarkerDue()) {
            server.journal.mark();
        }
        long lag = server.settings.number(ServerSetting.LAG_MILLIS);
        List<TransactionLog.Commit> commits = server.journal.endedBy(
                lag == 0 ? Instant.MAX : server.clock.instant().minusMillis(lag));
        if (commits.isEmpty()) {
            return;
        }
        List<ChangeWriter> writers = new ArrayList<>();
        for (ChangeTable instance : server.instances.all()) {
            writers.add(new ChangeWriter(server, instance));
        }
        Connection connection = server.sql.connection();
        connection.setAutoCommit(false);
        try {
            for (TransactionLog.Commit commit : commits) {
                capture(commit, writers);
            }
            connection.commit();
        } finally {
            connection.rollback();
            connection.setAutoCommit(true);
        }
        server.journal.forget(commits.size());
    }

    /** A database without a capture instance has no capture job to write markers. */
    private boolean isMarkerDue() throws SQLException {
        LocalDateTime newest = server.mapping.timeOf(server.mapping.maxLsn());
        return newest != null
                && Duration.between(newest, server.local(server.clock.instant()))
                                .abs()
                                .compareTo(IDLE_MARKER_EVERY)
                        >= 0
                && !server.instances.all().isEmpty();
    }

    private void capture(TransactionLog.Commit commit, List<ChangeWriter> writers) throws SQLException {
        String rows = " FROM sandbox.log WHERE seq BETWEEN ? AND ? AND txn = ?";
        writers.forEach(ChangeWriter::beginTransaction);
        for (Written written : server.sql.list(
                "SELECT statement, source, MAX(seq), MAX(deferred)" + rows + " GROUP BY statement, source ORDER BY 1",
                row -> new Written(row.getLong(1), row.getInt(2), row.getLong(3), row.getBoolean(4)),
                commit.first(),
                commit.last(),
                commit.first())) {
            List<ChangeWriter> capturing = writers.stream()
                    .filter(writer -> writer.captures(written.sourceId(), commit.lsn()))
                    .toList();
            // A deferred statement gives all of its deletes, and then all of its inserts.
            for (String images : written.deferred()
                    ? List.of("before_image, NULL", "NULL, after_image")
                    : List.of("before_image, after_image")) {
                copy(commit.lsn(), written, images, capturing);
            }
        }
        server.sql.run("DELETE" + rows, commit.first(), commit.last(), commit.first());

        if (commit.isMarker() || writers.stream().anyMatch(ChangeWriter::hasWritten)) {
            server.mapping.add(commit.lsn(), server.local(commit.time()), commit.isMarker());
        }
        if (commit.isMarker()) {
            server.sql.run(
                    "UPDATE cdc.change_tables SET start_lsn = enabled_lsn"
                            + " WHERE enabled_lsn <= ? AND (start_lsn IS NULL OR start_lsn = ?)",
                    commit.lsn(),
                    Lsn.ZERO);
        }
    }

    private void copy(Lsn commit, Written written, String images, List<ChangeWriter> writers) throws SQLException {
        try (ResultSet rows = server.sql.query(
                "SELECT seq, " + images + " FROM sandbox.log WHERE seq BETWEEN ? AND ? AND statement = ? ORDER BY seq",
                written.statement(),
                written.last(),
                written.statement())) {
            while (rows.next()) {
                String[] before = rows.getObject(2, String[].class);
                String[] after = rows.getObject(3, String[].class);
                if (before != null || after != null) {
                    for (ChangeWriter writer : writers) {
                        writer.write(commit, rows.getLong(1), before, after);
                    }
                }
            }
        }
    }
}
