package moverwatch.cli;

import picocli.CommandLine.Option;

/** {@code --json}, for every command that has it. */
public final class JsonOption {
    @Option(names = "--json", description = "For scripts.")
    boolean wanted;

    public boolean isWanted() {
        return wanted;
    }
}
