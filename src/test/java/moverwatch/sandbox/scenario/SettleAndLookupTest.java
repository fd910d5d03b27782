package moverwatch.sandbox.scenario;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import moverwatch.cli.Main;
import moverwatch.cli.Shell;
import moverwatch.config.BuiltIns;
import moverwatch.testing.CapturedLog;
import moverwatch.testing.Job;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Scenarios of rules whose events wait, or are looked up. */
class SettleAndLookupTest {
    private static final String LOOKUP = ", \"lookup\": \"who.sql\"";
    private static final String MOVE = """
            Given Person 1 has Department = Sales
            When Person 1 gets Department = Legal
            """;

    @TempDir
    Path dir;

    @BeforeEach
    void writeTheRuleAndItsLookup() throws IOException {
        Files.writeString(dir.resolve("r.kql"), BuiltIns.text(BuiltIns.RULE));
        Files.writeString(dir.resolve("who.sql"), """
                SELECT p.Login, u.Head FROM dbo.Person p LEFT JOIN dbo.Unit u ON u.Name = :newValue
                WHERE p.PersonID = :subject AND p.Active = 1""");
    }

    /** The output of `rules test`, with more settings for the rule. */
    private String test(String settings, String scenarios, int status) throws IOException {
        Files.writeString(dir.resolve("r.scenario"), scenarios);
        Path config = Files.writeString(
                dir.resolve("config.json"),
                "{" + Job.PERSON + ", \"rules\": [{\"name\": \"r\", \"query\": \"r.kql\"" + settings + "}]}");
        var out = new ByteArrayOutputStream();
        try (var log = new CapturedLog()) {
            int actual = Main.run(
                    new Shell(Map.of(), new PrintStream(out, false, UTF_8)),
                    "rules",
                    "test",
                    "--config",
                    config.toString());
            String text = out.toString(UTF_8) + log.text();
            assertThat(actual).as(text).isEqualTo(status);
            return text;
        }
    }

    @Test
    void aLookupSkipsSomeoneAndItsColumnsJoinTheEvent() throws IOException {
        assertThat(test(LOOKUP, """
                Scenario: Only active people
                Given Person 1 has Department = Sales, Login = one, Active = true
                And Person 2 has Department = Sales, Active = false
                And Unit 1 has Name = Legal, Head = 7
                When Person 1 gets Department = Legal
                And Person 2 gets Department = Legal
                Then there is an event for 1 with OldDepartment = Sales, Login = one, Head = 7
                And the lookup skips 2
                Scenario: The wrong person
                %1$s
                Then there is no event
                And the lookup skips 2
                Scenario: Two rows
                Given Unit 1 has Name = Legal
                And Unit 2 has Name = Legal
                And Person 1 has Department = Sales, Active = true
                When Person 1 gets Department = Legal
                Then there is no event
                Scenario: After a failure
                %1$s
                Then the lookup skips 1""".formatted(MOVE), 1))
                .containsSubsequence(
                        "ok    Only active people",
                        "FAIL  The wrong person",
                        "expected: the lookup skips 2",
                        "actual:   the lookup skips 1",
                        "FAIL  Two rows",
                        "who.sql: ",
                        "more than one row",
                        "ok    After a failure");
    }

    @Test
    void aLookupNeedsItsTablesUnlessTheFileDoesWithoutIt() throws IOException {
        String scenario = "Scenario: A move\n" + MOVE + "Then there is an event for 1";

        assertThat(test(LOOKUP, scenario, 1))
                .containsSubsequence("FAIL  A move", "who.sql: ", "Unit", "`Lookup: none`");
        test(LOOKUP, "Lookup: none\n" + scenario, 0);
        assertThat(test(LOOKUP, "Lookup: who.sql\n" + scenario, 2)).contains("line 1: ", "`Lookup: none`");
        assertThat(test(LOOKUP, scenario.replace("Person", "Persons"), 2)).contains("does not read dbo.Persons");
    }

    @Test
    void eventsSettleAsTimePassesOrElseBeforeEachCheck() throws IOException {
        assertThat(test(", \"settle\": \"1h\"", """
                Scenario: Too early
                %1$s
                And 20 minutes pass
                Then there is no event
                Scenario: On the hour
                %1$s
                And 59 minutes pass
                And Person 1 gets Department = Audit
                Then there is no event
                When 1 minute passes
                Then there is an event for 1 with OldDepartment = Sales, NewDepartment = Audit
                Scenario: No time passes
                %1$s
                Then there is an event for 1
                When Person 1 gets Department = Oops
                And Person 1 gets Department = Legal
                Then there is no event""".formatted(MOVE), 1))
                .containsSubsequence(
                        "FAIL  Too early",
                        "The scenario ends too early",
                        "an event for 1 is scheduled, and due in 40m",
                        "ok    On the hour",
                        "ok    No time passes");
    }

    @Test
    void aDatedEventIsRaisedOnItsDay() throws IOException {
        Files.writeString(dir.resolve("r.kql"), """
                Changes | project ChangeId, Subject = RowKey,
                    NotBefore = iff(Operation == "insert", "soon", tostring(CommitTime + 3d))""");

        assertThat(test("", """
                Scenario: Not at once
                %1$s
                Then there is an event for 1
                Scenario: No time
                When Person 1 is added
                Then there is no event
                Scenario: On the day
                %1$s
                And 2 days pass
                Then there is no event
                When 1 day passes
                Then there is an event for 1""".formatted(MOVE), 1))
                .containsSubsequence(
                        "FAIL  Not at once",
                        "actual:   an event for 1 is scheduled, and due in 3d",
                        "FAIL  No time",
                        "an event is held. Its NotBefore is no time",
                        "ok    On the day");
    }
}
