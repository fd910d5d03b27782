package moverwatch.cli;

import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.Callable;
import moverwatch.base.Clock;
import moverwatch.config.Config;
import moverwatch.config.ConfigFile;
import moverwatch.config.Environment;
import moverwatch.run.Services;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** A command that can be run. It returns its exit status. */
public abstract class Action implements Callable<Integer> {
    /** Set before the command line is parsed. */
    protected Shell shell = new Shell(Map.of(), System.out);

    @Option(
            names = "--config",
            paramLabel = "FILE",
            description = "Default: $MOVERWATCH_CONFIG, else config/config.json.")
    protected @Nullable Path configOption;

    protected Path configFile() {
        return configOption != null
                ? configOption
                : Path.of(shell.variables().getOrDefault("MOVERWATCH_CONFIG", "config/config.json"));
    }

    protected Config config() {
        return ConfigFile.load(configFile());
    }

    /** For commands that deliver nothing. */
    protected Config configWithoutInbox() {
        return ConfigFile.loadWithoutInbox(configFile());
    }

    Services connect() {
        return new Services(new Environment(shell.variables()), Clock.SYSTEM);
    }

    /** For commands that read or change our tables, and never make them. */
    Services connectToInstalled() {
        Services services = connect();
        try {
            services.wiring().requireInstalled();
            return services;
        } catch (RuntimeException e) {
            services.close();
            throw e;
        }
    }
}
