package moverwatch.operate;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import moverwatch.base.Code;
import moverwatch.base.Problem;
import moverwatch.config.TableName;
import moverwatch.run.Wiring;
import moverwatch.schema.Installer;
import moverwatch.state.Installation;
import moverwatch.state.Stage;
import moverwatch.state.StageResults;
import moverwatch.state.Task;
import org.jspecify.annotations.Nullable;

/**
 * What keeps changes from showing in the workspace.
 *
 * @param results the stored account
 * @param cdcOff as it is now. A daemon that starts while CDC is off takes no lease, and so stores no account
 */
record Holdups(Map<Task, StageResults.Entry> results, Optional<Problem> cdcOff) {
    /** A config that is refused is not among these, because the daemon goes on with its last good one. */
    private static final List<Task> OF_ALL =
            List.of(Task.CYCLE, Task.of(Stage.CAPTURE), Task.of(Stage.SHIP), Task.of(Stage.CONFIRM));

    /** {@code since} is null where the account lacks it. */
    record Block(Task task, Problem problem, @Nullable Instant since) {}

    static Holdups of(Wiring wiring) {
        Optional<Problem> cdcOff = Optional.empty();
        try {
            new Installer(wiring.database()).requireCdc();
        } catch (Problem e) {
            if (e.code() != Code.CDC_OFF) {
                throw e;
            }
            // During maintenance the DBA may have turned CDC off.
            if (wiring.installation()
                    .find()
                    .map(Installation.State::maintenanceSince)
                    .isEmpty()) {
                cdcOff = Optional.of(e);
            }
        }
        return new Holdups(wiring.results().all(), cdcOff);
    }

    /** Of the tasks that every table needs. */
    Stream<Block> ofAllTables() {
        List<Block> stored =
                Stream.concat(blocks(OF_ALL.stream()), missedHeartbeat()).toList();
        boolean known = stored.stream().anyMatch(block -> block.problem().code() == Code.CDC_OFF);
        return Stream.concat(
                cdcOff.filter(_ -> !known).map(problem -> new Block(Task.CYCLE, problem, null)).stream(),
                stored.stream());
    }

    /** Of the tasks that only this table needs. */
    Stream<Block> ofTable(TableName table) {
        return blocks(Stream.of(Stage.CAPTURE, Stage.SHIP, Stage.CONFIRM).map(stage -> Task.of(stage, table)));
    }

    /** The widest block comes first, because the results behind it may be as old as it is. */
    Stream<Block> blocking(TableName table) {
        return Stream.concat(ofAllTables(), ofTable(table));
    }

    /** A block, or else a wait. */
    Optional<String> cause(TableName table) {
        return Stream.concat(
                        blocking(table).map(block -> block.problem().code().name()),
                        entries(Stream.of(Task.of(Stage.CAPTURE, table), Task.of(Stage.SHIP, table)))
                                .flatMap(entry ->
                                        Stream.ofNullable(entry.status().cause())))
                .findFirst();
    }

    /** It is only a warning at first, but no change gets through meanwhile. */
    private Stream<Block> missedHeartbeat() {
        Task capture = Task.of(Stage.CAPTURE);
        return entries(Stream.of(capture))
                .flatMap(entry -> entry.result().warnings().stream())
                .filter(warning -> warning.code() == Code.CAPTURE_STOPPED)
                .map(warning -> new Block(capture, new Problem(warning.code(), warning.message()), null));
    }

    private Stream<Block> blocks(Stream<Task> tasks) {
        return entries(tasks)
                .flatMap(entry -> entry.status().blockedBy().stream()
                        .map(problem -> new Block(entry.result().task(), problem, entry.since())));
    }

    private Stream<StageResults.Entry> entries(Stream<Task> tasks) {
        return tasks.flatMap(task -> Stream.ofNullable(results.get(task)));
    }
}
