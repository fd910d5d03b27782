package moverwatch.ship;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.random.RandomGenerator;
import moverwatch.base.Clock;
import moverwatch.base.Code;
import moverwatch.base.Findings;
import moverwatch.base.Log;
import moverwatch.base.Problem;
import moverwatch.base.Text;
import moverwatch.config.Config;
import moverwatch.config.TableConfig;
import moverwatch.state.Shipment;
import moverwatch.state.Store;
import moverwatch.state.TrackedTable;
import moverwatch.workspace.Workspace;

/** The second stage: confirms what the workspace shows whole, and has the rest sent again, but not without end. */
public final class Confirmer {
    /** After so many sends of one shipment it is no longer chance. */
    private static final int SENDS_BEFORE_ALARM = 3;

    private static final int MOST_DOUBLINGS = 16;

    private final Config config;
    private final Store store;
    private final Shipper shipper;
    private final Workspace workspace;
    private final Clock clock;
    private final RandomGenerator random;
    private Instant nextProbe = Instant.MIN;

    public Confirmer(Config config, Store store, Shipper shipper, Sender sender, RandomGenerator random) {
        this.config = config;
        this.store = store;
        this.shipper = shipper;
        this.random = random;
        workspace = sender.workspace();
        clock = sender.clock();
    }

    /** The unconfirmed shipments of configured tables. Those of a table that left the config wait for its return. */
    public List<Shipment> unconfirmed() {
        List<Shipment> all = store.shipments().unconfirmed();
        Set<Integer> tables = all.isEmpty() ? Set.of() : configuredTables().keySet();
        return all.stream()
                .filter(shipment -> tables.contains(shipment.tableId()))
                .toList();
    }

    public void confirmAll(String source, Findings findings) {
        List<Shipment> sent = unconfirmed().stream()
                .filter(shipment -> shipment.state() == Shipment.State.SENT)
                .toList();
        Map<String, Long> seen = new Arrivals(workspace).of(source, sent);
        List<Shipment> overdue = new ArrayList<>();
        for (Shipment shipment : sent) {
            clock.keepAlive();
            if (shipment.isWholeIn(seen)) {
                store.shipments().save(shipment.in(Shipment.State.CONFIRMED));
                findings.forget(subject(shipment));
            } else if (hasWaited(shipment, 1)) {
                overdue.add(shipment);
            }
        }
        boolean losing = reportLosing(overdue, seen, findings);
        List<Shipment> due = overdue.stream()
                .filter(shipment -> hasWaited(shipment, 1L << Math.min(shipment.sends() - 1, MOST_DOUBLINGS)))
                .toList();
        resend(losing && !due.isEmpty() ? sentBeforeAProbeGotThrough(due) : due, seen, findings);
    }

    private void resend(List<Shipment> shipments, Map<String, Long> seen, Findings findings) {
        // What stops one of a table's shipments would stop the others too, each after its own retries.
        Set<Integer> failing = new HashSet<>();
        for (Shipment shipment : shipments) {
            if (failing.contains(shipment.tableId())) {
                continue;
            }
            TableConfig table = requireNonNull(configuredTables().get(shipment.tableId()));
            if (findings.attempt(subject(shipment), () -> shipper.resend(table, shipment))) {
                Log.warn(
                        Code.SHIPMENT_SHORT,
                        shortfall(shipment, seen) + ", so it was sent again from " + table.name() + ".");
            } else if (findings.mayPass(subject(shipment))) {
                failing.add(shipment.tableId());
            }
        }
    }

    public static String subject(Shipment shipment) {
        return "Shipment " + shipment.tableId() + "-" + shipment.range().from().hex();
    }

    private Map<Integer, TableConfig> configuredTables() {
        List<TrackedTable> tracked = store.tables().all();
        Map<Integer, TableConfig> tables = new HashMap<>();
        config.tables()
                .forEach(table ->
                        TrackedTable.named(table.name(), tracked).ifPresent(row -> tables.put(row.id(), table)));
        return tables;
    }

    private boolean hasWaited(Shipment shipment, long times) {
        return !clock.now().isBefore(shipment.sentAt().plus(config.resendAfter().multipliedBy(times)));
    }

    private boolean reportLosing(List<Shipment> overdue, Map<String, Long> seen, Findings findings) {
        Shipment worst = overdue.stream()
                .filter(shipment -> shipment.sends() >= SENDS_BEFORE_ALARM)
                .findFirst()
                .orElse(null);
        if (worst == null) {
            return false;
        }
        findings.alarm(
                subject(worst),
                new Problem(
                        Code.WORKSPACE_LOSING,
                        shortfall(worst, seen) + " after " + worst.sends()
                                + " sends. Check the workspace's daily cap, and that the data"
                                + " collection rule declares every column and writes to this workspace; `moverwatch check` names a missing column."
                                + " Nothing is sent again until a probe record gets through."));
        return true;
    }

    /** Re-sends are paid for, so into a workspace that loses everything goes only one small record per resendAfter. */
    private List<Shipment> sentBeforeAProbeGotThrough(List<Shipment> due) {
        Instant oldest = Collections.min(due.stream().map(Shipment::sentAt).toList());
        Instant through = Probe.lastThrough(workspace, oldest).orElse(oldest);
        List<Shipment> cleared = due.stream()
                .filter(shipment -> shipment.sentAt().isBefore(through))
                .toList();
        if (cleared.size() < due.size() && !clock.now().isBefore(nextProbe)) {
            nextProbe = Probe.send(workspace, random, clock.now()).sentAt().plus(config.resendAfter());
        }
        return cleared;
    }

    private static String shortfall(Shipment shipment, Map<String, Long> seen) {
        return "The workspace shows " + seen.getOrDefault(shipment.id(), 0L) + " of the "
                + Text.count(shipment.contents().changes(), "change") + " of shipment " + shipment.id();
    }
}
