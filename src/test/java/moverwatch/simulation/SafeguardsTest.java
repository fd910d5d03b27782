package moverwatch.simulation;

import static java.util.Comparator.comparing;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import moverwatch.sandbox.workspace.Fault;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Takes minutes, so .ci/checks/70-long-tests runs it, and {@code mvn verify} runs {@link SimulationTest}. */
@Tag("long")
class SafeguardsTest {
    private static final int RUNS = 100;
    private static final int MOST_RUNS = 400;
    private static final List<String> EVERY_FAULT = Stream.of(Mishap.values(), Fault.values())
            .flatMap(Arrays::stream)
            .map(Object::toString)
            .toList();

    private static Simulation simulation;
    private static List<Outcome> outcomes;

    @BeforeAll
    static void runWithEverySafeguard() {
        simulation = new Simulation();
        outcomes = new ArrayList<>(simulation.runs(1, RUNS, Sabotage.NONE).toList());
        // Any edit to the daemon's statements changes the dice, and a rare fault may then need a few more seeds.
        while (outcomes.size() < MOST_RUNS
                && !Simulation.tally(outcomes).keySet().containsAll(EVERY_FAULT)) {
            outcomes.addAll(
                    simulation.runs(outcomes.size() + 1, 10, Sabotage.NONE).toList());
        }
    }

    @AfterAll
    static void close() {
        simulation.close();
    }

    @Test
    void everyMoverReachesTheInboxOnceUnderEveryFault() {
        assertThat(outcomes.stream().filter(Outcome::isRed))
                .as("repeat one with bench/simulate --seed SEED")
                .isEmpty();
        assertThat(outcomes.stream().mapToInt(Outcome::movers).sum()).isGreaterThan(10 * RUNS);
        assertThat(Simulation.tally(outcomes).keySet()).containsAll(EVERY_FAULT);
    }

    static Stream<Arguments> safeguards() {
        return Stream.of(
                arguments(Sabotage.NO_EVENT_KEY, Breach.DOUBLED, List.of(Mishap.REPLAY)),
                arguments(Sabotage.NO_HINDSIGHT, Breach.DOUBLED, List.of(Mishap.BACKFILL)),
                arguments(Sabotage.NO_CONFIRMATION, Breach.LOST, List.of(Mishap.SWALLOWED_UPLOAD)),
                arguments(Sabotage.NO_PROGRESS_BY_TABLE, Breach.LOST, List.of(Mishap.TABLE_ADDED_WITH_HISTORY)),
                arguments(Sabotage.NO_RETURN, Breach.LOST, List.of(Mishap.RULE_RETURNED)),
                arguments(Sabotage.NO_INHERITANCE, Breach.LOST, List.of(Mishap.RULE_RENAMED, Mishap.RULE_INVALID)),
                arguments(Sabotage.NO_STARTING_POINT, Breach.DOUBLED, List.of(Mishap.RULE_NEW_TO_A_JUDGED_TABLE)),
                arguments(Sabotage.NO_LOOKBACK_COUNT, Breach.LOST, List.of(Mishap.LOOKBACK_SEEN_IN_PART)),
                arguments(
                        Sabotage.NO_STORED_ACCOUNT, Breach.UNNAMED_WAIT, List.of(Mishap.STATUS_READ_WHILE_MOVERS_WAIT)),
                arguments(Sabotage.NO_CLEARING_OF_THE_ACCOUNT, Breach.STILL_NAMED, List.of(Mishap.TABLE_MISTYPED)),
                arguments(Sabotage.NO_SETTING_ASIDE, Breach.LOST, List.of(Mishap.BAD_ROW, Mishap.DISCARD)),
                arguments(Sabotage.NO_LINT, Breach.LOST, List.of(Mishap.RULE_NEVER_TRUE)),
                arguments(Sabotage.NO_FOLLOWING, Breach.DOUBLED, List.of(Mishap.BAD_FEED, Mishap.NET_MOVE_RAISED)),
                arguments(Sabotage.NO_JOURNAL, Breach.DOUBLED, List.of(Mishap.MOVE_IN_GAP)),
                arguments(Sabotage.NO_GLANCE_AT_CHANGES, Breach.LOST, List.of(Mishap.IDLE_CYCLE_MOVED_ON)),
                arguments(Sabotage.LEASE_BY_OWN_CLOCK, Breach.LOCKED_OUT, List.of(Mishap.CLOCK_SET_FORWARD)),
                arguments(Sabotage.WAITS_BY_WALL_CLOCK, Breach.OVERSLEPT, List.of(Mishap.CLOCK_SET_BACK)));
    }

    /** Within the same seeds that are green with the safeguard. Those that met the {@code telling} mishaps go first. */
    @ParameterizedTest(name = "{0}")
    @MethodSource("safeguards")
    void withoutASafeguardARunTurnsRed(Sabotage sabotage, Breach breach, List<Mishap> telling) {
        List<Long> seeds = outcomes.stream()
                .sorted(comparing(green -> !green.mishaps().containsAll(telling)))
                .map(Outcome::seed)
                .toList();

        assertThat(simulation.anyShows(breach, seeds, sabotage)).isTrue();
    }

    /** Seeds that are a hundred apart have the same plot, so the next stands in where an edit has changed the dice. */
    @ParameterizedTest(name = "{0}")
    @CsvSource(textBlock = """
            NO_OWN_RULE_FILE,   DOUBLED,          6
            NO_OWN_INBOX_FILE,  LOST,            33
            NO_SHARED_MATCHES,  LOST,            22
            NO_ROW_COUNT,       LOST,            22
            NO_LOCK_ISOLATION,  NEVER_SETTLED,   79
            NO_UPLOAD_BACK_OFF, OVERBILLED,      68
            NO_HAND_OVER,       NOT_HANDED_OVER, 14
            NO_HEARTBEAT_WAIT,  FALSE_DIFFERENCE, 72
            NO_COMPARE_AND_SET, DOUBLED,         45
            NO_MEMORY_OF_DISCARDS, LOST,        294
            NO_WAIT_FOR_THE_WHOLE, RAISED_IN_PART, 711
            """)
    void withoutASafeguardTheRunOfItsPlotTurnsRed(Sabotage sabotage, Breach breach, long firstSeed) {
        assertThat(LongStream.iterate(firstSeed, seed -> seed <= 5000, seed -> seed + 100)
                        .anyMatch(seed ->
                                simulation.run(seed, sabotage, line -> {}).has(breach) && isGreen(seed)))
                .isTrue();
    }

    private static boolean isGreen(long seed) {
        return !(seed <= RUNS ? outcomes.get((int) seed - 1) : simulation.run(seed, Sabotage.NONE, line -> {})).isRed();
    }
}
