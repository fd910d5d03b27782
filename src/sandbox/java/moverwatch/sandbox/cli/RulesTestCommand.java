package moverwatch.sandbox.cli;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import moverwatch.cli.Action;
import moverwatch.cli.Logging;
import moverwatch.config.Config;
import moverwatch.sandbox.scenario.Suite;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "test", description = "Runs rules against their scenario files, offline.")
final class RulesTestCommand extends Action {
    @Parameters(
            paramLabel = "FILE|DIR",
            description = "Scenario files, or directories of them. Default: the rules directory beside the config.")
    List<Path> places = new ArrayList<>();

    @Override
    public Integer call() {
        // Files that are named can be tried from anywhere, also where there is no config.
        boolean standalone = !places.isEmpty() && configOption == null && Files.notExists(configFile());
        Optional<Config> config = standalone ? Optional.empty() : Optional.of(configWithoutInbox());
        Suite suite = Suite.read(places.isEmpty() ? usualPlaces() : places, config);
        boolean passed = Logging.silently(() -> suite.run(line -> {
            shell.println(line);
            shell.out().flush();
        }));
        return passed ? 0 : 1;
    }

    /** The rules directory, and the scenarios of configured rules that are kept elsewhere. */
    private List<Path> usualPlaces() {
        Path dir = configFile().resolveSibling("rules");
        List<Path> found = Stream.concat(
                        Stream.of(dir),
                        configWithoutInbox().rules().stream().map(rule -> Suite.scenariosOf(Path.of(rule.file()))))
                .filter(Files::exists)
                .toList();
        if (found.isEmpty()) {
            throw Suite.noneIn(dir);
        }
        return found;
    }
}
