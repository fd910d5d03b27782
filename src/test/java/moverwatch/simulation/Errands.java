package moverwatch.simulation;

import java.util.List;
import java.util.function.Consumer;
import moverwatch.base.Problem;
import moverwatch.base.Stopped;
import moverwatch.config.Config;
import moverwatch.config.TableConfig;
import moverwatch.operate.Maintenance;
import moverwatch.operate.Reconciling;
import moverwatch.run.Wiring;

/** {@code maintenance} and {@code reconcile}, each a process of its own beside the replicas. One runs at a time. */
final class Errands {
    private final World world;
    private final Dice dice;
    private boolean running;

    Errands(World world) {
        this.world = world;
        dice = world.dice;
    }

    boolean isRunning() {
        return running;
    }

    void act() {
        if (running) {
            return;
        }
        Config config = world.editor.edition().config();
        TableConfig table = dice.pick(config.tables());
        if (world.operator.isInMaintenance()) {
            if (dice.chance(0.6)) {
                endMaintenance();
            }
        } else if (dice.strikes(Mishap.RECONCILE, 0.12)) {
            run("reconcile", wiring -> new Reconciling(wiring, config).run(List.of(table)));
        } else if (dice.strikes(Mishap.DRY_RUN, 0.04)) {
            run(
                    "dry-run",
                    wiring -> new Reconciling(wiring, config).preview(table, difference -> {
                        if (!world.dba.hasLostChanges()) {
                            world.complain(Breach.FALSE_DIFFERENCE, difference.toString());
                        }
                    }));
        } else if (world.dba.mayLose() && dice.strikes(Mishap.MAINTENANCE_ASKED, 0.12)) {
            world.dba.expectLoss();
            // It takes so many steps that it would seldom get to its end.
            if (dice.chance(0.6)) {
                dice.sparing(this::beginMaintenance);
            } else {
                beginMaintenance();
            }
            world.dba.work();
        }
    }

    void finish() {
        if (world.operator.isInMaintenance()) {
            endMaintenance();
        }
    }

    /** When all is done. A baseline that has gone wrong would otherwise show only if a gap followed. */
    void requireTrueBaselines() {
        Config config = world.editor.edition().config();
        var reconciling = new Reconciling(new Node("last-look", null, world).wiring, config);
        try {
            reconciling.preview(
                    dice.pick(config.tables()),
                    difference -> world.complain(Breach.FALSE_DIFFERENCE, difference.toString()));
        } catch (Problem e) {
            world.complain(Breach.NEVER_SETTLED, e.getMessage());
        }
    }

    private void beginMaintenance() {
        run("maintenance-begin", wiring -> {
            new Maintenance(wiring, world.editor.edition().config()).begin(world.operator.decision());
            dice.met(Mishap.MAINTENANCE);
        });
    }

    private void endMaintenance() {
        Config config = world.editor.edition().config();
        run("maintenance-end", wiring -> {
            if (new Maintenance(wiring, config).end(world.operator.decision()).isEmpty()) {
                new Reconciling(wiring, config).run(config.tables());
            }
        });
    }

    private void run(String name, Consumer<Wiring> command) {
        running = true;
        try {
            command.accept(new Node(name, null, world).workingBy(world.editor.edition()).wiring);
        } catch (Crash | Stopped | Problem e) {
            dice.note(name + " ended early: " + e.getMessage());
        } finally {
            running = false;
        }
    }
}
