package moverwatch.sandbox.cli;

import java.util.Map;
import moverwatch.cli.CommandPlugin;

/** The commands that need the sandbox, and that the daemon's own jar lacks. */
public final class SandboxCommands implements CommandPlugin {
    @Override
    public Map<String, Class<?>> commands() {
        return Map.of("demo", DemoCommand.class, "sandbox", SandboxCommand.class, "rules test", RulesTestCommand.class);
    }
}
