package moverwatch.simulation;

import java.sql.Connection;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import moverwatch.base.Problem;
import moverwatch.base.Stopped;
import moverwatch.db.Database;
import moverwatch.run.CycleReport;
import moverwatch.sandbox.db.Controls;
import moverwatch.sandbox.db.SandboxDatabase;
import moverwatch.sandbox.workspace.FakeWorkspace;
import moverwatch.state.EventState;
import moverwatch.testing.TestClock;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;

/**
 * One run, on one thread. Everything else happens between two steps of whichever process is working, so a frozen process
 * is one that waits further up the call stack.
 */
final class World implements AutoCloseable {
    private static final int STEPS_WITH_FAULTS = 350;
    private static final int CYCLES_TO_SETTLE = 10;

    final TestClock clock = new TestClock(Instant.parse("2027-03-01T08:00:00Z"));
    final SandboxDatabase server = SandboxDatabase.inMemory(clock);
    final Deque<Connection> idleConnections = new ArrayDeque<>();
    final Dice dice;
    final Sabotage sabotage;
    final Weather weather;
    final FakeWorkspace azure;
    final Handle sql;
    final Database database;
    final Operator operator;
    final Workload workload;
    private final List<Replica> replicas = List.of(new Replica("a", this), new Replica("b", this));
    private Replica looping;
    private boolean replaying;
    private boolean captured;
    private int steps;

    World(long seed, Dice dice, Sabotage sabotage) {
        this.dice = dice;
        this.sabotage = sabotage;
        weather = new Weather(seed, dice);
        azure = new FakeWorkspace(clock, weather.faults);
        sql = Jdbi.open(server.dataSource());
        database = new Database(server.dataSource());
        operator = new Operator(this);
        boolean paging = dice.chance(0.03);
        if (paging) {
            weather.faults.resultLimits(90, 64_000_000);
        }
        workload = new Workload(sql, dice, paging ? 100 : 3 + dice.below(5));
        server.controls().freshStart(dice.pick(List.of(Controls.FreshStart.values())));
    }

    void suffer() {
        while (steps < STEPS_WITH_FAULTS) {
            Replica replica = dice.pick(replicas);
            looping = dice.chance(0.5) ? replica : null;
            if (looping != null) {
                replica.loop();
            } else {
                replica.cycle();
            }
        }
        looping = null;
    }

    /** Ends every fault. Returns what is still unfinished after some more cycles, ten minutes apart. */
    List<String> settle() {
        dice.calm();
        weather.clear();
        server.controls().captureLag(Duration.ZERO);
        Replica replica = dice.pick(replicas);
        List<String> unfinished = List.of();
        for (int cycle = 0; cycle < CYCLES_TO_SETTLE; cycle++) {
            clock.advance(Duration.ofMinutes(10));
            server.capture();
            if (isCaptured()) {
                operator.finish();
            }
            Optional<CycleReport> report = replica.cycle();
            if (report.filter(World::isFinished).isPresent()) {
                return List.of();
            }
            unfinished = List.of("never settled: " + report);
        }
        return unfinished;
    }

    private static boolean isFinished(CycleReport report) {
        return report.isComplete() && report.measurements().events(EventState.HELD) == 0;
    }

    /** What may happen while a process is between two steps and outside a transaction. */
    void between(Node node, int danger) {
        clock.advance(dice.upTo(Duration.ofMillis(10)));
        if (dice.isCalm()) {
            return;
        }
        // What is written before CDC is enabled is no part of the promise.
        if (!isCaptured()) {
            return;
        }
        if (++steps >= STEPS_WITH_FAULTS) {
            if (looping != null && looping.runs(node)) {
                node.daemonClock.stop();
            }
            return;
        }
        goOn();
        if (dice.strikes(Mishap.CLEAN_STOP, 0.002)) {
            node.daemonClock.stop();
        }
        Optional<Replica> other =
                replicas.stream().filter(replica -> !replica.isBusy()).findFirst();
        if (other.isPresent() && dice.strikes(Mishap.FREEZE, 0.003 * danger)) {
            clock.advance(dice.upTo(Duration.ofSeconds(8)));
            for (int cycles = 1 + dice.below(2); cycles > 0; cycles--) {
                other.get().cycle();
            }
        }
        if (!replaying && dice.chance(0.003)) {
            replay();
        }
    }

    private void goOn() {
        if (dice.chance(0.06)) {
            workload.transaction();
        }
        if (dice.chance(0.12)) {
            server.capture();
        }
        if (dice.chance(0.02)) {
            operator.act();
        }
        if (dice.chance(0.008)) {
            weather.change();
        }
        if (dice.chance(0.01)) {
            server.controls()
                    .captureLag(
                            dice.strikes(Mishap.CAPTURE_LAG, 0.3) ? dice.upTo(Duration.ofSeconds(8)) : Duration.ZERO);
        }
    }

    private void replay() {
        replaying = true;
        try {
            operator.replay(new Node("replay", this).wiring);
        } catch (Crash | Stopped | Problem e) {
            dice.note("The replay ended early.");
        } finally {
            replaying = false;
        }
    }

    private boolean isCaptured() {
        captured = captured
                || sql.select("SELECT COUNT(*) FROM cdc.change_tables WHERE source_object_id = OBJECT_ID('dbo.Person')")
                                .mapTo(int.class)
                                .one()
                        > 0;
        return captured;
    }

    List<String> shipmentIds() {
        return sql.select("SELECT ShipmentId FROM dbo.ChangeStreaming_Shipments")
                .mapTo(String.class)
                .list();
    }

    @Override
    public void close() {
        // H2's shutdown can wait two minutes for a session that is still open.
        sql.close();
        idleConnections.forEach(connection -> Jdbi.open(() -> connection).close());
        server.close();
    }
}
