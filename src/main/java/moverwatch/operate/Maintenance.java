package moverwatch.operate;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import moverwatch.base.Code;
import moverwatch.base.Deadline;
import moverwatch.base.Log;
import moverwatch.base.Problem;
import moverwatch.baseline.Heartbeat;
import moverwatch.capture.Captured;
import moverwatch.capture.Capturer;
import moverwatch.cdc.CaptureInstance;
import moverwatch.cdc.Cdc;
import moverwatch.cdc.SourceTable;
import moverwatch.config.Config;
import moverwatch.config.TableConfig;
import moverwatch.config.TableName;
import moverwatch.reconcile.Reconciler;
import moverwatch.run.Account;
import moverwatch.run.Wiring;
import moverwatch.schema.Installer;
import moverwatch.schema.SetupScript;
import moverwatch.state.Decision;
import moverwatch.state.Gap;
import moverwatch.state.ReadyTable;
import moverwatch.state.Stage;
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
        if (wiring.installation().get().maintenanceSince() == null) {
            drain();
            wiring.installation().setMaintenance(true, decision);
        }
        if (!new Installer(wiring.database()).hasCdc()) {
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
        for (SourceTable table : cdc.catalogOf(names).tables()) {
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
        }
        return statements;
    }

    /** Hands the tables back to the daemon. If nothing is left for a DBA, {@link Reconciling} can follow at once. */
    public List<String> end(Decision decision) {
        if (wiring.installation().get().maintenanceSince() != null) {
            wiring.installation().setMaintenance(false, decision);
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
        new Installer(wiring.database()).requireCdc();
        Cdc cdc = wiring.cdc(config);
        wiring.heartbeat(cdc).await(config.interval());
        var account = new Account(wiring.clock());
        Set<TableConfig> left = new LinkedHashSet<>(config.tables());
        account.runRounds(Deadline.after(config.interval(), wiring.clock()), () -> {
            for (TableConfig table : List.copyOf(left)) {
                account.run(Task.of(Stage.SHIP, table.name()), () -> {
                    if (drain(table, cdc)) {
                        left.remove(table);
                    }
                });
            }
            return left.stream().anyMatch(table -> !account.isBlocked(Task.of(Stage.SHIP, table.name())));
        });
        if (!left.isEmpty()) {
            throw new Problem(
                    Code.WORK_REMAINS,
                    "Maintenance has not begun, because not all changes of "
                            + left.stream()
                                    .map(table -> table.name().toString())
                                    .collect(joining(", "))
                            + " are safe without CDC yet. `moverwatch status` shows what they wait for.");
        }
    }

    /** Says whether the table now needs nothing that CDC holds. */
    private boolean drain(TableConfig table, Cdc cdc) {
        Capturer.Pass pass = wiring.capturer(config, cdc).captureAll(List.of(table), () -> {});
        Captured captured = requireNonNull(pass.tables().get(table));
        Problem.throwIfPresent(captured.result().status().blockedBy());
        wiring.registry(config).placeNewRules();
        Gap gap = captured.gap();
        ReadyTable ready = captured.ready();
        if (gap != null) {
            wiring.reconciler(config, cdc).bridge(gap);
        }
        if (ready == null) {
            return false;
        }
        Status shipped =
                wiring.shipper(config, cdc).shipAll(List.of(ready)).get(0).status();
        Problem.throwIfPresent(shipped.blockedBy());
        int id = ready.table().id();
        Reconciler reconciler = wiring.reconciler(config, cdc);
        if (reconciler.isDue(ready, wiring.baselines().all().get(id))) {
            reconciler.update(table, id, false);
        }
        // A shipment whose changes we have not stored could not be sent again.
        BooleanSupplier needsCdc = () -> wiring.shipments().unconfirmed().stream()
                .anyMatch(
                        shipment -> shipment.tableId() == id && shipment.body().bodyId() == null);
        if (needsCdc.getAsBoolean()) {
            wiring.confirmer(config).confirmAll(ready.source(), Map.of(id, table.name()), wiring.shipments());
        }
        return shipped instanceof Status.Done && !needsCdc.getAsBoolean();
    }
}
