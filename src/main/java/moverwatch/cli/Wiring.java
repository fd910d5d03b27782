package moverwatch.cli;

import java.util.function.Function;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import moverwatch.base.Clock;
import moverwatch.cdc.Cdc;
import moverwatch.config.Config;
import moverwatch.config.Secret;
import moverwatch.db.Database;
import moverwatch.deliver.Deliverer;
import moverwatch.detect.Detector;
import moverwatch.detect.Evaluator;
import moverwatch.detect.Roster;
import moverwatch.run.Daemon;
import moverwatch.run.DaemonClock;
import moverwatch.run.Lease;
import moverwatch.run.Replay;
import moverwatch.run.Stages;
import moverwatch.schema.Installer;
import moverwatch.ship.Confirmer;
import moverwatch.ship.GapAcceptance;
import moverwatch.ship.RecordReader;
import moverwatch.ship.Sender;
import moverwatch.ship.Shipper;
import moverwatch.ship.Survey;
import moverwatch.state.Store;
import moverwatch.workspace.Workspace;
import org.jspecify.annotations.Nullable;

/** Puts the parts together. Its components are the seams at which tests hand in a database, a workspace and a clock. */
public record Wiring(
        Database database,
        Supplier<Workspace> workspace,
        Function<Config, @Nullable Secret> hashKey,
        Clock clock,
        RandomGenerator random) {

    public Store store() {
        return Store.in(database);
    }

    public Cdc cdc(Config config) {
        return new Cdc(database, config.serverTimeZone());
    }

    public RecordReader reader(Config config) {
        Secret key = hashKey.apply(config);
        return new RecordReader(cdc(config), () -> key == null ? null : key.reveal(), clock);
    }

    public Sender sender(Config config) {
        return new Sender(reader(config), workspace.get());
    }

    public Evaluator evaluator() {
        return new Evaluator(workspace.get(), clock);
    }

    public Stages stages(Config config) {
        Store store = store();
        Sender sender = sender(config);
        var shipper = new Shipper(config, store, sender, random);
        return new Stages(
                config,
                store,
                new Roster(config, store),
                shipper,
                new Confirmer(config, store, shipper, sender, random),
                new Detector(config, store, evaluator()),
                new Deliverer(config, store, clock, random));
    }

    public Replay replay(Config config) {
        return new Replay(stages(config), sender(config), evaluator(), random);
    }

    public GapAcceptance gaps(Config config) {
        return new GapAcceptance(config, cdc(config), store(), random);
    }

    /** {@code clock} must be this wiring's clock, so that a stop reaches every stage. */
    public Daemon daemon(Supplier<Config> config, Lease lease, DaemonClock clock) {
        return new Daemon(config, this::stages, this::prepare, lease, clock);
    }

    /** The first two steps of a cycle. */
    public void prepare() {
        var installer = new Installer(database);
        installer.requireCdc();
        installer.install();
        store().installation().createIfMissing(random);
    }

    void requireInstalled() {
        new Installer(database).requireCurrent();
    }

    /** For commands that look at CDC. */
    Survey survey(Config config) {
        new Installer(database).requireCdc();
        return Survey.take(config, cdc(config), store());
    }
}
