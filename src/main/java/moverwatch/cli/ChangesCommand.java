package moverwatch.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import moverwatch.config.Config;
import moverwatch.config.TableConfig;
import moverwatch.operate.Bounds;
import moverwatch.operate.ChangeViewer;
import moverwatch.run.Services;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "changes",
        description =
                "Prints a table's records as JSON Lines: those not yet confirmed, or a range. Sends and stores nothing.")
final class ChangesCommand extends Action {
    @Mixin
    TableParameter table = new TableParameter();

    @Mixin
    RangeOptions range = new RangeOptions();

    @Override
    public Integer call() {
        Config config = configWithoutInbox();
        TableConfig tableConfig = table.in(config);
        Bounds bounds = range.isGiven() ? range.bounds() : null;
        try (Services services = connectToInstalled()) {
            // An error, as when the reader of a pipe has had enough, ends it.
            boolean whole = ChangeViewer.of(services.wiring(), config)
                    .read(
                            tableConfig,
                            bounds,
                            (json, length) -> shell.println(new String(json, 0, length, UTF_8)),
                            () -> !shell.out().checkError());
            return whole ? 0 : 1;
        }
    }
}
