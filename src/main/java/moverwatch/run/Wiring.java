package moverwatch.run;

import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import moverwatch.base.Clock;
import moverwatch.base.Code;
import moverwatch.base.Counters;
import moverwatch.base.Problem;
import moverwatch.baseline.Bodies;
import moverwatch.baseline.Comparer;
import moverwatch.baseline.Heartbeat;
import moverwatch.baseline.PastTable;
import moverwatch.capture.Capturer;
import moverwatch.capture.GapAcceptance;
import moverwatch.capture.Survey;
import moverwatch.capture.TableCapture;
import moverwatch.capture.Witness;
import moverwatch.cdc.Cdc;
import moverwatch.config.Config;
import moverwatch.config.Secret;
import moverwatch.confirm.Confirmer;
import moverwatch.db.Database;
import moverwatch.deliver.Brake;
import moverwatch.deliver.BulkChanges;
import moverwatch.deliver.Deliverer;
import moverwatch.deliver.Limits;
import moverwatch.deliver.ProcedureTrial;
import moverwatch.deliver.WaitingEvents;
import moverwatch.detect.Detector;
import moverwatch.detect.Evaluator;
import moverwatch.detect.Follower;
import moverwatch.detect.Hashing;
import moverwatch.detect.Judge;
import moverwatch.detect.RuleRegistry;
import moverwatch.reconcile.Reconciler;
import moverwatch.record.Arrivals;
import moverwatch.schema.Installer;
import moverwatch.ship.RecordReader;
import moverwatch.ship.Sender;
import moverwatch.ship.Shipper;
import moverwatch.state.Baselines;
import moverwatch.state.Blocks;
import moverwatch.state.Chronicle;
import moverwatch.state.Decisions;
import moverwatch.state.Deliveries;
import moverwatch.state.EventReports;
import moverwatch.state.Events;
import moverwatch.state.Following;
import moverwatch.state.Forks;
import moverwatch.state.Installation;
import moverwatch.state.LeaseTable;
import moverwatch.state.PacedReleases;
import moverwatch.state.Recoveries;
import moverwatch.state.Requests;
import moverwatch.state.RuleProgress;
import moverwatch.state.Shipments;
import moverwatch.state.StageResults;
import moverwatch.state.TableEdits;
import moverwatch.state.Timetable;
import moverwatch.state.TrackedTables;
import moverwatch.workspace.Workspace;
import org.jspecify.annotations.Nullable;

/** Puts the parts together. Its components are the seams at which tests hand in a database, a workspace and a clock. */
public record Wiring(
        Database database,
        Supplier<Workspace> workspace,
        Function<Config, @Nullable Secret> hashKey,
        Clock clock,
        RandomGenerator random,
        Counters counters,
        Executor blockWriters) {

    /** With stored sets written on the caller's thread. */
    public Wiring(
            Database database,
            Supplier<Workspace> workspace,
            Function<Config, @Nullable Secret> hashKey,
            Clock clock,
            RandomGenerator random) {
        this(database, workspace, hashKey, clock, random, new Counters(), Runnable::run);
    }

    /** The same parts on another database, such as one that forgets what is done to it. */
    public Wiring on(Database other) {
        return new Wiring(other, workspace, hashKey, clock, random, counters, Runnable::run);
    }

    public Installation installation() {
        return new Installation(database);
    }

    public LeaseTable lease() {
        return new LeaseTable(database);
    }

    public TrackedTables tables() {
        return new TrackedTables(database);
    }

    public Shipments shipments() {
        return new Shipments(database);
    }

    public RuleProgress progress() {
        return new RuleProgress(database);
    }

    public EventReports reports() {
        return new EventReports(database);
    }

    public Chronicle chronicle() {
        return Chronicle.read(database);
    }

    public Decisions decisions() {
        return new Decisions(database, clock);
    }

    public Requests requests() {
        return new Requests(database, clock);
    }

    public StageResults results() {
        return new StageResults(database);
    }

    public Cdc cdc(Config config) {
        return new Cdc(database, config.serverTimeZone());
    }

    public Supplier<Survey> surveys(Config config) {
        return surveys(config, cdc(config));
    }

    private Supplier<Survey> surveys(Config config, Cdc cdc) {
        return () -> Survey.take(config.tables(), installation(), tables(), shipments(), baselines(), cdc);
    }

    public Baselines baselines() {
        return new Baselines(database);
    }

    public Heartbeat heartbeat(Cdc cdc) {
        return new Heartbeat(cdc, installation(), clock, random);
    }

    public Capturer capturer(Config config, Cdc cdc) {
        var capture = new TableCapture(
                config,
                cdc,
                installation(),
                tables(),
                shipments(),
                progress(),
                new Recoveries(database),
                baselines(),
                gaps(config));
        var witness =
                new Witness(config.tables(), surveys(config, cdc), cdc, workspace, installation(), new Forks(database));
        return new Capturer(surveys(config, cdc), capture, heartbeat(cdc), witness, clock);
    }

    public GapAcceptance gaps(Config config) {
        return new GapAcceptance(config, cdc(config), surveys(config), progress(), new Recoveries(database), random);
    }

    public RuleRegistry registry(Config config) {
        return new RuleRegistry(config, tables(), progress(), clock);
    }

    public Comparer comparer(Config config, Cdc cdc) {
        return new Comparer(baselines(), bodies(), past(config, cdc), cdc, clock);
    }

    public Reconciler reconciler(Config config, Cdc cdc) {
        return new Reconciler(
                config.reconcileEvery(),
                tables(),
                shipments(),
                baselines(),
                comparer(config, cdc),
                heartbeat(cdc),
                cdc,
                clock,
                random);
    }

    public RecordReader reader(Config config, Cdc cdc) {
        return new RecordReader(cdc, past(config, cdc), revealed(config), clock);
    }

    public Shipper shipper(Config config, Cdc cdc) {
        RecordReader reader = reader(config, cdc);
        return new Shipper(
                tables(),
                shipments(),
                reader,
                sender(config, reader),
                workspace.get().executor(),
                clock);
    }

    private PastTable past(Config config, Cdc cdc) {
        return new PastTable(cdc, heartbeat(cdc), revealed(config), clock);
    }

    private Supplier<@Nullable String> revealed(Config config) {
        Secret key = hashKey.apply(config);
        return () -> key == null ? null : key.reveal();
    }

    private Bodies bodies() {
        return new Bodies(new Blocks(database), blockWriters, clock, random);
    }

    public Sender sender(Config config, RecordReader reader) {
        return new Sender(reader, bodies(), workspace.get(), config.resends(), counters, clock, random);
    }

    public Confirmer confirmer(Config config) {
        return new Confirmer(config.resends(), workspace.get(), clock, random);
    }

    public Evaluator evaluator() {
        return new Evaluator(workspace.get(), clock);
    }

    public Judge judge() {
        return new Judge(
                evaluator(), new Arrivals(workspace.get()), shipments(), new Events(database), counters, clock);
    }

    public WaitingEvents waitingEvents() {
        return new WaitingEvents(reports(), installation());
    }

    public Deliverer deliverer(Config config) {
        var deliveries = new Deliveries(database);
        var brake = new Brake(
                new Limits(config, cdc(config)),
                deliveries,
                new BulkChanges(config, tables(), shipments(), progress(), deliveries, new Following(database)),
                clock);
        return new Deliverer(
                config,
                new ProcedureTrial(config.inbox(), database),
                deliveries,
                new PacedReleases(database),
                installation(),
                brake,
                waitingEvents(),
                counters,
                clock,
                random);
    }

    /** {@code daemonClock} must be this wiring's clock, so that a stop reaches every stage. */
    public Daemon daemon(Supplier<Config> config, Lease lease, DaemonClock daemonClock) {
        var background = new Background(workspace.get().executor(), daemonClock);
        var handOver = new HandOver(lease, workspace.get()::takeFailure, daemonClock);
        return new Daemon(config, this::stages, this::prepare, lease, handOver, background, counters, daemonClock);
    }

    private Stages stages(Config config) {
        Cdc cdc = cdc(config);
        var pruning = new Pruning(
                config,
                tables(),
                shipments(),
                progress(),
                new Events(database),
                baselines(),
                new Blocks(database),
                clock);
        var timetable = new Timetable(database);
        return new Stages(
                config,
                capturer(config, cdc),
                reconciler(config, cdc),
                registry(config),
                shipper(config, cdc),
                confirmer(config),
                new Detector(
                        tables(),
                        shipments(),
                        progress(),
                        installation().ownFiles(),
                        evaluator(),
                        judge(),
                        new Follower(
                                new Following(database),
                                evaluator(),
                                shipments(),
                                new Hashing(config, revealed(config)),
                                counters,
                                clock),
                        clock),
                new Schedule(config, new Events(database), new Following(database), clock),
                deliverer(config),
                new Bookkeeping(
                        config,
                        tables(),
                        shipments(),
                        results(),
                        reports(),
                        installation(),
                        new TableEdits(database),
                        progress(),
                        pruning),
                timetable,
                new Lull(config, database, cdc, timetable, reconciler(config, cdc), clock));
    }

    /** What comes before the stages in each cycle. */
    public void prepare() {
        var installer = new Installer(database);
        try {
            installer.requireCdc();
        } catch (Problem e) {
            // During maintenance the DBA may turn it off, and what was shipped before must still reach the inbox.
            if (e.code() != Code.CDC_OFF
                    || !installer.missing().isEmpty()
                    || installation()
                            .find()
                            .map(Installation.State::maintenanceSince)
                            .isEmpty()) {
                throw e;
            }
        }
        installer.install();
        installation().createIfMissing(random);
    }

    public void requireInstalled() {
        new Installer(database).requireCurrent();
    }

    /** For commands that look at CDC. */
    public Survey survey(Config config) {
        new Installer(database).requireCdc();
        return surveys(config).get();
    }
}
