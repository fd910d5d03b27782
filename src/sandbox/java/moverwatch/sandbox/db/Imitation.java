package moverwatch.sandbox.db;

import static java.util.Objects.requireNonNull;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.time.InstantSource;
import java.time.LocalDateTime;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.h2.api.ErrorCode;
import org.h2.engine.Database;

/** The parts of one imitated server. They share one connection, so all use of them goes through {@link #locked}. */
final class Imitation {
    /** H2 calls triggers and aliases statically; this is their way back. */
    private static final Map<Database, Imitation> OPEN = new ConcurrentHashMap<>();

    final Sql sql;
    final InstantSource clock;
    final boolean capturesByItself;
    final ServerSettings settings;
    final H2Catalog sources;
    final TransactionLog journal;
    final ChangeTables instances;
    final Mapping mapping;

    private final Database database;

    @FunctionalInterface
    interface Work<T> {
        T run() throws SQLException;
    }

    @FunctionalInterface
    interface Action {
        void run() throws SQLException;
    }

    Imitation(Sql sql, InstantSource clock, boolean capturesByItself) throws SQLException {
        this.sql = sql;
        this.clock = clock;
        this.capturesByItself = capturesByItself;
        database = Sql.session(sql.connection()).getDatabase();
        if (OPEN.containsKey(database)) {
            // H2's file lock keeps out only other processes.
            sql.connection().close();
            throw Sql.error(ErrorCode.DATABASE_ALREADY_OPEN_1, "The database is open already.");
        }
        settings = new ServerSettings(sql);
        sources = new H2Catalog(sql, settings);
        journal = new TransactionLog(sql, clock);
        mapping = new Mapping(sql);
        instances = new ChangeTables(this);
        OPEN.put(database, this);
    }

    static Imitation of(Connection caller) {
        return requireNonNull(OPEN.get(Sql.session(caller).getDatabase()), "The sandbox is closed.");
    }

    synchronized <T> T locked(Work<T> work) throws SQLException {
        return work.run();
    }

    synchronized void change(Action action) throws SQLException {
        action.run();
    }

    /** A time as the server's own clock shows it. */
    LocalDateTime local(Instant time) throws SQLException {
        return LocalDateTime.ofInstant(
                time.truncatedTo(ChronoUnit.MILLIS), Zones.named(settings.text(ServerSetting.ZONE)));
    }

    void requireCdc() throws SQLException {
        if (!Boolean.TRUE.equals(sql.value(Boolean.class, "SELECT is_cdc_enabled FROM sys.databases"))) {
            throw Sql.error(22901, "The database is not enabled for change data capture. Run sys.sp_cdc_enable_db.");
        }
    }

    synchronized void close() throws SQLException {
        if (OPEN.containsKey(database)) {
            try {
                // SHUTDOWN would wait seconds for a connection that was opened and never used.
                sql.list(
                        "SELECT ABORT_SESSION(SESSION_ID) FROM INFORMATION_SCHEMA.SESSIONS WHERE SESSION_ID <> SESSION_ID()",
                        row -> row.getBoolean(1));
                sql.run("SHUTDOWN");
            } finally {
                OPEN.remove(database);
            }
        }
    }
}
