package moverwatch.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class SimulationTest {
    @Test
    void theFirstSeedsAreGreenAndGiveTheSameRunEveryTime() {
        try (var simulation = new Simulation()) {
            List<Outcome> outcomes = simulation.runs(1, 4, Sabotage.NONE).toList();

            assertThat(outcomes)
                    .as("repeat one with bench/simulate --seed SEED")
                    .noneMatch(Outcome::isRed);
            assertThat(outcomes).map(Outcome::fingerprint).doesNotHaveDuplicates();
            assertThat(simulation.runs(1, 2, Sabotage.NONE)).containsExactlyElementsOf(outcomes.subList(0, 2));
        }
    }
}
