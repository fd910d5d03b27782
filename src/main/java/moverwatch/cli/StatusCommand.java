package moverwatch.cli;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Duration;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import moverwatch.base.Code;
import moverwatch.base.Log;
import moverwatch.base.Problem;
import moverwatch.capture.Survey;
import moverwatch.cdc.ServerFacts;
import moverwatch.config.Config;
import moverwatch.config.RuleConfig;
import moverwatch.config.TableName;
import moverwatch.operate.Overview;
import moverwatch.operate.Reconciling;
import moverwatch.run.Services;
import moverwatch.state.EventState;
import moverwatch.state.Installation;
import moverwatch.state.LeaseTable;
import moverwatch.state.Reconciliation;
import moverwatch.state.Stage;
import moverwatch.state.StageResult;
import moverwatch.state.StageResults;
import moverwatch.state.Status;
import moverwatch.state.Task;
import moverwatch.state.TrackedTable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "status", description = "Shows where every table, rule and event stands, and who holds the lease.")
final class StatusCommand extends Action {
    /** The log and the metrics need a code for these waits, so each comes with a warning that says the same. */
    private static final Map<Code, Status.Reason> WAITS_THAT_WARN = Map.of(
            Code.PAUSED,
            Status.Reason.PAUSE,
            Code.BRAKE_ON,
            Status.Reason.BRAKE,
            Code.WORKSPACE_UNAVAILABLE,
            Status.Reason.RETRY);

    @Option(names = "--json", description = "For scripts.")
    boolean json;

    @Override
    public Integer call() {
        Config config = configWithoutInbox();
        try {
            config();
        } catch (Problem e) {
            Log.warn(new Problem(e.code(), "No daemon can start with this config. " + e.getMessage()));
        }
        try (Services services = connectToInstalled()) {
            Overview overview = Overview.of(config, services.wiring());
            overview.problem().ifPresent(Log::error);
            Map<String, Listing> sections = new LinkedHashMap<>();
            sections.put("daemon", daemon(overview));
            overview.figures().ifPresent(figures -> {
                sections.put("capture", capture(overview, figures.survey().server()));
                sections.put("tables", tables(overview, figures));
                sections.put("unconfirmedShipments", shipments(figures.survey()));
                sections.put("rules", rules(overview, figures));
                sections.put("parkedRules", parked(figures));
            });
            sections.put("comparisons", comparisons(overview));
            sections.put("events", events(overview.events()));
            sections.put("brake", brake(overview));
            sections.put("attention", attention(overview));
            sections.put("decisions", decisions(overview));
            if (!json) {
                // The text has each problem once, under attention.
                Stream.of("capture", "tables")
                        .flatMap(name -> Stream.ofNullable(sections.get(name)))
                        .forEach(listing -> listing.hide("problem"));
            }
            if (json) {
                ObjectNode status = JsonNodeFactory.instance.objectNode();
                sections.forEach((name, listing) -> status.set(
                        name,
                        Set.of("daemon", "capture", "events").contains(name)
                                ? listing.json().get(0)
                                : listing.json()));
                shell.println(status.toString());
            } else {
                sections.values().stream().filter(listing -> !listing.isEmpty()).forEach(listing -> {
                    listing.print(shell);
                    shell.println("");
                });
            }
            return overview.problem().isPresent() ? 1 : 0;
        }
    }

    private static Listing daemon(Overview overview) {
        var listing = new Listing("leaseHolder", "leaseUntil", "lastCycleAt", "paused", "maintenanceSince", "source");
        listing.add(
                overview.lease().map(LeaseTable.Holder::name).orElse("none"),
                overview.lease().map(LeaseTable.Holder::until).orElse(null),
                overview.installation().map(Installation.State::lastCycleAt).orElse(null),
                overview.installation().filter(Installation.State::paused).isPresent(),
                overview.installation()
                        .map(Installation.State::maintenanceSince)
                        .orElse(null),
                overview.installation().map(Installation.State::source).orElse(null));
        return listing;
    }

    private static Listing capture(Overview overview, ServerFacts server) {
        var listing = new Listing("maxLsn", "captureAgeSeconds", "problem");
        Duration age = server.captureAge();
        listing.add(
                server.maxLsn(),
                age == null ? null : age.toSeconds(),
                overview.blocking(Task.of(Stage.CAPTURE))
                        .map(Problem::getMessage)
                        .orElse(null));
        return listing;
    }

    private static Listing tables(Overview overview, Overview.Figures figures) {
        var listing =
                new Listing("table", "state", "checkpoint", "checkpointTime", "lagSeconds", "unconfirmed", "problem");
        for (Overview.TableFigures row : figures.tables()) {
            TrackedTable table = row.tracked();
            Optional<Problem> problem = overview.blocking(
                    Task.of(Stage.CAPTURE, row.name()),
                    Task.of(Stage.SHIP, row.name()),
                    Task.of(Stage.CONFIRM, row.name()));
            listing.add(
                    table == null ? row.name() : table.name(),
                    problem.map(found -> found.code().name())
                            .orElse(table == null || !table.started() ? "starting" : state(overview, row.name())),
                    table == null ? null : table.checkpoint(),
                    table == null ? null : table.checkpointTime(),
                    table == null ? null : row.lag().toSeconds(),
                    row.unconfirmed(),
                    problem.map(Problem::getMessage).orElse(null));
        }
        return listing;
    }

    private static String state(Overview overview, TableName table) {
        StageResults.Entry capture = overview.results().get(Task.of(Stage.CAPTURE, table));
        if (overview.installation().map(Installation.State::maintenanceSince).isPresent()) {
            return "maintenance";
        }
        return capture != null && capture.status().waitsOn(Status.Reason.BRIDGE) ? "bridging" : "ok";
    }

    private static Listing brake(Overview overview) {
        var listing = new Listing("rule", "limitPerHour", "basis");
        overview.limits().forEach((rule, limit) -> listing.add(rule.name(), limit.events(), limit.basis()));
        return listing;
    }

    private static Listing comparisons(Overview overview) {
        var listing = new Listing("compared", "cause", "from", "to", "rows", "updated", "inserted", "deleted");
        for (Reconciling.Compared each : overview.comparisons()) {
            Reconciliation done = each.reconciliation();
            listing.add(
                    each.table(),
                    done.cause(),
                    done.fromTime(),
                    done.toTime(),
                    done.tableRows(),
                    done.updated(),
                    done.inserted(),
                    done.deleted());
        }
        return listing;
    }

    private static Listing shipments(Survey survey) {
        var listing = new Listing("shipment", "table", "state", "changes", "sends", "sentAt", "from", "to");
        for (TrackedTable table : survey.tracked()) {
            survey.unconfirmed(table)
                    .forEach(shipment -> listing.add(
                            shipment.id(),
                            table.name(),
                            shipment.state(),
                            shipment.contents().changes(),
                            shipment.sending().sends(),
                            shipment.sending().sentAt(),
                            shipment.range().from(),
                            shipment.range().to()));
        }
        return listing;
    }

    private static Listing rules(Overview overview, Overview.Figures figures) {
        var listing = new Listing("rule", "eventType", "shadow", "progress", "shipmentsToJudge", "problem");
        for (Overview.RuleFigures row : figures.rules()) {
            RuleConfig rule = row.rule();
            String problem = overview.blocking(Task.of(rule))
                    .map(found -> found.code() + ".")
                    .orElse(row.checked() ? null : "Kusto has not accepted this text yet.");
            listing.add(rule.name(), rule.eventType(), rule.shadow(), row.progress(), row.shipmentsToJudge(), problem);
        }
        return listing;
    }

    private static Listing parked(Overview.Figures figures) {
        var listing = new Listing("parkedRule", "table", "progress", "shipmentsToJudge", "since");
        figures.parked()
                .forEach(row ->
                        listing.add(row.rule(), row.table(), row.progress(), row.shipmentsToJudge(), row.since()));
        return listing;
    }

    private static Listing events(Map<EventState, Long> counts) {
        var listing = new Listing(
                Arrays.stream(EventState.values()).map(EventState::toString).toArray(String[]::new));
        listing.add(Arrays.stream(EventState.values())
                .map(state -> counts.getOrDefault(state, 0L))
                .toArray());
        return listing;
    }

    /** All that waits, is blocked or has a warning. */
    private static Listing attention(Overview overview) {
        var listing = new Listing("stage", "item", "state", "cause", "since", "detail");
        overview.results().forEach((task, entry) -> {
            Status status = entry.status();
            if (!(status instanceof Status.Done)) {
                listing.add(task.stage(), task.item(), status.state(), status.cause(), entry.since(), status.detail());
            }
            entry.result().warnings().stream()
                    .filter(warning -> !isShownAsWait(task, warning, overview))
                    .forEach(warning ->
                            listing.add(task.stage(), task.item(), "warning", warning.code(), null, warning.message()));
        });
        return listing;
    }

    private static boolean isShownAsWait(Task task, StageResult.Warning warning, Overview overview) {
        Status.Reason reason = WAITS_THAT_WARN.get(warning.code());
        return reason != null
                && overview.results().values().stream()
                        .map(StageResults.Entry::result)
                        .filter(result -> result.task().equals(task)
                                || Task.of(result.task().stage()).equals(task))
                        .anyMatch(result -> result.status().waitsOn(reason));
    }

    private static Listing decisions(Overview overview) {
        var listing = new Listing("decidedAt", "command", "by", "reason", "detail");
        overview.decisions()
                .forEach(entry -> listing.add(
                        entry.decision().at(),
                        entry.command(),
                        entry.decision().by(),
                        entry.decision().reason(),
                        entry.detail()));
        return listing;
    }
}
