package moverwatch.sandbox.scenario;

import static java.util.Objects.requireNonNull;

import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Function;
import moverwatch.base.Code;
import moverwatch.base.Problem;
import moverwatch.base.Text;
import moverwatch.change.Condenser;
import moverwatch.change.Lsn;
import moverwatch.change.LsnRange;
import moverwatch.config.BrakeConfig;
import moverwatch.config.Config;
import moverwatch.config.Environment;
import moverwatch.config.InboxConfig;
import moverwatch.config.RuleConfig;
import moverwatch.db.ConnectionPool;
import moverwatch.db.Database;
import moverwatch.detect.Window;
import moverwatch.run.CycleReport;
import moverwatch.run.Daemon;
import moverwatch.run.DaemonClock;
import moverwatch.run.Lease;
import moverwatch.run.Wiring;
import moverwatch.sandbox.db.SandboxDatabase;
import moverwatch.sandbox.db.SandboxSql;
import moverwatch.sandbox.workspace.FakeWorkspace;
import moverwatch.sandbox.workspace.Faults;
import moverwatch.state.EventFilter;
import moverwatch.state.EventState;
import moverwatch.state.TrackedTable;
import moverwatch.workspace.AzureAccess;
import moverwatch.workspace.Workspace;

/** The real daemon with one rule, on an in-memory sandbox that has the tables of one scenario file. */
final class Testbed implements AutoCloseable {
    private static final String HASH_KEY = "scenarios hold no real data";
    private static final InboxConfig INBOX = new InboxConfig(
            "the scenarios' inbox",
            "INSERT INTO dbo.ScenarioInbox (Subject, EventJson) VALUES (:subject, :eventJson)",
            "");

    private final Trial trial;
    private final ScenarioClock clock = new ScenarioClock();
    private final SandboxDatabase database = SandboxDatabase.inMemory(clock);
    private final Map<String, ScenarioTable> tables = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    private final HikariDataSource connections;
    private final Wiring wiring;
    private final Daemon daemon;
    private List<RuleConfig> rules = List.of();
    private Lsn start = Lsn.ZERO;

    /** {@code access} is the way to the workspace, which tests reroute. */
    Testbed(Trial trial, Function<FakeWorkspace, AzureAccess> access) {
        this.trial = trial;
        connections = ConnectionPool.open(new Environment(database.environment()).sql(), () -> "");
        var azure = new FakeWorkspace(clock, Faults.none());
        var workspace = new Workspace(azure.settings(), () -> access.apply(azure), Runnable::run, clock);
        var daemonClock = new DaemonClock(clock);
        wiring = new Wiring(
                new Database(connections), () -> workspace, config -> () -> HASH_KEY, daemonClock, new Random(0));
        daemon = wiring.daemon(this::config, new Lease(wiring.lease(), "rules test", daemonClock), daemonClock);
        trial.tables()
                .forEach(table -> tables.put(
                        table.name().quoted(), new ScenarioTable(table.name(), trial.file(), table.columns())));
        sql(connection -> {
            SandboxSql.run(
                    connection,
                    "CREATE TABLE dbo.ScenarioInbox (Id int IDENTITY(1,1) PRIMARY KEY, Subject nvarchar(100), EventJson nvarchar(max))");
            for (ScenarioTable table : tables.values()) {
                table.create(connection);
            }
        });
        cycle();
    }

    private Config config() {
        Duration minute = Duration.ofMinutes(1);
        return new Config(
                trial.tables(),
                rules,
                INBOX,
                minute,
                null,
                minute,
                minute,
                Duration.ZERO,
                BrakeConfig.of(Integer.MAX_VALUE),
                null);
    }

    /** Leaves only these rows. The rule is added after them and a lookback later, so it sees nothing of the past. */
    void begin(List<Step.Write> given) {
        sql(connection -> {
            for (ScenarioTable table : tables.values()) {
                table.clear(connection);
            }
        });
        given.forEach(this::write);
        rules = List.of();
        cycle();
        // Or it would go on from where it stood in the scenario before.
        wiring.progress().prune(clock.now().plusSeconds(1));
        start = wiring.tables().all().stream().map(TrackedTable::checkpoint).reduce(Lsn.ZERO, Lsn::max);
        rules = List.of(trial.rule());
        clock.startAfresh(trial.rule().lookback());
    }

    void write(Step.Write write) {
        sql(connection -> requireNonNull(tables.get(write.table().quoted())).apply(connection, write));
    }

    void pass(Step.Wait wait) {
        clock.sleep(Objects.requireNonNullElse(wait.span(), trial.rule().lookback()));
    }

    /** Runs the daemon once, and takes what it has put into the inbox. */
    List<Event> cycle() {
        database.controls().idleMarker();
        database.capture();
        CycleReport report = daemon.runOnce();
        var failed = new EventFilter(List.of(EventState.FAILED), List.of(), List.of(), List.of(), List.of());
        Problem.throwIfPresent(wiring.reports().events(failed, 1).stream()
                .findFirst()
                .map(event -> new Problem(
                        Code.INBOX_REJECTED, trial.rule().file() + ": an event failed. " + event.failure())));
        Problem.throwIfPresent(report.errors().stream().findFirst());
        if (!report.isComplete()) {
            throw new Problem(Code.WORK_REMAINS, "The daemon did not finish: " + String.join(", ", report.remaining()));
        }
        return wiring.database().with(handle -> {
            List<Event> events = handle.select("SELECT Subject, EventJson FROM dbo.ScenarioInbox ORDER BY Id")
                    .map((row, _) -> Event.raised(row.getString(1), row.getString(2)))
                    .list();
            handle.execute("DELETE FROM dbo.ScenarioInbox");
            return events;
        });
    }

    /** What the rule raises if all that was shipped since {@link #begin} comes in one piece, with all history in view. */
    List<Event> allAtOnce() {

        var window = new Window(
                wiring.installation().get().source(),
                TrackedTable.names(trial.rule(), wiring.tables().all()),
                new LsnRange(start.next(), Lsn.MAX),
                Instant.EPOCH);
        List<Event> events = new ArrayList<>();
        wiring.evaluator()
                .evaluate(
                        trial.rule(),
                        window,
                        (matches, last) ->
                                matches.forEach(match -> events.add(Event.raised(match.subject(), match.json()))));
        return events;
    }

    static String hash(String value) {
        return new Condenser(HASH_KEY).condense(value).hashed();
    }

    @FunctionalInterface
    private interface Work {
        void on(Connection connection) throws SQLException;
    }

    private void sql(Work work) {
        try (Connection connection = connections.getConnection()) {
            work.on(connection);
        } catch (SQLException e) {
            throw new Problem(
                    Code.USAGE,
                    "The sandbox cannot hold the tables of " + trial.file().path()
                            + ". Check its table and column names: " + Text.clip(String.valueOf(e.getMessage()), 200),
                    e);
        }
    }

    @Override
    public void close() {
        connections.close();
        database.close();
    }
}
