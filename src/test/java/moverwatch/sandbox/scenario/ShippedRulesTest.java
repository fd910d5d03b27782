package moverwatch.sandbox.scenario;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import moverwatch.config.ConfigFile;
import moverwatch.config.TableName;
import moverwatch.sandbox.scenario.Step.Verb;
import moverwatch.sandbox.workspace.FakeWorkspace;
import moverwatch.testing.RuleFiles;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Seeded histories, dense in what is hard: edges of windows, long chains, blanks and clocks that go back. */
class ShippedRulesTest {
    private static final int HISTORIES = Integer.getInteger("histories", 3);
    private static final int STEPS = 70;
    private static final TableName PERSON = new TableName("dbo", "Person");
    private static final Map<String, List<Object>> VALUES = new TreeMap<>(Map.of(
            "Department", Arrays.asList("Sales", "SALES ", "Legal", " ", null),
            "Title", Arrays.asList("Lead", "Head", null),
            "ManagerPersonID", Arrays.asList(7L, 8L, null),
            "Active", List.of(true, true, false)));

    static Stream<Path> rules() throws IOException {
        return RuleFiles.shipped().stream();
    }

    @ParameterizedTest
    @MethodSource("rules")
    void eventsDoNotDependOnWhereShipmentsAreCut(Path rule) {
        ScenarioFile shipped = ScenarioParser.parse(Suite.scenariosOf(rule));
        List<Scenario> histories = IntStream.range(0, HISTORIES)
                .mapToObj(seed -> new Scenario("seed " + seed, seed, history(new Random(seed), shipped.lookback())))
                .toList();
        var file = new ScenarioFile(shipped.path(), rule, shipped.lookback(), true, histories);
        int events = 0;

        try (var bench = new Testbed(Trial.of(file, Optional.empty()).getFirst(), FakeWorkspace::access)) {
            for (Scenario history : histories) {
                var cuts = new Random(history.line());
                List<Event> raised = new ArrayList<>();
                bench.begin(List.of());
                for (Step step : history.steps()) {
                    if (step instanceof Step.Write write) {
                        bench.write(write);
                        raised.addAll(cuts.nextInt(3) == 0 ? bench.cycle() : List.of());
                    } else {
                        bench.pass((Step.Wait) step);
                    }
                }
                raised.addAll(bench.cycle());

                assertThat(raised).as(history.title()).containsExactlyInAnyOrderElementsOf(bench.allAtOnce());
                events += raised.size();
            }
        }
        assertThat(events).isPositive();
    }

    @Test
    void twoOfThreeLeavesNoPairWithoutAnEventInTheDayBefore() {
        Path rule = Path.of("config/rules/two-of-three.kql");
        Trial trial = Trial.of(ScenarioParser.parse(Suite.scenariosOf(rule)), Optional.empty())
                .getFirst();
        List<String> columns = List.of("Department", "Title", "ManagerPersonID");
        var random = new Random(1);
        Map<String, Integer> changedAt = new HashMap<>();
        int raisedAt = -99;
        int hour = 0;
        try (var bench = new Testbed(trial, FakeWorkspace::access)) {
            bench.begin(List.of(new Step.Write(0, Verb.EXISTS, PERSON, Map.of("PersonID", 1L), Map.of())));
            for (long value = 0; value < 20L * HISTORIES; value++) {
                int wait = random.nextInt(8) == 0 ? 24 + random.nextInt(2) : random.nextInt(12);
                hour += wait;
                String column = columns.get(random.nextInt(3));
                changedAt.put(column, hour);
                bench.pass(new Step.Wait(Duration.ofHours(wait)));
                bench.write(new Step.Write(0, Verb.CHANGED, PERSON, Map.of("PersonID", 1L), Map.of(column, value)));
                boolean raised = !bench.cycle().isEmpty();

                int dayBefore = hour - 24;
                raisedAt = raised ? hour : raisedAt;
                if (changedAt.values().stream().filter(at -> at >= dayBefore).count() >= 2) {
                    assertThat(raisedAt)
                            .as("the last event at change %d", value)
                            .isGreaterThanOrEqualTo(dayBefore);
                } else {
                    assertThat(raised)
                            .as("an event without a pair at change %d", value)
                            .isFalse();
                }
            }
        }
    }

    private static List<Step> history(Random random, Duration lookback) {
        List<Duration> waits = List.of(
                Duration.ofSeconds(1),
                Duration.ofHours(-1),
                Duration.ofHours(1),
                Duration.ofHours(12),
                Duration.ofHours(24),
                lookback.dividedBy(2),
                lookback);
        Set<Long> present = new HashSet<>();
        List<Step> steps = new ArrayList<>();
        while (steps.size() < STEPS) {
            long person = 1L + random.nextInt(2);
            Verb verb = present.add(person) ? Verb.ADDED : random.nextInt(12) == 0 ? Verb.DELETED : Verb.CHANGED;
            Map<String, Object> values = new TreeMap<>();
            if (verb == Verb.DELETED) {
                present.remove(person);
            }
            while (verb != Verb.DELETED && values.isEmpty()) {
                VALUES.forEach((column, choices) -> {
                    if (verb == Verb.ADDED || random.nextInt(column.equals("Department") ? 2 : 4) == 0) {
                        values.put(column, choices.get(random.nextInt(choices.size())));
                    }
                });
            }
            steps.add(new Step.Write(0, verb, PERSON, Map.of("PersonID", person), values));
            if (random.nextBoolean()) {
                steps.add(new Step.Wait(waits.get(random.nextInt(waits.size()))));
            }
        }
        return steps;
    }

    @Test
    void eachRuleRunsWithTheEntryThatItsCommentGivesAndOnHashedColumns(@TempDir Path dir) throws IOException {
        var comment = Pattern.compile("columns: (\\[.*\\]).*\\n//\\s+rule:\\s+(\\{.*\\})");
        for (Path rule : RuleFiles.shipped()) {
            Matcher entry = comment.matcher(RuleFiles.text(rule));
            assertThat(entry.find())
                    .as("%s names its columns and its entry", rule)
                    .isTrue();
            Path copy = Files.copy(
                    rule, Files.createDirectories(dir.resolve("rules")).resolve(rule.getFileName()));
            Files.copy(Suite.scenariosOf(rule), Suite.scenariosOf(copy));
            Path config = Files.writeString(
                    dir.resolve("config.json"),
                    "{\"tables\": [{\"name\": \"dbo.Person\", \"columns\": %s, \"hash\": [\"Department\", \"Title\", \"ManagerPersonID\"]}], \"rules\": [%s]}"
                            .formatted(entry.group(1), entry.group(2)));
            Trial trial = Suite.read(List.of(copy), Optional.of(ConfigFile.load(config)))
                    .trials()
                    .getFirst();

            assertThat(trial.configured()).isTrue();
            assertThat(trial.rule().lookback()).isEqualTo(trial.file().lookback());
            assertThat(Path.of("config/kustomization.yaml")).content().contains("- rules/" + rule.getFileName());
            try (var bench = new Testbed(trial, FakeWorkspace::access)) {
                assertThat(new Player(bench).play(trial.file().scenarios().get(1)))
                        .isEmpty();
            }
        }
    }
}
