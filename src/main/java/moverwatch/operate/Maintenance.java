package moverwatch.operate;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import moverwatch.base.Code;
import moverwatch.base.Log;
import moverwatch.base.Problem;
import moverwatch.base.Progress;
import moverwatch.baseline.Heartbeat;
import moverwatch.cdc.CaptureInstance;
import moverwatch.cdc.Cdc;
import moverwatch.cdc.SourceTable;
import moverwatch.config.Config;
import moverwatch.config.TableConfig;
import moverwatch.config.TableName;
import moverwatch.reconcile.Reconciler;
import moverwatch.run.CycleReport;
import moverwatch.run.Wiring;
import moverwatch.schema.Installer;
import moverwatch.schema.SetupScript;
import moverwatch.state.Decision;
import moverwatch.state.ReadyTable;
import moverwatch.state.Stage;
import moverwatch.state.StageResult;
import moverwatch.state.StageResults;
import moverwatch.state.Status;
import moverwatch.state.Task;
import moverwatch.state.TrackedTable;

/**
 * {@code maintenance}: takes CDC off the tables for an upgrade of the application, and puts it back. Where the login
 * lacks the rights, each step returns the statements that a DBA must run.
 */
public record Maintenance(Wiring wiring, Config config) {
    /** Changes nothing unless all that was committed before the call has been shipped. Calling it again is safe. */
    public List<String> begin(Decision decision) {
        boolean hasCdc = new Installer(wiring.database()).hasCdc();
        if (wiring.installation().get().maintenanceSince() == null) {
            if (hasCdc) {
                drain();
            }
            wiring.installation().setMaintenance(true, decision);
        }
        if (!hasCdc) {
            return List.of();
        }
        Cdc cdc = wiring.cdc(config);
        boolean canManage = cdc.facts().canManage();
        // A table that has left the config keeps its instance, which would be in an upgrade's way too.
        List<TableName> names = Stream.concat(
                        withHeartbeat().map(TableConfig::name),
                        wiring.tables().all().stream().map(TrackedTable::name))
                .toList();
        List<String> statements = new ArrayList<>();
        var tables = cdc.catalogOf(names).tables();
        var progress = new Progress("Taking CDC off", "table", tables.size(), wiring.clock());
        for (SourceTable table : tables) {
            for (CaptureInstance instance : table.instances()) {
                if (!instance.isOurs()) {
                    Log.info("The capture instance " + instance.name() + " of " + table.name()
                            + " is someone else's, and stays.");
                } else if (canManage) {
                    cdc.disable(table.name(), instance);
                } else {
                    statements.add(SetupScript.disable(table.name(), instance.name()));
                }
            }
            progress.add(1, 1);
        }
        return List.copyOf(statements);
    }

    /** Hands the tables back to the daemon. If nothing is left for a DBA, {@link Reconciling} can follow at once. */
    public List<String> end(Decision decision) {
        if (wiring.installation().get().maintenanceSince() != null) {
            wiring.installation().setMaintenance(false, decision);
            // While CDC is off no cycle gets as far as replacing these.
            var waiting = new Status.Waiting(
                    Status.Reason.DAEMON, "Maintenance has ended. The next cycle with CDC on goes on from there.");
            Map<Task, StageResults.Entry> known = wiring.results().all();
            List<StageResult> results = known.keySet().stream()
                    .filter(task -> task.stage() == Stage.CAPTURE)
                    .map(task -> new StageResult(task, task.item().isEmpty() ? Status.done() : waiting))
                    .toList();
            wiring.results().update(known, results, task -> false, decision.at());
        }
        if (!new Installer(wiring.database()).hasCdc()) {
            return Stream.concat(
                            Stream.of("EXEC sys.sp_cdc_enable_db;"),
                            withHeartbeat().map(SetupScript::enable))
                    .toList();
        }
        Cdc cdc = wiring.cdc(config);
        return cdc.facts().canManage()
                ? List.of()
                : withHeartbeat()
                        .filter(table -> !cdc.plan(table).isCaptured())
                        .map(SetupScript::enable)
                        .toList();
    }

    private Stream<TableConfig> withHeartbeat() {
        return Stream.concat(config.tables().stream(), Stream.of(Heartbeat.TABLE));
    }

    private void drain() {
        Cdc cdc = wiring.cdc(config);
        try {
            wiring.heartbeat(cdc).await(config.interval());
        } catch (Problem e) {
            throw new Problem(e.code(), "Maintenance has not begun. " + e.getMessage(), e.getCause());
        }
        CycleReport report =
                new TableRounds(wiring, config, cdc, Reconciler::log).run(config.tables(), ready -> drain(ready, cdc));
        if (!report.isComplete()) {
            throw new Problem(
                    Code.WORK_REMAINS,
                    "Maintenance has not begun, because not all changes are safe without CDC yet: "
                            + String.join(", ", report.remaining()) + ". Mend that, and run this again.");
        }
    }

    /** The table is done once it needs nothing that CDC holds. */
    private Status drain(ReadyTable ready, Cdc cdc) {
        TableConfig table = ready.plan().config();
        Status shipped =
                wiring.shipper(config, cdc).shipAll(List.of(ready)).getFirst().status();
        if (!(shipped instanceof Status.Done)) {
            return shipped;
        }
        int id = ready.table().id();
        Reconciler reconciler = wiring.reconciler(config, cdc);
        if (reconciler.isDue(ready, wiring.baselines().all().get(id))) {
            reconciler
                    .update(table, id, false)
                    .ifPresent(done -> Reconciler.log(ready.plan().name(), done));
        }
        // A shipment whose changes we have not stored could not be sent again.
        BooleanSupplier needsCdc = () -> wiring.shipments().unconfirmed().stream()
                .anyMatch(
                        shipment -> shipment.tableId() == id && shipment.body().bodyId() == null);
        if (needsCdc.getAsBoolean()) {
            wiring.confirmer(config).confirmAll(ready.source(), Map.of(id, table.name()), wiring.shipments());
        }
        return needsCdc.getAsBoolean()
                ? new Status.Waiting(Status.Reason.WORKSPACE, "A shipment is not confirmed yet.")
                : Status.done();
    }
}
