package moverwatch.operate;

import static java.util.Objects.requireNonNull;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import moverwatch.base.Deadline;
import moverwatch.base.Progress;
import moverwatch.capture.Captured;
import moverwatch.cdc.Cdc;
import moverwatch.config.Config;
import moverwatch.config.TableConfig;
import moverwatch.config.TableName;
import moverwatch.run.Account;
import moverwatch.run.CycleReport;
import moverwatch.run.Wiring;
import moverwatch.state.Gap;
import moverwatch.state.ReadyTable;
import moverwatch.state.Reconciliation;
import moverwatch.state.Stage;
import moverwatch.state.StageResult;
import moverwatch.state.Status;
import moverwatch.state.Task;

/**
 * A command's own rounds on some tables: captures each as a cycle would, bridges its gap, and hands it over.
 *
 * @param bridged is told of each gap that was bridged
 */
record TableRounds(Wiring wiring, Config config, Cdc cdc, BiConsumer<TableName, Reconciliation> bridged) {
    /** Calls {@code work} until it is done with each table, is blocked, or an interval has passed. */
    CycleReport run(List<TableConfig> tables, Function<ReadyTable, Status> work) {
        var account = new Account(wiring.clock());
        Set<TableConfig> left = new LinkedHashSet<>(tables);
        var progress = new Progress("Catching up", "table", tables.size(), wiring.clock());
        account.runRounds(Deadline.after(config.interval(), wiring.clock()), () -> {
            for (TableConfig table : List.copyOf(left)) {
                account.attempt(task(table), () -> {
                    Status status = advance(table, work);
                    if (status instanceof Status.Done || status.waitsOn(Status.Reason.START)) {
                        left.remove(table);
                        progress.add(1, 1);
                    }
                    return List.of(new StageResult(task(table), status));
                });
            }
            return left.stream().anyMatch(table -> !account.isBlocked(task(table)));
        });
        return new CycleReport(account.results(), null);
    }

    private Status advance(TableConfig table, Function<ReadyTable, Status> work) {
        Captured captured = requireNonNull(wiring.capturer(config, cdc)
                .captureAll(List.of(table), () -> {})
                .tables()
                .get(table));
        wiring.registry(config).placeNewRules(wiring.lease().holder().isPresent());
        Status status = captured.result().status();
        Gap gap = captured.gap();
        ReadyTable ready = captured.ready();
        if (gap != null) {
            bridged.accept(
                    gap.plan().name(),
                    cdc.unlessOvertaken(
                            gap.plan(), () -> wiring.reconciler(config, cdc).bridge(gap)));
        } else if (status.waitsOn(Status.Reason.BRIDGE)) {
            wiring.heartbeat(cdc).await(config.interval());
        }
        return ready == null || status.blockedBy().isPresent()
                ? status
                : cdc.unlessOvertaken(ready.plan(), () -> work.apply(ready));
    }

    private static Task task(TableConfig table) {
        return Task.of(Stage.CAPTURE, table.name());
    }
}
