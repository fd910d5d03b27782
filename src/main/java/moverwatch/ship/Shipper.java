package moverwatch.ship;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.random.RandomGenerator;
import moverwatch.base.Code;
import moverwatch.base.Digest;
import moverwatch.base.Findings;
import moverwatch.base.Pending;
import moverwatch.base.Problem;
import moverwatch.base.Progress;
import moverwatch.cdc.CaptureInstance;
import moverwatch.cdc.CapturePlan;
import moverwatch.cdc.Cdc;
import moverwatch.cdc.RunMode;
import moverwatch.cdc.ServerFacts;
import moverwatch.change.Lsn;
import moverwatch.change.LsnRange;
import moverwatch.config.Config;
import moverwatch.config.TableConfig;
import moverwatch.state.RuleProgress;
import moverwatch.state.Shipment;
import moverwatch.state.Store;
import moverwatch.state.TrackedTable;

/** The first stage: sends every tracked table's changes from its checkpoint up to max LSN. */
public final class Shipper {
    // Doubling from one to the other outlasts the five seconds between two scans of a capture job.
    private static final Duration FIRST_WAIT = Duration.ofMillis(100);
    private static final Duration LAST_WAIT = Duration.ofMillis(3200);

    /** While one shipment waits for the database or for its last uploads, the other keeps the CPU busy. */
    private static final int UNDER_WAY = 2;

    private final Config config;
    private final Cdc cdc;
    private final Store store;
    private final Sender sender;
    private final Instances instances;
    private final FirstRead firstRead;
    private final RandomGenerator random;
    private final AtomicLong changesSent = new AtomicLong();

    public Shipper(Config config, Store store, Sender sender, RandomGenerator random) {
        this.config = config;
        this.store = store;
        this.sender = sender;
        this.random = random;
        cdc = sender.reader().cdc();
        instances = new Instances(config, cdc, store);
        firstRead = new FirstRead(config.startAt(), cdc);
    }

    public static String subject(TableConfig table) {
        return "Table " + table.name();
    }

    public long changesSent() {
        return changesSent.get();
    }

    public Survey survey() {
        return Survey.take(config, cdc, store);
    }

    public void shipAll(Survey survey, Findings findings) {
        List<TableConfig> fresh = ship(config.tables(), survey, findings);
        // Until a new table has its first low-water mark, there is no checkpoint by which to notice a gap.
        for (Duration wait = FIRST_WAIT;
                !fresh.isEmpty() && wait.compareTo(LAST_WAIT) <= 0;
                wait = wait.multipliedBy(2)) {
            sender.clock().sleep(wait);
            Survey later = survey();
            List<TableConfig> marked =
                    fresh.stream().filter(table -> !awaitsMark(table, later)).toList();
            ship(marked, later, findings);
            fresh = fresh.stream().filter(table -> !marked.contains(table)).toList();
        }
    }

    private static boolean awaitsMark(TableConfig table, Survey survey) {
        return survey.catalog().tables().stream()
                .filter(found -> found.name().matches(table.name()))
                .flatMap(found -> found.instances().stream())
                .anyMatch(instance -> instance.start() == null);
    }

    /** Returns the tables that were seen for the first time and could not start yet. */
    private List<TableConfig> ship(List<TableConfig> tables, Survey survey, Findings findings) {
        List<TrackedTable> idle = new ArrayList<>();
        List<TableConfig> fresh = new ArrayList<>();
        for (TableConfig table : tables) {
            sender.clock().keepAlive();
            findings.attempt(
                    subject(table),
                    () -> ship(survey.catalog().plan(table), survey, findings).ifPresent(moved -> {
                        idle.add(moved);
                        if (!moved.started() && moved.revision() == 0) {
                            fresh.add(table);
                        }
                    }));
        }
        store.tables().saveAll(idle);
        return fresh;
    }

    /** Returns the table if its checkpoint has yet to be moved over a range without changes. */
    private Optional<TrackedTable> ship(CapturePlan surveyed, Survey survey, Findings findings) {
        ServerFacts server = survey.server();
        // This comes before any check for a gap, so that capturing resumes while the gap waits for an operator.
        CapturePlan plan = instances.provide(surveyed, survey, findings);
        TrackedTable table = survey.tracked(plan).orElse(null);
        if (table == null) {
            firstRead.requireChoice(plan);
            table = store.tables().add(survey.identity(plan, Lsn.ZERO), firstRead.startTime(server));
        }
        Problem.throwIfPresent(new Continuity(server, plan, table).breach());
        List<Shipment> unconfirmed = survey.unconfirmed(table);
        if (!table.name().equals(plan.name())) {
            Lsn judged = RuleProgress.judged(
                    plan.config().name(), config.rules(), store.rules().all());
            table = store.recoveries().rename(survey.identify(table, plan), judged);
            unconfirmed = store.shipments().unconfirmed();
        } else if (!table.equals(survey.identify(table, plan))) {
            table = store.tables().save(survey.identify(table, plan));
        }
        if (!table.started()) {
            TrackedTable next = firstRead.attempt(plan, table, server, findings);
            if (!next.started()) {
                return Optional.of(next);
            }
            table = store.tables().save(survey.identify(next, plan));
            Problem.throwIfPresent(new Continuity(server, plan, table).breach());
        }
        Feed feed = sender.reader().feed(survey.source(), table.id(), plan);
        try {
            table = finishInterrupted(feed, new Continuity(server, plan, table), unconfirmed, findings);
            table = drain(feed, table, server.maxLsn());
        } catch (Problem e) {
            throw withFacts(e, plan.config());
        }
        if (plan.equals(surveyed)) {
            instances.dropSpare(plan, table, survey, findings);
        }
        TrackedTable caughtUp = survey.identify(table.at(server.maxLsn(), server.maxLsnTime()), plan);
        return table.checkpoint().isAfter(server.maxLsn()) || caughtUp.equals(table)
                ? Optional.empty()
                : Optional.of(caughtUp);
    }

    /** A read that cleanup cut short cannot tell how much is gone, but a new look can. */
    private Problem withFacts(Problem failure, TableConfig table) {
        if (failure.code() != Code.GAP && failure.code() != Code.CHANGE_TABLE_DAMAGED) {
            return failure;
        }
        Survey survey = survey();
        return survey.obstacle(survey.catalog().plan(table)).orElse(failure);
    }

    private TrackedTable finishInterrupted(
            Feed feed, Continuity continuity, List<Shipment> unconfirmed, Findings findings) {
        TrackedTable table = continuity.table();
        for (Shipment shipment : unconfirmed) {
            if (shipment.tableId() == table.id() && shipment.state() == Shipment.State.OPEN) {
                Optional<Problem> lost = continuity.lost(shipment);
                if (lost.isPresent()) {
                    findings.alarm(shipment.id(), lost.get());
                } else {
                    table = close(table, sendAgain(feed, shipment));
                }
            }
        }
        return table;
    }

    /** The checkpoint follows the shipments in their order, whichever is through first. */
    private TrackedTable drain(Feed feed, TrackedTable start, Lsn maxLsn) {
        List<Cdc.Cut> cuts = sender.reader()
                .cuts(feed.plan(), new LsnRange(start.checkpoint().next(), maxLsn));
        if (cuts.isEmpty()) {
            return start;
        }
        Progress progress = sender.reader().progress("Shipping", feed.plan(), cuts);
        // This moves the checkpoint only over the empty end of an instance that is handing over.
        TrackedTable table = start.at(cuts.get(0).segment().range().from().previous(), start.checkpointTime());
        Deque<Pending<Shipment>> underWay = new ArrayDeque<>();
        try {
            for (Cdc.Cut cut : cuts) {
                if (underWay.size() == UNDER_WAY) {
                    table = close(table, underWay.remove().await());
                }
                CapturePlan.Segment segment = cut.segment();
                Instant now = sender.clock().now();
                Shipment shipment = Shipment.open(
                        table.id(),
                        segment.range(),
                        Digest.randomId(random),
                        feed.shape(segment.instance()),
                        Objects.requireNonNullElse(table.checkpointTime(), now),
                        now);
                table = store.shipments().open(table, shipment);
                underWay.add(
                        sender.workspace().ahead(() -> send(feed, shipment, segment, RunMode.AUTOMATIC, progress)));
            }
            while (!underWay.isEmpty()) {
                table = close(table, underWay.remove().await());
            }
            return table;
        } finally {
            underWay.forEach(Pending::abandon);
        }
    }

    /** Sends a shipment that the workspace has not shown whole, or throws if CDC cannot supply it any more. */
    void resend(TableConfig tableConfig, Shipment shipment) {
        Survey survey = survey();
        CapturePlan plan = survey.catalog().plan(tableConfig);
        var continuity =
                new Continuity(survey.server(), plan, survey.tracked(plan).orElseThrow());
        Problem.throwIfPresent(continuity.restore().or(() -> continuity.lost(shipment)));
        store.shipments().save(sendAgain(sender.reader().feed(survey.source(), shipment.tableId(), plan), shipment));
    }

    private Shipment sendAgain(Feed feed, Shipment stored) {
        CaptureInstance instance = feed.plan().instanceAt(stored.range().from()).orElseThrow();
        String shape = feed.shape(instance);
        Shipment shipment = shape.equals(stored.shape())
                ? stored
                : store.shipments().save(stored.reshaped(Digest.randomId(random), shape));
        Progress progress = sender.reader().progress("Sending again", feed.plan(), List.of());
        return send(
                feed, shipment, new CapturePlan.Segment(instance, shipment.range()), RunMode.CUSTOM_RANGE, progress);
    }

    private Shipment send(Feed feed, Shipment shipment, CapturePlan.Segment segment, RunMode mode, Progress progress) {
        Shipment.Contents contents = sender.send(feed, segment, mode, shipment.id(), progress);
        changesSent.addAndGet(contents.changes());
        return shipment.sent(contents, sender.clock().now());
    }

    private TrackedTable close(TrackedTable table, Shipment shipment) {
        Lsn end = shipment.range().to();
        return store.shipments()
                .close(
                        end.isAfter(table.checkpoint())
                                ? table.at(end, shipment.contents().lastCommit())
                                : table,
                        shipment);
    }
}
