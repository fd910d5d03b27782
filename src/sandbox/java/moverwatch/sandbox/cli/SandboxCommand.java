package moverwatch.sandbox.cli;

import com.sun.management.HotSpotDiagnosticMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import moverwatch.base.Clock;
import moverwatch.base.Code;
import moverwatch.base.Log;
import moverwatch.base.Problem;
import moverwatch.base.Text;
import moverwatch.cli.Action;
import moverwatch.cli.JsonOption;
import moverwatch.cli.Listing;
import moverwatch.config.Environment;
import moverwatch.db.SqlProblem;
import moverwatch.run.Services;
import moverwatch.sandbox.Sandbox;
import moverwatch.sandbox.db.SandboxSql;
import moverwatch.sandbox.workspace.Faults;
import moverwatch.workspace.Row;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "sandbox",
        description = "Serves an imitation of SQL Server and Log Analytics on loopback until SIGTERM.",
        subcommands = {SandboxCommand.Sql.class, SandboxCommand.Kql.class})
final class SandboxCommand extends Action {
    @Option(
            names = "--dir",
            paramLabel = "DIR",
            description = "Where it keeps its data. DIR/env appears when it is ready.")
    @Nullable
    Path dir;

    @Option(
            names = "--faults",
            paramLabel = "SEED",
            description = "Make the workspace delay, double, lose and throttle.")
    @Nullable
    Long faults;

    @Override
    public Integer call() throws IOException, InterruptedException {
        if (dir == null) {
            throw new Problem(Code.USAGE, "Say where the sandbox keeps its data: moverwatch sandbox --dir DIR");
        }
        // The shipped flags keep the daemon small. Holding a whole workspace under them would mostly collect garbage.
        var vm = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        vm.setVMOption("MaxHeapFreeRatio", "100");
        vm.setVMOption("MinHeapFreeRatio", "80");
        Path env = dir.resolve("env");
        var sandbox = Sandbox.start(dir, faults == null ? Faults.none() : Faults.seeded(faults));
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            try (sandbox) {
                Files.deleteIfExists(env);
            } catch (IOException | RuntimeException e) {
                Log.warn(Code.LOCAL_IO, "The sandbox did not close cleanly: " + e.getMessage());
            }
            Runtime.getRuntime().halt(0);
        }));
        // A temporary file is readable by its owner alone, and the move makes it appear whole.
        Path written = Files.write(
                Files.createTempFile(dir, "env", null),
                sandbox.environment().entrySet().stream()
                        .map(entry -> entry.getKey() + "=" + entry.getValue())
                        .toList());
        Files.move(written, env, StandardCopyOption.ATOMIC_MOVE);
        // Not `. DIR/env`: the lines are not quoted, and the directory's name may have a space.
        Log.info("The sandbox is ready. In another shell: while read -r line; do export \"$line\"; done < "
                + Text.shellWord(env.toAbsolutePath().toString()));
        Thread.currentThread().join();
        return 0;
    }

    /** A statement for the running sandbox. */
    abstract static class Statement extends Action {
        @Parameters(paramLabel = "TEXT")
        String text = "";

        @Option(
                names = "--dir",
                paramLabel = "DIR",
                description = "The sandbox's directory, in place of its variables.")
        @Nullable
        Path dir;

        @Mixin
        JsonOption json = new JsonOption();

        Services connectToSandbox() throws IOException {
            Map<String, String> variables = new HashMap<>(dir == null ? shell.variables() : Map.of());
            if (dir != null && Files.exists(dir.resolve("env"))) {
                Files.readAllLines(dir.resolve("env")).stream()
                        .map(line -> line.split("=", 2))
                        .filter(pair -> pair.length == 2)
                        .forEach(pair -> variables.put(pair[0], pair[1]));
            }
            if (!variables.getOrDefault("MOVERWATCH_SQL_URL", "").startsWith("jdbc:h2:")) {
                throw new Problem(
                        Code.USAGE,
                        "MOVERWATCH_SQL_URL does not name a sandbox. Start one with `moverwatch sandbox --dir DIR`, then export the"
                                + " variables in DIR/env or add --dir DIR.");
            }
            return new Services(new Environment(variables), Clock.SYSTEM);
        }
    }

    @Command(name = "sql", description = "Runs SQL on the running sandbox.")
    static final class Sql extends Statement {
        @Override
        public Integer call() throws IOException {
            try (Services services = connectToSandbox()) {
                return services.wiring().database().with(handle -> {
                    SandboxSql.run(handle.getConnection(), text, this::print);
                    return 0;
                });
            } catch (SqlProblem e) {
                shell.out().flush();
                // The user typed the values, so here they may be shown.
                throw e.code() == Code.SQL_FAILED ? new Problem(e.code(), e.serverMessage(), e) : e;
            }
        }

        private void print(SandboxSql.Result result) {
            if (result.columns().isEmpty()) {
                shell.println(
                        json.isWanted()
                                ? "{\"affected\":" + result.updateCount() + "}"
                                : Text.count(Math.max(0, result.updateCount()), "row") + " affected.");
                return;
            }
            var listing = Listing.verbatim(result.columns());
            result.rows().forEach(row -> listing.add(row.toArray()));
            listing.print(shell, json.isWanted());
        }
    }

    @Command(name = "kql", description = "Runs KQL on the running sandbox's workspace.")
    static final class Kql extends Statement {
        @Override
        public Integer call() throws IOException {
            try (Services services = connectToSandbox()) {
                List<Row> rows = services.workspace().query(text);
                var listing = Listing.verbatim(
                        rows.isEmpty() ? List.of() : rows.getFirst().columns());
                rows.forEach(row -> listing.add(row.columns().stream()
                        .map(column -> json.isWanted() ? row.json(column) : row.text(column))
                        .toArray()));
                if (rows.isEmpty() && !json.isWanted()) {
                    shell.println("No rows.");
                } else {
                    listing.print(shell, json.isWanted());
                }
                return 0;
            }
        }
    }
}
