package moverwatch.simulation;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Stream;
import moverwatch.capture.Survey;
import moverwatch.cdc.CapturePlan;
import moverwatch.change.Lsn;
import moverwatch.config.BuiltIns;
import moverwatch.config.Config;
import moverwatch.config.InboxConfig;
import moverwatch.config.RuleConfig;
import moverwatch.config.TableConfig;
import moverwatch.config.TableName;
import moverwatch.operate.Bounds;
import moverwatch.operate.Replay;
import moverwatch.run.Wiring;
import moverwatch.state.Decision;
import moverwatch.state.EventFilter;
import moverwatch.state.EventState;
import moverwatch.state.Installation;
import moverwatch.state.TrackedTable;

/** The people around the daemon: they edit the config, decide on events, replay, and run CDC's cleanup. */
final class Operator {
    private static final TableName PERSON = new TableName("dbo", "Person");
    private static final List<String> COLUMNS = List.of("Department", "Title", "LastName");
    private static final String RULE = BuiltIns.text(BuiltIns.RULE);
    private static final InboxConfig INBOX =
            new InboxConfig(BuiltIns.INBOX, BuiltIns.text(BuiltIns.INBOX), "EmpowerIDSystem");

    private final World world;
    private final Dice dice;
    private final Wiring store;
    private final boolean twoTables;
    private final Duration lookback;
    private final int brake;
    private int columns = 1;
    private int renames;

    Operator(World world) {
        this.world = world;
        dice = world.dice;
        store = new Wiring(world.database, () -> null, config -> null, world.clock, new Random(0));
        twoTables = dice.chance(0.25);
        lookback = Duration.ofHours(dice.chance(0.25) ? 1 : 0);
        brake = dice.chance(0.3) ? 4 : 1000;
    }

    Config config() {
        List<TableConfig> tables = Stream.of(
                        new TableConfig(PERSON, COLUMNS.subList(0, columns), List.of(), false),
                        new TableConfig(
                                new TableName("dbo", "BusinessRequestFlowEventType"),
                                List.of("Name"),
                                List.of(),
                                false))
                .limit(twoTables ? 2 : 1)
                .toList();
        return new Config(
                tables,
                List.of(new RuleConfig(
                        "movers-" + renames,
                        BuiltIns.RULE,
                        RULE,
                        tables.stream().map(TableConfig::name).toList(),
                        "Person Mover",
                        lookback,
                        false)),
                INBOX,
                Duration.ofSeconds(6),
                null,
                Duration.ofSeconds(2),
                Duration.ofSeconds(3),
                brake,
                null);
    }

    void act() {
        if (columns < COLUMNS.size() && dice.strikes(Mishap.COLUMN_ADDED, 0.1)) {
            columns++;
        }
        if (dice.strikes(Mishap.RULE_RENAMED, 0.1)) {
            renames++;
        }
        if (dice.chance(0.4)) {
            store.installation().setPaused(dice.strikes(Mishap.PAUSE, 0.25), decision());
        }
        if (dice.chance(0.4)) {
            release();
        }
        if (dice.chance(0.3)) {
            cleanUpBehindReader();
        }
    }

    /** Lets everything through that waits for a person. */
    void finish() {
        if (store.installation().find().filter(Installation.State::paused).isPresent()) {
            store.installation().setPaused(false, decision());
        }
        release();
    }

    /** As {@code replay --detect} over a random part of what CDC holds. */
    void replay(Wiring wiring) {
        Config config = config();
        Survey survey = wiring.survey(config);
        CapturePlan plan = survey.catalog().plan(config.tables().get(0));
        Optional<TrackedTable> table = survey.tracked(plan);
        Optional<Lsn> lowest = plan.lowWaterMark();
        Lsn highest = survey.server().maxLsn();
        if (table.isEmpty() || lowest.isEmpty() || lowest.get().isAfter(highest)) {
            return;
        }
        Lsn from = dice.chance(0.7) ? lowest.get() : table.get().checkpoint().max(lowest.get());
        new Replay(wiring, config).run(config.tables().get(0), Bounds.parse(from.toString(), highest.toString()), true);
        dice.met(Mishap.REPLAY);
    }

    private void release() {
        var held = new EventFilter(List.of(EventState.HELD), List.of(), List.of(), List.of(), List.of());
        if (store.decisions().release(held, decision()) > 0) {
            dice.met(Mishap.RELEASE);
        }
    }

    /** As close as it may come: up to the last commit that is read, confirmed and judged. */
    private void cleanUpBehindReader() {
        List<TrackedTable> tables = store.tables().all();
        if (tables.size() < config().tables().size() || !tables.stream().allMatch(TrackedTable::started)) {
            return;
        }
        Lsn done = Stream.concat(
                        tables.stream().map(TrackedTable::checkpoint),
                        store.shipments().unconfirmed().stream()
                                .map(shipment -> shipment.range().from()))
                .reduce(store.progress().positions().lowestInUse(), Lsn::min);
        byte[] mark = world.sql
                .select("SELECT MAX(start_lsn) FROM cdc.lsn_time_mapping WHERE start_lsn <= ?", done.bytes())
                .mapTo(byte[].class)
                .one();
        if (mark != null && dice.strikes(Mishap.CLEANUP, 1)) {
            world.server.controls().cleanUp(Lsn.of(mark));
        }
    }

    private Decision decision() {
        return new Decision("operator", "simulated", world.clock.now());
    }
}
