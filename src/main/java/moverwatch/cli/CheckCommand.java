package moverwatch.cli;

import java.time.Duration;
import java.util.Optional;
import moverwatch.base.Clock;
import moverwatch.base.Code;
import moverwatch.base.Problem;
import moverwatch.base.Text;
import moverwatch.config.AzureSettings;
import moverwatch.config.Config;
import moverwatch.config.Environment;
import moverwatch.config.Times;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "check",
        description =
                "Tries every dependency and reports all failures at once. Raises nothing, and changes nothing in the database.")
final class CheckCommand extends Action {
    @Option(
            names = "--subject",
            paramLabel = "ID",
            description = "A PersonID to try the inbox statement with. Default: the lowest.")
    @Nullable
    String subject;

    @Option(
            names = "--wait",
            paramLabel = "DURATION",
            description = "How long to wait for the probe record. Default: ${DEFAULT-VALUE}.")
    String wait = "5m";

    @Option(names = "--json", description = "For scripts.")
    boolean json;

    @Override
    public Integer call() {
        Duration patience = Times.parseDuration(wait)
                .orElseThrow(() -> new Problem(Code.USAGE, "--wait takes a duration such as 30s or 15m."));
        var list = new Checklist();
        var environment = new Environment(shell.variables());
        Optional<Config> config = list.attempt(
                "config",
                this::config,
                found -> Text.count(found.tables().size(), "table") + " and "
                        + Text.count(found.rules().size(), "rule") + " in " + configFile() + ".");
        config.filter(found ->
                        found.tables().stream().anyMatch(table -> !table.hash().isEmpty()))
                .ifPresent(found ->
                        list.attempt("hash key", () -> Optional.ofNullable(environment.hashKey(found)), key -> "Set."));
        boolean sql = list.attempt("database settings", environment::sql, settings -> "Set.")
                .isPresent();
        Optional<AzureSettings> azure = list.attempt("Azure settings", environment::azure, settings -> "Set.");
        boolean misconfigured = list.failures() > 0;
        if (sql) {
            try (var services = new Services(environment, Clock.SYSTEM)) {
                new DatabaseChecks(list, services.connections(), subject).run(config);
            }
        } else {
            list.skip("database", "its settings");
        }
        azure.ifPresentOrElse(
                settings -> new WorkspaceChecks(list, settings, patience).run(config),
                () -> list.skip("workspace", "its settings"));
        list.results().print(shell, json);
        if (!json) {
            shell.println(list.failures() == 0 ? "All is ready." : Text.count(list.failures(), "check") + " failed.");
        }
        return misconfigured ? 2 : list.failures() > 0 ? 1 : 0;
    }
}
