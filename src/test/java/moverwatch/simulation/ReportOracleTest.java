package moverwatch.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import moverwatch.operate.Fate;
import moverwatch.operate.Period;
import moverwatch.operate.Report;
import moverwatch.state.EventState;
import moverwatch.state.Requests;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** After a run with all its faults, the report must tell the story that the oracle knows. */
@Tag("long")
class ReportOracleTest {
    private static final Set<Fate> ACCOUNTED_FOR = Set.of(Fate.RAISED, Fate.MERGED, Fate.DISCARDED, Fate.SKIPPED);

    static LongStream seeds() {
        return LongStream.rangeClosed(1, Long.getLong("seeds", 3));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void everyMoverHasItsRowAndEveryReviewIsInTheInbox(long seed) {
        var dice = new Dice(seed, _ -> {});
        try (var log = new RunLog();
                var world = new World(seed, dice, Sabotage.NONE, log.follow(dice, _ -> {}))) {
            world.suffer();
            world.settle();
            List<Report.Line> lines = new ArrayList<>();
            var period = new Period(Instant.EPOCH, world.clock.now().plus(Duration.ofDays(1)));

            new Report(period, world.editor.edition().config(), new Node("report", null, world).wiring)
                    .write(lines::add);

            assertThat(lines)
                    .as("nothing was purged, restored or given up")
                    .noneMatch(line -> line.change() != null && line.ruling().fate() == Fate.UNKNOWN);
            assertThat(lines.stream()
                            .flatMap(line -> Stream.ofNullable(line.ruling().event()))
                            .filter(event -> event.state() == EventState.RAISED)
                            .filter(event -> !event.ruleName().equals(Requests.BY_HAND))
                            .distinct()
                            .map(event -> event.eventType() + " " + event.subject()))
                    .containsExactlyInAnyOrderElementsOf(world.outlets.inbox().stream()
                            .map(row -> row.mover().outlet() + " " + row.mover().subject())
                            .toList());
            assertThat(lines)
                    .filteredOn(line -> line.ruling().rule().equals(Requests.BY_HAND))
                    .filteredOn(line -> line.ruling().fate() == Fate.RAISED)
                    .map(Report.Line::subject)
                    .containsExactlyInAnyOrderElementsOf(world.outlets.raisedByHand());
            Oracle oracle = world.oracle();
            assertThat(oracle.owed())
                    .isNotEmpty()
                    .filteredOn(claim -> claim.mover().hasUsableSubject()
                            && !claim.mover().outlet().equals(Mover.SHADOW))
                    .allSatisfy(claim -> assertThat(lines.stream()
                                    .filter(line -> isOf(line, claim))
                                    .map(line -> line.ruling().fate()))
                            .containsAnyElementsOf(ACCOUNTED_FOR));
            assertThat(lines)
                    .filteredOn(line -> line.ruling().fate() == Fate.RAISED && line.change() != null)
                    .allMatch(line -> oracle.claims().stream()
                            .anyMatch(claim -> claim.mover().subject().equals(line.subject())
                                    && claim.mover()
                                            .outlet()
                                            .equals(line.ruling().event().eventType())));
        }
    }

    /** The line of the claim's write, with that write's own values. A gap's net has a time of its own. */
    private static boolean isOf(Report.Line line, Oracle.Claim claim) {
        Write write = claim.write();
        return line.change() != null
                && line.subject().equals(write.subject())
                && (line.change().isNet() || line.time().equals(write.committed()))
                && line.change().before().path("Department").asText("").equals(write.from())
                && line.change().after().path("Department").asText("").equals(write.to())
                && line.ruling().event() != null
                && line.ruling().event().eventType().equals(claim.mover().outlet());
    }
}
