package moverwatch.cli;

import picocli.CommandLine.Command;

@Command(name = "rules", description = "Tries rules without raising anything.", subcommands = RulesPreviewCommand.class)
final class RulesCommand {}
