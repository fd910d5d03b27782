package moverwatch.cli;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import moverwatch.base.Code;
import moverwatch.base.Problem;
import moverwatch.base.Text;
import moverwatch.config.Config;
import moverwatch.config.TableConfig;
import moverwatch.operate.Reconciling;
import moverwatch.run.Services;
import moverwatch.state.Reconciliation;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "reconcile", description = "Compares a table with its baseline now, to find what CDC has not seen.")
final class ReconcileCommand extends Action {
    @Mixin
    TableParameter table = new TableParameter();

    @Option(names = "--dry-run", description = "List the rows that differ, and ship nothing.")
    boolean dryRun;

    @Override
    public Integer call() {
        Config config = config();
        TableConfig tableConfig = table.in(config);
        if (!tableConfig.baseline()) {
            throw new Problem(
                    Code.NO_BASELINE,
                    tableConfig.name()
                            + " has \"baseline\": false in the config, so there is nothing to compare it with."
                            + " Take that out, and the next cycle takes a baseline.");
        }
        try (Services services = connectToInstalled()) {
            var reconciling = new Reconciling(services.wiring(), config);
            if (!dryRun) {
                return print(reconciling.run(List.of(tableConfig)), shell);
            }
            var differed = new AtomicLong();
            long rows = reconciling.preview(tableConfig, row -> {
                differed.incrementAndGet();
                shell.println(Text.printable(row.operation() + " " + row.rowKey() + ": "
                        + Stream.of(row.before(), row.after())
                                .filter(JsonNode::isObject)
                                .map(JsonNode::toString)
                                .collect(joining(" -> "))));
            });
            shell.println(tableConfig.name() + " has " + Text.count(rows, "row") + ", and differs from its baseline in "
                    + differed + ". Nothing was shipped.");
            return 0;
        }
    }

    static int print(Reconciling.Result result, Shell shell) {
        for (Reconciling.Compared each : result.compared()) {
            Reconciliation done = each.reconciliation();
            String next = done.cause() == Reconciliation.Cause.ROUTINE
                    ? " No gap is known, so the events that the next cycle finds in them are held. `moverwatch events list` shows them."
                    : " The rules judge them in the next cycle.";
            shell.println(done.describe(each.table()) + (done.differed() == 0 ? "" : next));
        }
        return result.errors().isEmpty() ? 0 : 1;
    }
}
