package moverwatch.sandbox.workspace;

import static moverwatch.workspace.Rig.record;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import moverwatch.base.Code;
import moverwatch.base.Problem;
import moverwatch.workspace.Rig;
import org.junit.jupiter.api.Test;

class FaultsTest {
    private final Rig rig = new Rig();

    @Test
    void lateRowsAreOvertaken() {
        rig.faults.longestDelay(Duration.ofMinutes(20)).next(Fault.LATE, 1);
        rig.send(record("late"));
        rig.send(record("prompt"));
        assertThat(rig.ids()).containsExactly("prompt");

        rig.clock.sleep(Duration.ofMinutes(20));
        assertThat(rig.ids()).containsExactly("prompt", "late");
    }

    @Test
    void shuffledRowsAreAllThere() {
        List<String> ids = IntStream.range(0, 20).mapToObj(Integer::toString).toList();
        rig.faults.next(Fault.SHUFFLED, 1);
        Rig.send(rig.workspace, ids.stream().map(Rig::record).toList());

        assertThat(rig.ids()).containsExactlyInAnyOrderElementsOf(ids).isNotEqualTo(ids);
    }

    @Test
    void aFailureAfterStoringMakesTheRetryADuplicate() {
        rig.faults.next(Fault.FAILED_AFTER_STORING, 1);
        rig.send(record("a"));

        assertThat(rig.ids()).containsExactly("a", "a");
    }

    @Test
    void aStaleReadMissesRowsForOneQuery() {
        rig.send(record("a"), record("b"));
        rig.faults.next(Fault.STALE_READ, 1);

        assertThat(rig.ids()).doesNotContain("b");
        assertThat(rig.ids()).containsExactly("a", "b");
    }

    @Test
    void aCapSwallowsWhatIsPaidForAndAWrongRuleDropsAColumn() {
        rig.faults.swallowAll(true);
        rig.send(record("swallowed", 100));
        assertThat(rig.fake.bytes()).isEqualTo(102);

        rig.faults.clear().dropColumn("ChangeId");
        rig.send(record("dropped"));
        assertThat(rig.ids()).containsExactly("");
    }

    @Test
    void aSeedRepeatsItself() {
        assertThat(history(7)).isEqualTo(history(7)).isNotEqualTo(history(8));
    }

    @Test
    void underSeededFaultsSixtyCallsAreCompleteAfterAFewSends() {
        Set<Fault> met = EnumSet.noneOf(Fault.class);
        for (int seed = 0; seed < 10; seed++) {
            var faulty = new Rig(Faults.seeded(seed), Runnable::run);
            Set<String> seen = new HashSet<>();
            for (int sends = 0; sends < 4 && seen.size() < 60; sends++) {
                IntStream.range(0, 60).forEach(call -> faulty.send(record(call)));
                faulty.clock.sleep(Duration.ofSeconds(2));
                IntStream.range(0, 5).forEach(poll -> seen.addAll(idsUnlessPartial(faulty)));
            }
            assertThat(seen).hasSize(60);
            Stream.of(Fault.values())
                    .filter(fault -> faulty.faults.count(fault) > 0)
                    .forEach(met::add);
        }
        assertThat(met).containsExactly(Fault.values());
    }

    private static List<Object> history(long seed) {
        var faulty = new Rig(Faults.seeded(seed), Runnable::run);
        List<Object> history = new ArrayList<>();
        for (int i = 0; i < 30; i++) {
            faulty.send(record(i + "a"), record(i + "b"));
            history.add(idsUnlessPartial(faulty));
        }
        history.addAll(faulty.clock.waits);
        return history;
    }

    private static List<String> idsUnlessPartial(Rig rig) {
        try {
            return rig.ids();
        } catch (Problem problem) {
            assertThat(problem.code()).isEqualTo(Code.QUERY_PARTIAL);
            return List.of();
        }
    }
}
