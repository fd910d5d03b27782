package moverwatch.cli;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Duration;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import moverwatch.base.Findings;
import moverwatch.base.Problem;
import moverwatch.cdc.CapturePlan;
import moverwatch.change.Lsn;
import moverwatch.config.Config;
import moverwatch.config.RuleConfig;
import moverwatch.config.TableConfig;
import moverwatch.ship.Survey;
import moverwatch.state.EventState;
import moverwatch.state.Installation;
import moverwatch.state.LeaseTable;
import moverwatch.state.RuleProgress;
import moverwatch.state.Shipment;
import moverwatch.state.Store;
import moverwatch.state.TrackedTable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "status", description = "Shows where every table, rule and event stands, and who holds the lease.")
final class StatusCommand extends Action {
    @Option(names = "--json", description = "For scripts.")
    boolean json;

    @Override
    public Integer call() {
        Config config = config();
        try (Services services = connectToInstalled()) {
            Store store = services.wiring().store();
            Map<String, Listing> sections = new LinkedHashMap<>();
            sections.put("daemon", daemon(store));
            // The pause, the lease and the events are worth showing even while CDC is off.
            boolean complete = new Findings().attempt("The look at CDC", () -> {
                Survey survey = services.wiring().survey(config);
                sections.put("capture", capture(survey));
                sections.put("tables", tables(config, survey));
                sections.put("unconfirmedShipments", shipments(survey));
                sections.put("rules", rules(config, store, survey));
            });
            sections.put("events", events(store));
            sections.put("decisions", decisions(store));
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
            return complete ? 0 : 1;
        }
    }

    private static Listing daemon(Store store) {
        var listing = new Listing("leaseHolder", "leaseUntil", "paused", "source");
        Optional<LeaseTable.Holder> lease = store.lease().holder();
        Optional<Installation.State> installation = store.installation().find();
        listing.add(
                lease.map(LeaseTable.Holder::name).orElse("none"),
                        lease.map(LeaseTable.Holder::until).orElse(null),
                installation.filter(Installation.State::paused).isPresent(),
                        installation.map(Installation.State::source).orElse(null));
        return listing;
    }

    private static Listing capture(Survey survey) {
        var listing = new Listing("maxLsn", "captureAgeSeconds", "problem");
        Duration age = survey.server().captureAge();
        listing.add(
                survey.server().maxLsn(),
                age == null ? null : age.toSeconds(),
                survey.captureProblem().map(Problem::getMessage).orElse(null));
        return listing;
    }

    private static Listing tables(Config config, Survey survey) {
        var listing =
                new Listing("table", "state", "checkpoint", "checkpointTime", "lagSeconds", "unconfirmed", "problem");
        for (TableConfig configured : config.tables()) {
            TrackedTable table =
                    TrackedTable.named(configured.name(), survey.tracked()).orElse(null);
            Problem problem = null;
            boolean behind = true;
            try {
                CapturePlan plan = survey.catalog().plan(configured);
                Problem.throwIfPresent(survey.obstacle(plan));
                behind = table == null
                        || plan.table().instances().stream()
                                .anyMatch(instance -> instance.hasChangesFrom(
                                        table.checkpoint().next()));
            } catch (Problem e) {
                problem = e;
            }
            String state =
                    problem != null ? problem.code().name() : table == null || !table.started() ? "starting" : "ok";
            String message = problem == null ? null : problem.getMessage();
            if (table == null) {
                listing.add(configured.name(), state, null, null, null, 0, message);
            } else {
                listing.add(
                        table.name(),
                        state,
                        table.checkpoint(),
                        table.checkpointTime(),
                        behind ? survey.lag(table).toSeconds() : 0,
                        survey.unconfirmed(table).size(),
                        message);
            }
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
                            shipment.state().name().toLowerCase(Locale.ROOT),
                            shipment.contents().changes(),
                            shipment.sends(),
                            shipment.sentAt(),
                            shipment.range().from(),
                            shipment.range().to()));
        }
        return listing;
    }

    private static Listing rules(Config config, Store store, Survey survey) {
        var listing = new Listing("rule", "eventType", "shadow", "progress", "shipmentsToJudge", "problem");
        Map<String, RuleProgress.Position> positions = store.rules().all();
        List<Shipment> ahead = store.shipments().after(RuleProgress.lowest(positions));
        for (RuleConfig rule : config.rules()) {
            Lsn progress = Optional.ofNullable(positions.get(rule.name()))
                    .map(RuleProgress.Position::progress)
                    .orElse(null);
            List<Integer> tables = TrackedTable.of(rule, survey.tracked()).stream()
                    .map(TrackedTable::id)
                    .toList();
            long left = ahead.stream()
                    .filter(shipment -> progress != null
                            && tables.contains(shipment.tableId())
                            && shipment.range().to().isAfter(progress))
                    .count();
            boolean checked = Optional.ofNullable(positions.get(rule.name()))
                    .filter(position -> position.isChecked(rule))
                    .isPresent();
            listing.add(
                    rule.name(),
                    rule.eventType(),
                    rule.shadow(),
                    progress,
                    left,
                    checked
                            ? null
                            : "Kusto has not accepted this text yet. If a cycle has run since the edit, the log says why.");
        }
        return listing;
    }

    private static Listing events(Store store) {
        Map<EventState, Long> counts = store.reports().counts();
        var listing = new Listing(
                Arrays.stream(EventState.values()).map(EventState::toString).toArray(String[]::new));
        listing.add(Arrays.stream(EventState.values())
                .map(state -> counts.getOrDefault(state, 0L))
                .toArray());
        return listing;
    }

    private static Listing decisions(Store store) {
        var listing = new Listing("decidedAt", "command", "by", "reason", "detail");
        store.decisions()
                .latest(5)
                .forEach(entry -> listing.add(
                        entry.decision().at(),
                        entry.command(),
                        entry.decision().by(),
                        entry.decision().reason(),
                        entry.detail()));
        return listing;
    }
}
