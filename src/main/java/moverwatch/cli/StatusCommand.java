package moverwatch.cli;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Duration;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import moverwatch.base.Log;
import moverwatch.base.Problem;
import moverwatch.capture.Survey;
import moverwatch.cdc.ServerFacts;
import moverwatch.config.Config;
import moverwatch.config.RuleConfig;
import moverwatch.config.TableName;
import moverwatch.operate.Concern;
import moverwatch.operate.Overview;
import moverwatch.operate.Reconciling;
import moverwatch.run.Services;
import moverwatch.state.EventState;
import moverwatch.state.Installation;
import moverwatch.state.LeaseTable;
import moverwatch.state.Reconciliation;
import moverwatch.state.Stage;
import moverwatch.state.StageResults;
import moverwatch.state.Status;
import moverwatch.state.Task;
import moverwatch.state.TrackedTable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "status", description = "Shows where every table, rule and event stands, and who holds the lease.")
final class StatusCommand extends Action {
    @Mixin
    JsonOption json = new JsonOption();

    @Option(
            names = "--strict",
            description = "Exit with 1 when something is blocked. What only waits, as for the brake, does not count.")
    boolean strict;

    @Override
    public Integer call() {
        Optional<Problem> unusable = unusableConfig();
        Config config;
        try {
            config = configWithoutInbox();
        } catch (Problem e) {
            // A daemon goes on with its last good config, so its account is still worth showing.
            try {
                show(Optional.empty(), unusable);
            } catch (Problem other) {
                Log.error(other);
            }
            Log.error(e);
            return strict ? 1 : 2;
        }
        unusable.ifPresent(Log::warn);
        return show(Optional.of(config), unusable);
    }

    private int show(Optional<Config> config, Optional<Problem> unusable) {
        try (Services services = connectToInstalled()) {
            Overview overview = config.map(found -> Overview.of(found, services.wiring()))
                    .orElseGet(() -> Overview.withoutConfig(services.wiring()));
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
            List<Concern> concerns = Concern.all(overview, config, unusable);
            sections.put("attention", attention(concerns));
            sections.put("decisions", decisions(overview));
            if (!json.isWanted()) {
                // The text has each problem once, under attention.
                Map.of("capture", "problem", "tables", "problem", "rules", "progress", "parkedRules", "progress")
                        .forEach((name, column) ->
                                Optional.ofNullable(sections.get(name)).ifPresent(listing -> listing.hide(column)));
            }
            if (json.isWanted()) {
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
            boolean blocked = concerns.stream().anyMatch(Concern::isBlocked);
            return overview.problem().isPresent() || (strict && blocked) ? 1 : 0;
        }
    }

    private Optional<Problem> unusableConfig() {
        try {
            config();
            return Optional.empty();
        } catch (Problem e) {
            return Optional.of(new Problem(e.code(), "No daemon can start with this config. " + e.getMessage()));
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
            Optional<Problem> problem = overview.holdingUp(row.name());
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
        var listing =
                new Listing("rule", "eventType", "shadow", "progress", "progressTime", "shipmentsToJudge", "problem");
        for (Overview.RuleFigures row : figures.rules()) {
            RuleConfig rule = row.rule();
            String problem = overview.blocking(Task.of(rule))
                    .map(found -> found.code() + ".")
                    .orElse(row.checked() ? null : "Kusto has not accepted this text yet.");
            listing.add(
                    rule.name(),
                    rule.eventType(),
                    rule.shadow(),
                    row.progress(),
                    row.time(),
                    row.shipmentsToJudge(),
                    problem);
        }
        return listing;
    }

    private static Listing parked(Overview.Figures figures) {
        var listing = new Listing("parkedRule", "table", "progress", "progressTime", "shipmentsToJudge", "since");
        figures.parked()
                .forEach(row -> listing.add(
                        row.rule(), row.table(), row.progress(), row.time(), row.shipmentsToJudge(), row.since()));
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

    private static Listing attention(List<Concern> concerns) {
        var listing = new Listing("stage", "item", "state", "cause", "since", "detail");
        concerns.forEach(each ->
                listing.add(each.stage(), each.item(), each.state(), each.cause(), each.since(), each.detail()));
        return listing;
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
