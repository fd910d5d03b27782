package moverwatch.record;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import moverwatch.contract.OnEveryTarget;
import moverwatch.testing.OnSite;

/** Long and hashed values, through the whole daemon. */
class OversizeTest extends OnSite {
    private static final String HASHED =
            "\"tables\": [{\"name\": \"dbo.Person\", \"columns\": [\"Department\"], \"hash\": [\"Department\"], \"acceptTextLimit\": true}]";

    private static final String SPACES = " \t\n\u00A0\u2003";
    private static final String[] WORDS = {"Sales", "Økonomi", "😀", "\"\\\u0001", "𐐨", "ß", "a b"};

    @OnEveryTarget
    void shorteningChangesNothingThatTheDefaultRuleDecides() throws Exception {
        assertSameMovers(tables(largeTable("dbo.Person", "Department")));
        assertThat(job.records())
                .anyMatch(record -> !record.json("IncompleteColumns").isEmpty());
    }

    @OnEveryTarget
    void hashingChangesNothingThatTheDefaultRuleDecides() throws Exception {
        assertSameMovers(HASHED);
        assertThat(job.records())
                .flatMap(record -> List.of(record.json("Before"), record.json("After")))
                .allMatch(image -> image.get("Department").asText("").matches("([0-9a-f]{32})?"));
    }

    @OnEveryTarget
    void aShipmentSentAgainUnderAnotherHashKeyGetsANewId() throws Exception {
        job.configure(HASHED).start().move(2, "Legal").faults.swallowAll(true);
        job.cycle();
        String first = job.wiring().shipments().unconfirmed().getFirst().id();
        job.clock.advance(Duration.ofMinutes(16));
        job.cycle();
        assertThat(job.wiring().shipments().unconfirmed())
                .singleElement()
                .matches(again -> again.sending().sends() == 2 && again.id().equals(first));

        job.faults.swallowAll(false);
        job.hashKey("another-key-for-tests");
        job.clock.advance(Duration.ofHours(1));
        assertThat(job.run().inbox()).containsExactly(2);
        assertThat(job.records())
                .singleElement()
                .matches(record -> !record.text("ShipmentId").equals(first));
    }

    /** Seeded pairs of values, whose verdict follows from how they were made. */
    private void assertSameMovers(String config) throws Exception {
        job.sql("""
                DROP TABLE dbo.Person;
                CREATE TABLE dbo.Person (PersonID int PRIMARY KEY, Login nvarchar(50), Department nvarchar(max));
                INSERT INTO dbo.Person VALUES (999, N'EmpowerIDSystem', NULL)""");
        var random = new Random(7);
        Map<Integer, String> afterwards = new LinkedHashMap<>();
        List<Integer> movers = new ArrayList<>();
        for (int id = 1; id <= 42; id++) {
            String core =
                    id % 7 == 0 ? "" : WORDS[id % 7].repeat(random.nextBoolean() ? 1 : 10_000 + random.nextInt(30_000));
            String other = switch (id % 6) {
                case 0 -> core;
                case 1, 2 ->
                    core.codePoints()
                            .map(Character::toUpperCase)
                            .collect(StringBuilder::new, StringBuilder::appendCodePoint, StringBuilder::append)
                            .toString();
                case 3 -> core + "x";
                case 4 -> "";
                default -> "Legal";
            };
            target.query("INSERT INTO dbo.Person (PersonID, Department) VALUES (?, ?)", id, padded(core, random));
            afterwards.put(id, padded(other, random));
            if (!core.isEmpty() && id % 6 >= 3) {
                movers.add(id);
            }
        }
        job.configure(config).start();
        for (var move : afterwards.entrySet()) {
            job.move(move.getKey(), move.getValue());
        }
        assertThat(job.run().inbox()).isEqualTo(movers);
    }

    private static String padded(String text, Random random) {
        return SPACES.repeat(random.nextInt(3))
                + text
                + SPACES.repeat(random.nextInt(4) == 0 ? 14_000 : random.nextInt(2));
    }
}
