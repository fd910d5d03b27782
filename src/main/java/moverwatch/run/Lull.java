package moverwatch.run;

import static java.util.Comparator.comparingInt;
import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.time.Instant;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import moverwatch.base.Clock;
import moverwatch.base.Code;
import moverwatch.base.Deadline;
import moverwatch.base.Log;
import moverwatch.base.Problem;
import moverwatch.capture.Capturer;
import moverwatch.capture.Survey;
import moverwatch.cdc.Cdc;
import moverwatch.cdc.ServerFacts;
import moverwatch.change.Lsn;
import moverwatch.change.LsnRange;
import moverwatch.config.Config;
import moverwatch.db.Database;
import moverwatch.db.QueryBatch;
import moverwatch.reconcile.Reconciler;
import moverwatch.schema.Installer;
import moverwatch.state.IdleState;
import moverwatch.state.ReadyTable;
import moverwatch.state.StageResult;
import moverwatch.state.Status;
import moverwatch.state.Task;
import moverwatch.state.Timetable;
import moverwatch.state.TrackedTable;
import org.jspecify.annotations.Nullable;

/**
 * Makes an idle cycle cheap. What a cycle does follows from the config, the database and the time. So each cycle begins
 * with a glance, in one round trip, at all that the stages go by. If the last whole cycle had nothing to do, the glance is
 * the same as the one before that cycle, and nothing has fallen due, then that cycle's results still hold.
 */
final class Lull {
    /** A whole cycle also prunes our bookkeeping, and reads CDC's retention. */
    private static final Duration LONGEST = Duration.ofHours(1);

    private static final Set<Status.Reason> LASTING =
            EnumSet.of(Status.Reason.PAUSE, Status.Reason.HELD, Status.Reason.SCHEDULE);

    /** Only a retry or an operator ends these. */
    private static final Set<Code> FAILED_EVENTS =
            EnumSet.of(Code.INBOX_REJECTED, Code.LOOKUP_FAILED, Code.EVENT_UNUSABLE);

    /** Warnings that can end without any change that a glance would show. */
    private static final Set<Code> FLEETING = EnumSet.of(Code.RETENTION_NEAR, Code.TABLE_BUSY, Code.CAPTURE_STOPPED);

    private record Glance(
            QueryBatch.Watched watched,
            List<Timetable.Marks> marks,
            List<IdleState.Checkpoint> checkpoints,
            ServerFacts server) {
        boolean showsTheSameAs(Glance other) {
            return watched.equals(other.watched) && marks.equals(other.marks);
        }

        /** Whether the tables and all of their rules stand there. */
        boolean isLevelAt(Lsn lsn) {
            return checkpoints.stream()
                    .allMatch(table -> table.checkpointLsn().equals(lsn) && table.rulesElsewhere() == 0);
        }
    }

    /** A whole cycle that had nothing to do, and where the idle ones after it have left the checkpoints. */
    private record Rest(
            Glance before, List<ReadyTable> tables, CycleReport report, Deadline end, Instant nextPurge, Lsn reached) {
        Rest at(Lsn lsn) {
            return new Rest(before, tables, report, end, nextPurge, lsn);
        }
    }

    private final Config config;
    private final Database database;
    private final Cdc cdc;
    private final IdleState state;
    private final Timetable timetable;
    private final Reconciler reconciler;
    private final Clock clock;

    /** The last whole cycle's, which says what there is to glance at. */
    private @Nullable Survey survey;

    private @Nullable Glance latest;
    private @Nullable Rest rest;

    Lull(Config config, Database database, Cdc cdc, Timetable timetable, Reconciler reconciler, Clock clock) {
        this.config = config;
        this.database = database;
        this.cdc = cdc;
        this.timetable = timetable;
        this.reconciler = reconciler;
        this.clock = clock;
        state = new IdleState(database);
    }

    /** Runs an idle cycle, or returns nothing if it takes a whole one. Pass that one to {@link #note}. */
    Optional<CycleReport> tryIdleCycle(Account account) {
        Survey last = survey;
        Rest resting = rest;
        end();
        if (last != null && !last.catalog().tables().isEmpty() && !account.isBlocked(Task.CONFIG)) {
            try {
                Glance glance = glance(last).orElse(null);
                if (glance != null && resting != null && holds(resting, glance, last) && moveOn(resting, glance)) {
                    survey = last;
                    rest = resting.at(glance.server().maxLsn());
                    return Optional.of(repeat(resting.report(), glance.server(), account));
                }
                latest = glance;
            } catch (Problem e) {
                // The whole cycle says what is wrong, and does what can be done in spite of it.
                Log.causes(e);
            }
        }
        timetable.forget();
        return Optional.empty();
    }

    /** After a whole cycle that has left no work under way. */
    void note(Survey taken, CycleReport report, Instant nextPurge) {
        Glance before = latest;
        survey = taken;
        if (before == null
                || before.server().maxLsn().isAfter(taken.server().maxLsn())
                || report.measurements() == null
                || !report.results().stream().allMatch(Lull::isLasting)
                || !before.isLevelAt(before.checkpoints().getFirst().checkpointLsn())) {
            return;
        }
        List<ReadyTable> tables = taken.idleTables(config.tables());
        if (tables.size() == config.tables().size()) {
            rest = new Rest(
                    before,
                    tables,
                    report,
                    Deadline.after(LONGEST, clock),
                    nextPurge,
                    taken.server().maxLsn());
        }
    }

    /** Has the next cycle be a whole one. */
    void end() {
        survey = null;
        latest = null;
        rest = null;
    }

    private Optional<Glance> glance(Survey last) {
        var batch = new QueryBatch();
        List<IdleState.Checkpoint> checkpoints = state.watch(batch);
        List<Timetable.Marks> marks = timetable.marks(batch);
        Installer.watch(batch);
        Supplier<Optional<ServerFacts>> server = cdc.watch(batch, last.server(), last.catalog());
        QueryBatch.Watched watched = batch.run(database);
        Set<Integer> ids = config.tables().stream()
                .flatMap(table -> TrackedTable.named(table.name(), last.tracked()).stream())
                .map(TrackedTable::id)
                .collect(Collectors.toSet());
        List<IdleState.Checkpoint> configured = checkpoints.stream()
                .filter(table -> ids.contains(table.tableId()))
                .sorted(comparingInt(IdleState.Checkpoint::tableId))
                .toList();
        return server.get()
                .filter(_ -> configured.size() == config.tables().size())
                .map(facts -> new Glance(watched, marks, configured, facts));
    }

    private boolean holds(Rest resting, Glance glance, Survey last) {
        return glance.showsTheSameAs(resting.before())
                && glance.isLevelAt(resting.reached())
                && !resting.reached().isAfter(glance.server().maxLsn())
                && !resting.end().hasPassed()
                && clock.now().isBefore(resting.nextPurge())
                && !Capturer.isQuiet(glance.server())
                && resting.tables().stream()
                        .noneMatch(table -> reconciler.isDue(
                                table, last.baselines().get(table.table().id())))
                && glance.marks().stream().noneMatch(marks -> timetable.isDue(marks, clock.now()));
    }

    /** The checkpoints follow max LSN, so that an idle table never falls behind cleanup. */
    private boolean moveOn(Rest resting, Glance glance) {
        ServerFacts server = glance.server();
        clock.keepAlive();
        if (server.maxLsn().equals(resting.reached())) {
            state.noteCycle(clock.now());
            return true;
        }
        return state.moveOn(
                glance.checkpoints(),
                new LsnRange(resting.reached().next(), server.maxLsn()),
                requireNonNull(server.maxLsnTime()),
                clock.now());
    }

    private static CycleReport repeat(CycleReport report, ServerFacts server, Account account) {
        report.results().forEach(account::record);
        return new CycleReport(
                account.results(), requireNonNull(report.measurements()).with(server));
    }

    /** Whether only the time, or a write that a glance shows, can change the result. */
    private static boolean isLasting(StageResult result) {
        return result.warnings().stream().map(StageResult.Warning::code).noneMatch(FLEETING::contains)
                && switch (result.status()) {
                    case Status.Done _ -> true;
                    case Status.Waiting waiting -> LASTING.contains(waiting.reason());
                    case Status.Blocked blocked ->
                        FAILED_EVENTS.contains(blocked.problem().code());
                };
    }
}
