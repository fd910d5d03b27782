package moverwatch.capture;

import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import moverwatch.base.Backoff;
import moverwatch.base.Clock;
import moverwatch.base.Problem;
import moverwatch.baseline.Heartbeat;
import moverwatch.cdc.CaptureInstance;
import moverwatch.cdc.ServerFacts;
import moverwatch.config.TableConfig;
import moverwatch.state.Status;
import moverwatch.state.TrackedTable;

/** The first stage: has CDC capture each table as configured, and makes sure that nothing is missing after its checkpoint. */
public record Capturer(
        Supplier<Survey> surveys, TableCapture capture, Heartbeat heartbeat, Witness witness, Clock clock) {
    /** Its six waits outlast the five seconds between two scans of a capture job. */
    private static final Backoff FIRST_MARK = new Backoff(Duration.ofMillis(130), Duration.ofSeconds(5));

    private static final int WAITS_FOR_FIRST_MARK = 6;

    /** A capture job that runs may write an idle marker every five minutes, but nobody promises that. */
    private static final Duration QUIET = Duration.ofMinutes(7);

    /**
     * The tables, and the survey by which they were captured.
     *
     * @param unanswered why the capture job is taken to have stopped, if it missed a heartbeat
     */
    public record Pass(Survey survey, Map<TableConfig, Captured> tables, Optional<Problem> unanswered) {}

    /** What became of a heartbeat. */
    private enum Beat {
        CAPTURED,
        MISSED,
        NOT_SENT
    }

    /** {@code fence} fails if another replica, perhaps with a newer config, has taken over. */
    public Pass captureAll(List<TableConfig> wanted, Runnable fence) {
        Survey survey = surveys.get();
        Beat beat = beat(survey);
        Optional<Problem> unanswered =
                beat == Beat.MISSED ? Optional.of(survey.server().missedHeartbeat()) : Optional.empty();
        if (beat == Beat.CAPTURED) {
            survey = surveys.get();
        }
        Map<TableConfig, Captured> captured = new LinkedHashMap<>();
        int waits = 0;
        // The second pass is for a table that has just got a capture instance, or whose stored row has changed.
        for (List<TableConfig> left = wanted; ; survey = surveys.get()) {
            Optional<Problem> doubt = Optional.empty();
            try {
                while (witness.examine(survey)) {
                    survey = surveys.get();
                }
            } catch (Problem e) {
                // What has been shipped before can still go on to the inbox.
                doubt = Optional.of(e);
            }
            // After the survey: should this replica freeze from here on, its writes lose their compare-and-set.
            fence.run();
            List<TableConfig> unmarked = new ArrayList<>();
            boolean outdated = false;
            for (TableConfig table : left) {
                clock.keepAlive();
                if (waits > 0 && !outdated && awaitsMark(table, survey) && captured.containsKey(table)) {
                    unmarked.add(table);
                    continue;
                }
                Captured outcome = capture.capture(table, survey, doubt);
                captured.put(table, outcome);
                outdated |= outcome.result().status().equals(TableCapture.LOOK_AGAIN);
                if (outcome.result().status() instanceof Status.Waiting
                        && outcome.gap() == null
                        && isNew(table, survey)) {
                    unmarked.add(table);
                }
            }
            // Until a new instance has its first low-water mark, there is no checkpoint by which to notice a gap.
            if (!outdated && (unmarked.isEmpty() || waits == WAITS_FOR_FIRST_MARK)) {
                return new Pass(survey, captured, unanswered);
            }
            left = outdated ? wanted : unmarked;
            if (!outdated) {
                clock.sleep(FIRST_MARK.after(++waits, clock));
            }
        }
    }

    /** Whether it takes a heartbeat to tell that the capture job runs. */
    public static boolean isQuiet(ServerFacts server) {
        Duration age = server.captureAge();
        return age != null && age.compareTo(QUIET) > 0;
    }

    /** Tells an idle database from a stopped capture job. Without a heartbeat the silence speaks for itself. */
    private Beat beat(Survey survey) {
        if (!isQuiet(survey.server()) || survey.catalog().firstEnabled() == null) {
            return Beat.NOT_SENT;
        }
        try {
            return heartbeat
                            .tryAwait(survey.server().platform().capturesWithin())
                            .isPresent()
                    ? Beat.CAPTURED
                    : Beat.MISSED;
        } catch (Problem e) {
            if (e.isPassing()) {
                throw e;
            }
            return Beat.NOT_SENT;
        }
    }

    private static boolean isNew(TableConfig table, Survey survey) {
        return TrackedTable.named(table.name(), survey.tracked()).isEmpty()
                || instances(table, survey).findAny().isEmpty();
    }

    private static boolean awaitsMark(TableConfig table, Survey survey) {
        return instances(table, survey).anyMatch(instance -> instance.start() == null);
    }

    private static Stream<CaptureInstance> instances(TableConfig table, Survey survey) {
        return survey.catalog().tables().stream()
                .filter(found -> found.name().matches(table.name()))
                .flatMap(found -> found.instances().stream());
    }
}
