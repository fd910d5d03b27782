package moverwatch.cli;

import static java.util.stream.Collectors.joining;

import java.util.Optional;
import moverwatch.base.Code;
import moverwatch.base.Problem;
import moverwatch.config.Config;
import moverwatch.config.TableConfig;
import moverwatch.config.TableName;
import picocli.CommandLine.Parameters;

/** {@code TABLE}, for every command that works on one of the config's tables. */
final class TableParameter {
    @Parameters(paramLabel = "TABLE")
    String name = "";

    TableConfig in(Config config) {
        Optional<TableName> wanted = TableName.parse(name);
        return config.tables().stream()
                .filter(table -> wanted.filter(table.name()::matches).isPresent())
                .findFirst()
                .orElseThrow(() -> new Problem(
                        Code.USAGE,
                        "The table " + name + " is not in the config. Add it under \"tables\", or name one of: "
                                + config.tables().stream()
                                        .map(table -> table.name().toString())
                                        .collect(joining(", "))));
    }
}
