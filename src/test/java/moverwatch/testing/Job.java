package moverwatch.testing;

import static org.assertj.core.api.Assertions.assertThat;

import com.azure.core.http.HttpRequest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.Executor;
import java.util.function.Function;
import javax.sql.DataSource;
import moverwatch.base.Clock;
import moverwatch.base.Problem;
import moverwatch.config.Config;
import moverwatch.config.ConfigFile;
import moverwatch.contract.Target;
import moverwatch.db.Connector;
import moverwatch.db.Database;
import moverwatch.db.Interceptor;
import moverwatch.operate.Bounds;
import moverwatch.operate.Replay;
import moverwatch.record.RecordColumn;
import moverwatch.run.CycleReport;
import moverwatch.run.DaemonClock;
import moverwatch.run.Lease;
import moverwatch.run.Wiring;
import moverwatch.sandbox.workspace.FakeWorkspace;
import moverwatch.sandbox.workspace.Faults;
import moverwatch.sandbox.workspace.InProcessClient;
import moverwatch.sandbox.workspace.Reply;
import moverwatch.state.Decision;
import moverwatch.workspace.AzureAccess;
import moverwatch.workspace.Workspace;

/** The whole daemon on a contract target, with a workspace in the same process and a clock that need not wait. */
public final class Job {
    public static final String PERSON = "\"tables\": [{\"name\": \"dbo.Person\", \"columns\": [\"Department\"]}]";

    public static final String PERSON_WITHOUT_BASELINE = PERSON.replace("}]", ", \"baseline\": false}]");

    public final TestClock clock = new TestClock(Instant.now());
    public final Faults faults = Faults.none();
    public final FakeWorkspace azure = new FakeWorkspace(clock, faults);
    public final Workspace workspace = new Workspace(azure.settings(), this::access, this::execute, clock);

    private final Target target;
    private final Path dir;
    private final Random random = new Random(1);
    private DataSource connections;
    private Function<HttpRequest, Reply> service = azure::handle;
    private Executor executor = Runnable::run;
    private String hashKey = "a-key-for-tests-only";

    /** {@code dir} gets the config, which tracks Person's Department until {@link #configure} says otherwise. */
    public Job(Target target, Path dir) throws IOException {
        this.target = target;
        this.dir = dir;
        connections = target.dataSource();
        configure(PERSON);
    }

    /** Writes config.json from what stands between its outer braces. */
    public Job configure(String members) throws IOException {
        return write("config.json", "{" + members + "}");
    }

    public Job write(String file, String text) throws IOException {
        Files.createDirectories(dir.resolve(file).getParent());
        Files.writeString(dir.resolve(file), text);
        return this;
    }

    /** Puts something between the daemon and the database. */
    public void connectThrough(DataSource other) {
        connections = other;
    }

    /** Puts something between the daemon and the workspace. */
    public void answerWith(Function<HttpRequest, Reply> other) {
        service = other;
    }

    /** Lets a test see each query's text, and answer it itself. */
    public void answerQueries(Function<String, Optional<Reply>> answer) {
        answerWith(request -> QueryTap.query(request).flatMap(answer).orElseGet(() -> azure.handle(request)));
    }

    /** By default all runs on the caller's thread. */
    public void workOn(Executor threads) {
        executor = threads;
    }

    private void execute(Runnable work) {
        executor.execute(work);
    }

    private AzureAccess access() {
        return new AzureAccess(
                new InProcessClient(request -> service.apply(request)),
                azure.access().credential());
    }

    public void hashKey(String key) {
        hashKey = key;
    }

    public Config config() {
        return ConfigFile.load(dir.resolve("config.json"));
    }

    public Wiring wiring(Clock clock) {
        return new Wiring(
                new Database(capturingHeartbeats(connections)),
                () -> workspace,
                config -> () -> hashKey,
                clock,
                random);
    }

    /** The daemon waits for its heartbeat by a clock that need not wait, so the capture job gets its turn here. */
    private DataSource capturingHeartbeats(DataSource source) {
        Interceptor capturing = (method, sql, invocation) -> {
            if (method.startsWith("execute") && sql.endsWith("AND Beat = ?")) {
                target.awaitCapture();
            }
            return invocation.proceed();
        };
        return new Connector(() -> capturing.around(source.getConnection()));
    }

    public Wiring wiring() {
        return wiring(clock);
    }

    /** As {@code replay} over all that CDC holds of the first table: the changes sent, the events found, and those raised. */
    public List<Long> replay(boolean detect) {
        Replay.Result result =
                new Replay(wiring(), config()).run(config().tables().getFirst(), Bounds.parse(null, null), detect);
        assertThat(result.errors()).isEmpty();
        return List.of(result.changes(), result.found(), result.raised());
    }

    /** What {@code status} shows as waiting or blocked, such as "Rule r: blocked RULE_INVALID". */
    public List<String> attention() {
        return wiring().results().all().values().stream()
                .filter(entry -> entry.status().cause() != null)
                .map(entry -> entry.result().task() + ": " + entry.status().state() + " "
                        + entry.status().cause())
                .toList();
    }

    /** As {@code run --once} in a new process, after capture has caught up. */
    public CycleReport cycle() throws SQLException {
        target.awaitCapture();
        return cycleAtOnce();
    }

    /** The same, wherever capture stands. */
    public CycleReport cycleAtOnce() {
        var daemonClock = new DaemonClock(clock);
        Wiring wiring = wiring(daemonClock);
        var lease = new Lease(wiring.lease(), "test", daemonClock);
        try {
            return wiring.daemon(this::config, lease, daemonClock).runOnce();
        } finally {
            lease.release();
        }
    }

    /** A cycle that must finish its work. */
    public Job run() throws SQLException {
        CycleReport report = cycle();
        assertThat(report.errors()).map(Problem::getMessage).isEmpty();
        assertThat(report.remaining()).isEmpty();
        return this;
    }

    /** Installs, enables CDC, and starts the tables once the capture job has reached them. */
    public Job start() throws SQLException {
        return run().run();
    }

    public Job sql(String text) throws SQLException {
        target.execute(text);
        return this;
    }

    public Job move(int person, String department) throws SQLException {
        target.query("UPDATE dbo.Person SET Department = ? WHERE PersonID = ?", department, person);
        return this;
    }

    /** The PersonID of each inbox row, in order. */
    public List<Integer> inbox() {
        return target.database()
                .with(handle -> handle.select(
                                "SELECT PersonID FROM dbo.BusinessRequestFlowEventInbox ORDER BY BusinessRequestFlowEventInboxID")
                        .mapTo(Integer.class)
                        .list());
    }

    /** The workspace's records in their true order, doubles included. */
    public List<moverwatch.workspace.Row> records() {
        return workspace.query(
                RecordColumn.TABLE + " | where Source !startswith 'probe' | sort by CommitLsn asc, Ordinal asc");
    }

    public List<String> acceptGap(int table) {
        return wiring(clock)
                .gaps(config())
                .accept(config().tables().get(table), false, new Decision("tester", "a test", clock.now()));
    }
}
