package moverwatch.cli;

import moverwatch.base.Text;
import moverwatch.config.Config;
import moverwatch.config.TableConfig;
import moverwatch.operate.Bounds;
import moverwatch.operate.Replay;
import moverwatch.run.Services;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "replay", description = "Sends a range of a table's changes again.")
final class ReplayCommand extends Action {
    @Mixin
    TableParameter table = new TableParameter();

    @Mixin
    RangeOptions range = new RangeOptions();

    @Option(names = "--detect", description = "Also run the rules on it, and raise what was never raised.")
    boolean detect;

    @Override
    public Integer call() {
        Config config = detect ? config() : configWithoutInbox();
        TableConfig tableConfig = table.in(config);
        Bounds bounds = range.requireFrom().bounds();
        try (Services services = connectToInstalled()) {
            Replay.Result result = new Replay(services.wiring(), config).run(tableConfig, bounds, detect);
            shell.println("Sent " + Text.count(result.changes(), "change") + " of " + result.table() + " again."
                    + (detect
                            ? " Found " + Text.count(result.found(), "new event") + " and raised " + result.raised()
                                    + "."
                            : ""));
            return result.errors().isEmpty() ? 0 : 1;
        }
    }
}
