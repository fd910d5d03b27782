package moverwatch.simulation;

import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import moverwatch.capture.Survey;
import moverwatch.cdc.CapturePlan;
import moverwatch.change.Lsn;
import moverwatch.config.BrakeConfig;
import moverwatch.config.Config;
import moverwatch.config.TableConfig;
import moverwatch.operate.Bounds;
import moverwatch.operate.Overview;
import moverwatch.operate.Replay;
import moverwatch.run.Wiring;
import moverwatch.state.Decision;
import moverwatch.state.EventFilter;
import moverwatch.state.Installation;
import moverwatch.state.Positions;
import moverwatch.state.Shipment;
import moverwatch.state.TrackedTable;

/** The people around the daemon: they read its status, decide on events, replay, and run CDC's cleanup. */
final class Operator {
    private final World world;
    private final Dice dice;
    private final Wiring store;
    private final BrakeCheck brake;
    private final Set<SiteTable> withBaseline = EnumSet.noneOf(SiteTable.class);

    Operator(World world) {
        this.world = world;
        dice = world.dice;
        store = new Wiring(world.database, () -> null, config -> null, world.clock, new Random(0));
        brake = new BrakeCheck(world);
    }

    Overview status(Edition edition) {
        return Overview.of(edition.config(), store);
    }

    /** Whether no process works by an older config, and each rule has its place in each of its tables. */
    boolean seesInUse(Edition edition) {
        if (!world.worksBy(edition)) {
            return false;
        }
        List<TrackedTable> tracked = store.tables().all();
        Positions positions = store.progress().positions();
        return edition.duties().stream()
                .filter(duty -> duty.table() != SiteTable.MISTYPED)
                .allMatch(duty -> TrackedTable.named(duty.table().tableName(), tracked)
                        .filter(table ->
                                positions.of(edition.rules().get(duty.rule())).containsKey(table.id()))
                        .isPresent());
    }

    List<TrackedTable> tracked() {
        return store.tables().all();
    }

    List<Shipment> unconfirmed() {
        return store.shipments().unconfirmed();
    }

    /** As {@code status} shows it. */
    boolean seesBaseline(SiteTable table) {
        if (!withBaseline.contains(table)) {
            TrackedTable.named(table.tableName(), tracked())
                    .filter(known -> store.baselines().latest().stream().anyMatch(done -> done.tableId() == known.id()))
                    .ifPresent(known -> withBaseline.add(table));
        }
        return withBaseline.contains(table);
    }

    boolean isInMaintenance() {
        return store.installation().get().maintenanceSince() != null;
    }

    void act() {
        if (dice.chance(0.4)) {
            store.installation().setPaused(dice.strikes(Mishap.PAUSE, 0.25), decision());
        }
        if (dice.chance(world.plot == Plot.BAD_FEED ? 0.15 : 0.4)) {
            release();
            discard();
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
        discard();
    }

    /** As {@code replay --detect} over a random part of what CDC holds. */
    void replay(Wiring wiring) {
        Edition edition = world.editor.edition();
        Config config = edition.config();
        SiteTable chosen =
                dice.pick(edition.tables().stream().filter(SiteTable::hasMovers).toList());
        TableConfig configured = config.tables().stream()
                .filter(table -> table.name().equals(chosen.tableName()))
                .findFirst()
                .orElseThrow();
        Survey survey = wiring.survey(config);
        CapturePlan plan = survey.catalog().plan(configured);
        Optional<TrackedTable> table = survey.tracked(plan);
        Optional<Lsn> lowest = plan.lowWaterMark();
        Lsn highest = survey.server().maxLsn();
        if (table.isEmpty() || lowest.isEmpty() || lowest.get().isAfter(highest)) {
            return;
        }
        Lsn from = dice.chance(0.7) ? lowest.get() : table.get().checkpoint().max(lowest.get());
        world.duties.replaying(edition, chosen);
        new Replay(wiring, config).run(configured, Bounds.parse(from.toString(), highest.toString()), true);
        dice.met(Mishap.REPLAY);
    }

    private void release() {
        // No table here is large enough to lift a percentage above its least.
        BrakeConfig limits = world.editor.edition().config().brake();
        brake.check(limits.maxPercentPerHour() == null ? limits.maxEventsPerHour() : BrakeConfig.LEAST_BY_PERCENT);
        // Those that are settling are mostly left to it.
        boolean takenBack = dice.strikes(Mishap.DISCARD_TAKEN_BACK, 0.2);
        List<Outlets.Waiting> events = takenBack ? world.outlets.waiting() : world.outlets.held();
        Integer perHour = dice.strikes(Mishap.PACED_RELEASE, 0.3) ? 3600 : null;
        if (!events.isEmpty()) {
            if (takenBack) {
                store.decisions().discard(only(events), decision());
            }
            store.decisions().release(only(events), perHour, decision());
            world.waits.noteReleased(events);
            dice.note("released " + events);
            dice.met(Mishap.RELEASE);
        }
        List<Outlets.Waiting> paced = dice.isCalm()
                ? world.outlets.waiting().stream()
                        .filter(Outlets.Waiting::released)
                        .toList()
                : List.of();
        if (!paced.isEmpty()) {
            store.decisions().release(only(paced), null, decision());
        }
    }

    /** For good: what looks like a bad feed, or else all that waits. */
    void discardFeed() {
        boolean all = dice.chance(0.3);
        List<Outlets.Waiting> events = world.outlets.waiting().stream()
                .filter(event -> !event.released())
                .filter(event -> all
                        || event.mover().to().isBlank()
                        || event.mover().to().equals(Feed.WRONG))
                .toList();
        if (!events.isEmpty()) {
            store.decisions().discard(only(events), decision());
            world.waits.noteDiscarded(events);
            dice.note("discarded " + events);
            dice.met(world.feed.awaitsRefill() ? Mishap.DISCARD_BEFORE_REFILL : Mishap.DISCARD_AFTER_REFILL);
        }
    }

    private static EventFilter only(List<Outlets.Waiting> events) {
        List<Long> ids = events.stream().map(Outlets.Waiting::id).toList();
        return new EventFilter(List.of(), List.of(), ids, List.of(), List.of());
    }

    private void discard() {
        List<Long> ids = world.outlets.unusable();
        if (!ids.isEmpty()) {
            store.decisions().discard(new EventFilter(List.of(), List.of(), ids, List.of(), List.of()), decision());
            dice.met(Mishap.DISCARD);
        }
    }

    /** As close as it may come: up to the last commit that is read, confirmed and judged, also by what is to return. */
    private void cleanUpBehindReader() {
        List<TrackedTable> tables = store.tables().all();
        boolean unread = Stream.of(SiteTable.values())
                .anyMatch(table -> table != SiteTable.MISTYPED
                        && TrackedTable.named(table.tableName(), tables)
                                .filter(TrackedTable::started)
                                .isEmpty()
                        && world.workload.isCaptured(table));
        if (unread) {
            return;
        }
        List<String> names =
                Stream.of(SiteRule.values()).map(world.editor::nameOf).toList();
        Lsn done = Stream.of(
                        tables.stream().map(TrackedTable::checkpoint),
                        store.shipments().unconfirmed().stream()
                                .map(shipment -> shipment.range().from()),
                        store.progress().positions().all().stream()
                                .filter(position -> position.leftAt() == null || names.contains(position.ruleName()))
                                .map(Positions.Position::progressLsn))
                .flatMap(Function.identity())
                .reduce(Lsn.MAX, Lsn::min);
        byte[] mark = world.sql
                .select("SELECT MAX(start_lsn) FROM cdc.lsn_time_mapping WHERE start_lsn <= ?", done.bytes())
                .mapTo(byte[].class)
                .one();
        if (mark != null && dice.strikes(Mishap.CLEANUP, 1)) {
            world.server.controls().cleanUp(Lsn.of(mark));
        }
    }

    Decision decision() {
        return new Decision("operator", "simulated", world.clock.now());
    }
}
