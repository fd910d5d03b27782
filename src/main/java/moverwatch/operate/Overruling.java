package moverwatch.operate;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import moverwatch.base.Code;
import moverwatch.base.Log;
import moverwatch.base.Problem;
import moverwatch.base.Text;
import moverwatch.config.Config;
import moverwatch.config.TableConfig;
import moverwatch.config.TableName;
import moverwatch.run.Wiring;
import moverwatch.schema.Installer;
import moverwatch.state.Decision;
import moverwatch.state.Decisions;
import moverwatch.state.EventFilter;
import moverwatch.state.Recoveries;
import moverwatch.state.Requests;
import moverwatch.state.Shipment;
import moverwatch.state.Stage;
import moverwatch.state.StageResult;
import moverwatch.state.StageResults;
import moverwatch.state.Status;
import moverwatch.state.Task;
import moverwatch.state.TrackedTable;
import org.jspecify.annotations.Nullable;

/** An operator's decisions. Each is recorded, and brings the stored account up to date without waiting for a cycle. */
public record Overruling(Wiring wiring) {
    /** Returns the number of events. */
    public int release(EventFilter filter, @Nullable Integer perHour, Decision decision) {
        return onEvents(wiring.decisions().release(filter, perHour, decision));
    }

    public Decisions.Outcome discard(EventFilter filter, Decision decision) {
        Decisions.Outcome outcome = wiring.decisions().discard(filter, decision);
        onEvents(outcome.events());
        return outcome;
    }

    public int retry(EventFilter filter, Decision decision) {
        return wiring.decisions().retry(filter, decision);
    }

    public Requests.Roll raise(String eventType, List<String> subjects, Decision decision) {
        Requests.Roll roll = wiring.requests().raise(eventType, subjects, decision);
        onEvents(roll.fresh().size());
        return roll;
    }

    public void setPaused(boolean paused, Decision decision) {
        wiring.installation().createIfMissing(wiring.random());
        wiring.installation().setPaused(paused, decision);
        refreshDelivery();
    }

    /** Returns what was accepted, or nothing when the table has no gap. */
    public List<String> acceptGap(Config config, TableConfig table, Decision decision) {
        new Installer(wiring.database()).requireCdc();
        boolean bridgingFailed = Optional.ofNullable(wiring.results().all().get(Task.of(Stage.CAPTURE, table.name())))
                .filter(entry -> entry.result().isStalled())
                .flatMap(entry -> entry.status().blockedBy())
                .filter(problem -> Set.of(Code.GAP, Code.DATABASE_RESTORED, Code.INTERNAL_ERROR)
                        .contains(problem.code()))
                .isPresent();
        List<String> accepted = wiring.gaps(config).accept(table, bridgingFailed, decision);
        if (!accepted.isEmpty()) {
            awaitDaemon(table.name(), Set.of(Stage.CAPTURE, Stage.SHIP, Stage.CONFIRM));
        }
        return accepted;
    }

    /** Lets the rules go on with as much of a shipment as has arrived. Returns the facts that were recorded. */
    public String giveUp(String shipmentId, Decision decision) {
        Shipment shipment = unconfirmed(shipmentId);
        TrackedTable table = tableOf(shipment);
        if (shipment.range().from().isAfter(table.checkpoint().next())) {
            throw new Problem(
                    Code.USAGE,
                    "An earlier shipment of " + table.name()
                            + " has yet to be sent, and may be all that holds this one back."
                            + " `moverwatch status` names it.");
        }
        String facts = "Shipment " + shipment.id() + " of " + table.name() + ", " + shipment.range()
                + ", committed from " + shipment.contents().firstCommit() + " on, with up to "
                + Text.count(shipment.contents().changes(), "change") + ".";
        new Recoveries(wiring.database())
                .decide("give-up", table, shipment.in(Shipment.State.ACCEPTED), facts, decision);
        awaitDaemon(table.name(), Set.of(Stage.SHIP, Stage.CONFIRM));
        return facts;
    }

    /** Has the next cycle send a shipment again, whatever wait it was in. */
    public void retry(String shipmentId, Decision decision) {
        Shipment shipment = unconfirmed(shipmentId);
        TrackedTable table = tableOf(shipment);
        new Recoveries(wiring.database())
                .decide("retry", table, shipment.dueAt(decision.at(), 0), "Shipment " + shipment.id(), decision);
        awaitDaemon(table.name(), Set.of(Stage.SHIP));
    }

    private Shipment unconfirmed(String id) {
        return wiring.shipments().unconfirmed().stream()
                .filter(shipment -> shipment.id().equalsIgnoreCase(id.strip()))
                .findFirst()
                .orElseThrow(() -> new Problem(
                        Code.USAGE, "There is no unconfirmed shipment " + id + ". `moverwatch status` lists them."));
    }

    private TrackedTable tableOf(Shipment shipment) {
        return wiring.tables().all().stream()
                .filter(table -> table.id() == shipment.tableId())
                .findFirst()
                .orElseThrow();
    }

    int onEvents(int decided) {
        if (decided > 0) {
            refreshDelivery();
        }
        return decided;
    }

    private void refreshDelivery() {
        refresh(known -> wiring.waitingEvents()
                .results(
                        known.stream()
                                .filter(task -> task.stage() == Stage.DELIVER)
                                .map(Task::item)
                                .filter(type -> !type.isEmpty())
                                .toList(),
                        Status.Reason.DAEMON));
    }

    private void awaitDaemon(TableName table, Set<Stage> stages) {
        var waiting =
                new Status.Waiting(Status.Reason.DAEMON, "An operator has decided. The next cycle goes on from there.");
        refresh(known -> known.stream()
                .filter(task -> stages.contains(task.stage())
                        && TableName.parse(task.item()).filter(table::matches).isPresent())
                .map(task -> new StageResult(task, waiting))
                .toList());
    }

    /** The decision stands whatever becomes of this, and the next cycle writes the account anyway. */
    private void refresh(Function<Set<Task>, List<StageResult>> results) {
        try {
            Map<Task, StageResults.Entry> known = wiring.results().all();
            wiring.results()
                    .update(
                            known,
                            results.apply(known.keySet()),
                            task -> false,
                            wiring.clock().now());
        } catch (Problem e) {
            Log.warn(
                    e.code(),
                    "The decision is stored, but `status` shows it only after the next cycle. " + e.getMessage());
        }
    }
}
