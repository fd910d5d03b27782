package moverwatch.operate;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import moverwatch.base.Code;
import moverwatch.base.Log;
import moverwatch.base.Problem;
import moverwatch.capture.Survey;
import moverwatch.cdc.CapturePlan;
import moverwatch.cdc.Cdc;
import moverwatch.config.Config;
import moverwatch.config.TableConfig;
import moverwatch.config.TableName;
import moverwatch.run.CycleReport;
import moverwatch.run.Wiring;
import moverwatch.schema.Installer;
import moverwatch.ship.RecordFormat;
import moverwatch.ship.RecordReader;
import moverwatch.state.Baseline;
import moverwatch.state.Gap;
import moverwatch.state.Reconciliation;
import moverwatch.state.Status;
import moverwatch.state.TrackedTable;

/** {@code reconcile}: compares tables with their baselines now. The daemon may run meanwhile, and ships what differed. */
public record Reconciling(Wiring wiring, Config config) {
    private static final ObjectMapper JSON = new ObjectMapper();

    /** What was compared, by this call or by a daemon that was quicker, and what could not be. */
    public record Result(List<Compared> compared, List<Problem> errors) {}

    /** One table's comparison. */
    public record Compared(TableName table, Reconciliation reconciliation) {
        static List<Compared> of(List<TableConfig> tables, List<TrackedTable> tracked, List<Reconciliation> all) {
            return tables.stream()
                    .flatMap(table -> TrackedTable.named(table.name(), tracked).stream())
                    .flatMap(table -> all.stream()
                            .filter(done -> done.tableId() == table.id())
                            .map(done -> new Compared(table.name(), done)))
                    .toList();
        }
    }

    /** A row that differs, with its values as a record would have them. */
    public record Difference(String operation, String rowKey, JsonNode before, JsonNode after) {}

    /** Enables CDC where that is due, and bridges a gap where there is one. */
    public Result run(List<TableConfig> tables) {
        requireNoMaintenance();
        new Installer(wiring.database()).requireCdc();
        List<Reconciliation> earlier = wiring.baselines().latest();
        Supplier<List<Reconciliation>> made = () -> wiring.baselines().latest().stream()
                .filter(done -> !earlier.contains(done))
                .toList();
        Cdc cdc = wiring.cdc(config);
        // The result has the bridges too.
        CycleReport report = new TableRounds(wiring, config, cdc, (_, _) -> {}).run(tables, ready -> {
            int id = ready.table().id();
            boolean bridged = made.get().stream()
                    .anyMatch(done -> done.tableId() == id && done.cause() == Reconciliation.Cause.GAP);
            if (ready.plan().config().baseline() && !bridged) {
                wiring.reconciler(config, cdc).update(ready.plan().config(), id, true);
            }
            return Status.done();
        });
        List<Problem> errors = report.errors();
        if (errors.isEmpty() && !report.isComplete()) {
            // Not thrown, or the tables that were compared would go unmentioned.
            var unfinished = new Problem(
                    Code.WORK_REMAINS, "The daemon does the rest: " + String.join(", ", report.remaining()) + ".");
            Log.error(unfinished);
            errors = List.of(unfinished);
        }
        return new Result(Compared.of(tables, wiring.tables().all(), made.get()), errors);
    }

    /** Hands over the rows that differ, and stores nothing but a heartbeat. Returns the number of the table's rows. */
    public long preview(TableConfig configured, Consumer<Difference> differences) {
        requireNoMaintenance();
        // Before the checkpoints, so that none of them is older than its baseline.
        Map<Integer, Baseline> baselines = wiring.baselines().all();
        Survey survey = wiring.survey(config);
        CapturePlan plan = survey.catalog().plan(configured);
        Problem.throwIfPresent(survey.obstacle(plan));
        Optional<TrackedTable> table = survey.tracked(plan);
        Baseline baseline = table.flatMap(known -> survey.baseline(known, plan))
                .map(found -> baselines.get(found.tableId()))
                .filter(Baseline::isTaken)
                .orElseThrow(
                        () -> new Problem(
                                Code.WORK_REMAINS,
                                plan.name()
                                        + " has no baseline to compare with yet. Let the daemon run a cycle, which takes one."));
        Optional<Gap> gap = survey.gap(plan);
        if (gap.isEmpty() && survey.isBridging(plan)) {
            throw new Problem(
                    Code.WORK_REMAINS,
                    "CDC has yet to take up " + plan.name()
                            + " again. Let the daemon run a cycle, or leave out --dry-run.");
        }
        Cdc cdc = wiring.cdc(config);
        RecordReader reader = wiring.reader(config, cdc);
        return wiring.comparer(config, cdc)
                .preview(
                        plan,
                        baseline,
                        gap.map(Gap::end).orElse(table.orElseThrow().checkpoint()),
                        changes -> {
                            RecordFormat format = reader.formatForViewing(
                                    survey.source(), table.orElseThrow().id(), plan);
                            reader.read(
                                    format,
                                    changes,
                                    "",
                                    reader.progress("Comparing", plan, List.of()),
                                    (json, length) -> differences.accept(difference(json, length)));
                        });
    }

    private static Difference difference(byte[] json, int length) {
        try {
            JsonNode record = JSON.readTree(json, 0, length);
            return new Difference(
                    record.path("Operation").asText(),
                    record.path("RowKey").asText(),
                    record.path("Before"),
                    record.path("After"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void requireNoMaintenance() {
        if (wiring.installation().get().maintenanceSince() != null) {
            throw new Problem(
                    Code.MAINTENANCE, "Maintenance has begun. `moverwatch maintenance end` compares every table.");
        }
    }
}
