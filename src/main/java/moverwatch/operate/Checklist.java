package moverwatch.operate;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import moverwatch.base.Clock;
import moverwatch.base.Code;
import moverwatch.base.Log;
import moverwatch.base.Problem;
import moverwatch.base.Text;
import moverwatch.config.AzureSettings;
import moverwatch.config.Config;
import moverwatch.config.ConfigFile;
import moverwatch.config.Environment;
import moverwatch.run.Services;
import moverwatch.state.StageResult;
import moverwatch.state.StageResults;
import org.jspecify.annotations.Nullable;

/** The outcome of each step of {@code check}. A step that fails never stops the others. */
public final class Checklist {
    /** How a step ended. */
    public enum Mark {
        OK,
        WARN,
        FAIL,
        SKIPPED,
        /** Not a step's finding, but the daemon's in its last cycle. */
        BLOCKED
    }

    /** One thing that a step found. */
    public record Line(Mark mark, String check, @Nullable Code code, String detail) {}

    private final List<Line> lines = new ArrayList<>();
    private boolean misconfigured;

    /** Tries every dependency. {@code subject} is the person to try the inbox statement with. */
    public static Checklist of(Path configFile, Environment environment, @Nullable String subject, Duration patience) {
        var list = new Checklist();
        Optional<Config> config = list.attempt(
                "config",
                () -> ConfigFile.load(configFile),
                found -> Text.count(found.tables().size(), "table") + " and "
                        + Text.count(found.rules().size(), "rule") + " in " + configFile + ".");
        config.filter(found ->
                        found.tables().stream().anyMatch(table -> !table.hash().isEmpty()))
                .ifPresent(found ->
                        list.attempt("hash key", () -> Optional.ofNullable(environment.hashKey(found)), key -> "Set."));
        boolean sql = list.attempt("database settings", environment::sql, settings -> "Set.")
                .isPresent();
        Optional<AzureSettings> azure = list.attempt("Azure settings", environment::azure, settings -> "Set.");
        list.misconfigured = list.count(Mark.FAIL) > 0;
        Collection<StageResults.Entry> stored = List.of();
        Clock clock = Clock.SYSTEM;
        if (sql) {
            try (var services = new Services(environment, Clock.SYSTEM)) {
                stored = new DatabaseChecks(list, services.wiring(), subject).run(config);
                clock = services.clock();
            }
        } else {
            list.skip("database", "its settings");
        }
        if (azure.isPresent()) {
            new WorkspaceChecks(list, azure.get(), patience).run(config, clock);
        } else {
            list.skip("workspace", "its settings");
        }
        list.addStored(stored);
        return list;
    }

    /** Whether the config or the environment is at fault, and not a service. */
    public boolean isMisconfigured() {
        return misconfigured;
    }

    public List<Line> lines() {
        return lines;
    }

    public long count(Mark mark) {
        return lines.stream().filter(line -> line.mark() == mark).count();
    }

    /** Returns the step's value, or nothing if it failed. */
    <T> Optional<T> attempt(String name, Supplier<T> step, Function<T, String> detail) {
        try {
            T value = step.get();
            lines.add(new Line(Mark.OK, name, null, detail.apply(value)));
            return Optional.of(value);
        } catch (RuntimeException e) {
            fail(name, Problem.of(e));
            return Optional.empty();
        }
    }

    /** The step returns what it found. */
    boolean attempt(String name, Supplier<String> step) {
        return attempt(name, step, Function.identity()).isPresent();
    }

    /** A stage's own result. */
    void add(String name, StageResult result) {
        result.status()
                .blockedBy()
                .ifPresentOrElse(
                        problem -> fail(name, problem),
                        () -> lines.add(
                                new Line(Mark.OK, name, null, result.status().detail())));
        result.warnings().forEach(warning -> warn(name, warning.code(), warning.message()));
    }

    void fail(String name, Problem problem) {
        Log.causes(problem);
        lines.add(new Line(Mark.FAIL, name, problem.code(), problem.getMessage()));
    }

    void warn(String name, Code code, String message) {
        lines.add(new Line(Mark.WARN, name, code, message));
    }

    void skip(String name, String needs) {
        lines.add(new Line(Mark.SKIPPED, name, null, "Needs " + needs + "."));
    }

    /** What the daemon's last cycle left blocked, as far as no step has just found the same. It may be mended by now. */
    private void addStored(Collection<StageResults.Entry> results) {
        for (StageResults.Entry entry : results) {
            entry.status()
                    .blockedBy()
                    .filter(problem ->
                            lines.stream().noneMatch(line -> line.detail().equals(problem.getMessage())))
                    .ifPresent(problem -> lines.add(new Line(
                            Mark.BLOCKED,
                            "last cycle",
                            problem.code(),
                            entry.result().task() + ", since " + entry.since() + ": " + problem.getMessage())));
        }
    }
}
