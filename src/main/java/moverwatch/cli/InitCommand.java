package moverwatch.cli;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import moverwatch.base.Code;
import moverwatch.base.Problem;
import moverwatch.base.Text;
import moverwatch.config.BuiltIns;
import moverwatch.config.InboxConfig;
import moverwatch.config.TableName;
import moverwatch.operate.init.FirstConfig;
import moverwatch.run.Services;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "init",
        description =
                "Reads the database and writes a config.json and an inbox.sql that fit it. Changes nothing there, and overwrites no file.")
final class InitCommand extends Action {
    @Option(names = "--inbox", paramLabel = "TABLE", description = "Default: BusinessRequestFlowEventInbox.")
    @Nullable
    String inbox;

    @Option(names = "--event-type", paramLabel = "NAME", description = "Default: ${DEFAULT-VALUE}.")
    String eventType = "Person Mover";

    @Option(names = "--initiator", paramLabel = "NAME", description = "Default: ${DEFAULT-VALUE}.")
    String initiator = "EmpowerIDSystem";

    @Override
    public Integer call() {
        Path config = configFile();
        Path statement = config.resolveSibling(BuiltIns.INBOX);
        requireRoom(config, statement);
        if (eventType.isBlank() || initiator.isBlank()) {
            throw new Problem(Code.USAGE, "--event-type and --initiator each take a name. Give one, or leave it out.");
        }
        TableName table = inbox == null
                ? null
                : TableName.parse(inbox)
                        .orElseThrow(() -> new Problem(Code.USAGE, "--inbox takes a table such as dbo.Inbox."));
        FirstConfig found;
        try (Services services = connect()) {
            found = FirstConfig.of(services.wiring().database(), table, eventType.strip(), initiator.strip());
        }
        write(found, config, statement);
        print(found, config, statement);
        return 0;
    }

    private static void requireRoom(Path config, Path statement) {
        if (Files.isDirectory(config) || config.equals(statement)) {
            throw new Problem(Code.USAGE, "--config names the file to write, such as site/config.json.");
        }
        List<String> taken = Stream.of(config, statement)
                .filter(file -> Files.exists(file, NOFOLLOW_LINKS))
                .map(Path::toString)
                .toList();
        if (!taken.isEmpty()) {
            throw new Problem(
                    Code.USAGE,
                    "init overwrites no file, and would have to write " + String.join(" and ", taken)
                            + ". Move what is there away, or name a new directory, as in --config "
                            + Text.shellWord(elsewhere(config).toString()) + ".");
        }
    }

    /** The same file in a directory that does not exist yet. */
    private static Path elsewhere(Path config) {
        return IntStream.iterate(1, n -> n + 1)
                .mapToObj(n -> config.resolveSibling(n == 1 ? "new" : "new-" + n))
                .filter(directory -> !Files.exists(directory, NOFOLLOW_LINKS))
                .findFirst()
                .orElseThrow()
                .resolve(config.getFileName());
    }

    /** Both files or neither, so that it can be run again. */
    private static void write(FirstConfig found, Path config, Path statement) {
        try {
            Path directory = config.toAbsolutePath().getParent();
            if (directory != null && !Files.isDirectory(directory)) {
                Files.createDirectories(directory);
            }
            Files.writeString(statement, found.statement(), CREATE_NEW);
            try {
                Files.writeString(config, found.config(), CREATE_NEW);
            } catch (IOException e) {
                Files.delete(statement);
                throw e;
            }
        } catch (IOException e) {
            throw new Problem(
                    Code.LOCAL_IO,
                    "The files could not be written: " + e
                            + ". Give --config a file in a directory that you can write to.",
                    e);
        }
    }

    private void print(FirstConfig found, Path config, Path statement) {
        shell.println("Wrote " + config + " and " + statement + ", which inserts into " + found.inbox() + ":");
        shell.println("");
        var listing = new Listing("column", "gets");
        found.columns().forEach(each -> listing.add(each.column(), (each.open() ? "TODO: " : "") + each.why()));
        listing.print(shell);
        shell.println("");
        if (found.sampleRows() > 0) {
            shell.println("It learnt from " + Text.count(found.sampleRows(), "row")
                    + " of the PowerShell sample's. If that still runs, follow docs/migrating.md.");
        }
        found.doubts().forEach(doubt -> shell.println("TODO: " + doubt));
        String open = found.columns().stream()
                .filter(FirstConfig.Filled::open)
                .map(FirstConfig.Filled::column)
                .collect(joining(", "));
        String option = configOption == null ? "" : " --config " + Text.shellWord(config.toString());
        String check = "moverwatch check" + option;
        shell.println((open.isEmpty()
                        ? "Read " + statement
                        : "In " + statement + ", replace " + InboxConfig.TO_FILL_IN + " for " + open)
                + ". Then run: " + check);
    }
}
