package moverwatch.cli;

import java.util.List;
import moverwatch.config.Config;
import moverwatch.config.TableConfig;
import moverwatch.operate.Overruling;
import moverwatch.run.Services;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "accept-gap",
        description = "Lets a table go on after a gap or a restore, and records what was skipped.")
final class AcceptGapCommand extends Deciding {
    @Mixin
    TableParameter table = new TableParameter();

    @Override
    public Integer call() {
        requireReason();
        Config config = configWithoutInbox();
        TableConfig tableConfig = table.in(config);
        try (Services services = connectToInstalled()) {
            List<String> accepted =
                    new Overruling(services.wiring()).acceptGap(config, tableConfig, decision(services));
            accepted.forEach(facts -> shell.println("Accepted: " + facts));
            shell.println(
                    accepted.isEmpty()
                            ? tableConfig.name()
                                    + " has no gap that needs accepting; one that its baseline can bridge is left to the daemon. Nothing was changed."
                            : "The next cycle goes on from there.");
            return 0;
        }
    }
}
