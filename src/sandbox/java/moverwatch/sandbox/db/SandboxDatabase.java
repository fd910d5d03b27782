package moverwatch.sandbox.db;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import javax.sql.DataSource;
import moverwatch.base.Code;
import moverwatch.base.Problem;
import moverwatch.base.Text;
import moverwatch.db.Connector;
import moverwatch.db.SqlProblem;
import org.h2.api.ErrorCode;
import org.h2.jdbc.JdbcConnection;

/** H2 in the part of a SQL Server with CDC. It starts with the sample schema, CDC on and no table tracked. */
public final class SandboxDatabase implements AutoCloseable {
    static final String LOGIN = "moverwatch";

    /** Names that T-SQL leaves free. Each session must say so for itself. */
    static final String NON_KEYWORDS = "VALUE,YEAR,MONTH,DAY,HOUR,MINUTE,SECOND";

    /** All but NON_KEYWORDS hold for every client, because our own connection opens the database and keeps it open. */
    private static final String SETTINGS = ";MODE=MSSQLServer;DATABASE_TO_UPPER=FALSE;CASE_INSENSITIVE_IDENTIFIERS=TRUE"
            + ";NON_KEYWORDS=" + NON_KEYWORDS + ";DEFAULT_LOCK_TIMEOUT=60000;QUERY_CACHE_SIZE=128"
            + ";DB_CLOSE_ON_EXIT=FALSE;TRACE_LEVEL_FILE=0";

    private final Imitation server;
    private final String url;
    private final String password;
    private final List<Runnable> stops;

    private SandboxDatabase(Imitation server, String url, String password, List<Runnable> stops) {
        this.server = server;
        this.url = url;
        this.password = password;
        this.stops = stops;
    }

    /** Serves the database in a directory, new or as it was left, with a running capture job. */
    public static SandboxDatabase serve(Path dir) {
        String file = dir.toAbsolutePath().resolve("database").toString();
        if (file.contains(";")) {
            throw new Problem(
                    Code.USAGE, "The sandbox's directory cannot have a semicolon in its path. Choose another.");
        }
        try {
            String password = storedPassword(dir);
            Imitation server = open(file, password, InstantSource.system(), true);
            Listener listener = new Listener(file);
            return new SandboxDatabase(
                    server, listener.url(), password, List.of(listener::close, new CaptureThread(server)::close));
        } catch (IOException | SQLException e) {
            boolean inUse = e instanceof SQLException sql && sql.getErrorCode() == ErrorCode.DATABASE_ALREADY_OPEN_1;
            throw new Problem(
                    Code.LOCAL_IO,
                    "The sandbox cannot use " + Text.printable(dir.toString()) + ": "
                            + (inUse ? "another sandbox is running there" : e) + ". Choose another directory.",
                    e);
        }
    }

    /** A database without a thread or a socket, where nothing is captured until {@link #capture} is called. */
    public static SandboxDatabase inMemory(InstantSource clock) {
        String name = "mem:" + UUID.randomUUID();
        String password = UUID.randomUUID().toString();
        try {
            return new SandboxDatabase(
                    open(name, password, clock, false), "jdbc:h2:" + name + ";IFEXISTS=TRUE", password, List.of());
        } catch (SQLException e) {
            throw SqlProblem.of(ErrorTranslation.of(e));
        }
    }

    private static Imitation open(String name, String password, InstantSource clock, boolean served)
            throws SQLException {
        Sql sql = new Sql(new JdbcConnection("jdbc:h2:" + name + SETTINGS, null, "capture", password, false));
        boolean fresh = Sql.session(sql.connection()).getDatabase().findSchema("sandbox") == null;
        if (fresh) {
            Blueprint.build(sql, password);
        }
        Imitation server = new Imitation(sql, clock, served);
        if (fresh) {
            new Controls(server).newRecoveryFork();
        } else {
            Blueprint.update(sql);
        }
        return server;
    }

    private static String storedPassword(Path dir) throws IOException {
        Path file = Files.createDirectories(dir).resolve("database.password");
        if (!Files.exists(file)) {
            // A temporary file is readable by its owner alone.
            Files.move(
                    Files.writeString(
                            Files.createTempFile(dir, "database", null),
                            UUID.randomUUID().toString()),
                    file);
        }
        return Files.readString(file).strip();
    }

    /** The variables that point the daemon at this database. When it is served, no value needs quoting in a shell. */
    public Map<String, String> environment() {
        return new TreeMap<>(
                Map.of("MOVERWATCH_SQL_URL", url, "MOVERWATCH_SQL_USER", LOGIN, "MOVERWATCH_SQL_PASSWORD", password));
    }

    /** Opens a new connection each time, through {@link SandboxDriver} as the daemon does. */
    public DataSource dataSource() {
        return new Connector(() -> DriverManager.getConnection(url, LOGIN, password));
    }

    public Controls controls() {
        return new Controls(server);
    }

    /** Runs one scan of the capture job, which heeds a lag and does nothing while the job is stopped. */
    public void capture() {
        try {
            server.change(new CaptureJob(server)::scan);
        } catch (SQLException e) {
            throw SqlProblem.of(ErrorTranslation.of(e));
        }
    }

    @Override
    public void close() {
        stops.forEach(Runnable::run);
        try {
            server.close();
        } catch (SQLException e) {
            throw SqlProblem.of(ErrorTranslation.of(e));
        }
    }
}
