package moverwatch.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import moverwatch.base.Clock;
import moverwatch.change.Lsn;
import moverwatch.record.RecordColumn;
import moverwatch.testing.Job;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CommandsTest {
    private static final String FIRST = "0x00000000000000000000";
    private static final String LAST = "2999-01-01T00:00:00Z";

    private Terminal terminal;

    @BeforeEach
    void start(@TempDir Path dir) throws IOException {
        terminal = new Terminal(dir);
        terminal.cycle();
    }

    @AfterEach
    void stop() {
        terminal.close();
    }

    private void move(int person, String department) {
        terminal.sql("UPDATE dbo.Person SET Department = '" + department + "' WHERE PersonID = " + person);
    }

    private static List<JsonNode> records(String lines) throws IOException {
        return new ObjectMapper()
                .readerFor(JsonNode.class)
                .<JsonNode>readValues(lines)
                .readAll();
    }

    @Test
    void changesShowsWhatIsUnconfirmedAndConsumesNothing() throws IOException {
        move(2, "Legal");

        List<JsonNode> records = records(terminal.run("changes", "person"));

        assertThat(records).singleElement().satisfies(record -> {
            assertThat(record.fieldNames())
                    .toIterable()
                    .containsExactlyElementsOf(Arrays.stream(RecordColumn.values())
                            .map(RecordColumn::columnName)
                            .toList());
            assertThat(record.get("Before").toString()).isEqualTo("{\"PersonID\":2,\"Department\":\"Sales\"}");
        });
        assertThat(terminal.sandbox.workspace().workspace().uploads()).isZero();
        terminal.cycle();
        assertThat(terminal.inbox()).containsExactly("2");
        assertThat(terminal.run("changes", "dbo.Person")).isEmpty();
    }

    @Test
    void aRangeByLsnOrByTimeIncludesBothEnds() throws IOException {
        for (int person = 1; person <= 4; person++) {
            move(person, "Audit");
            // Commit times are kept in steps of a few milliseconds.
            Clock.SYSTEM.sleep(Duration.ofMillis(10));
        }
        terminal.cycle();
        List<JsonNode> all = records(terminal.run("changes", "dbo.Person", "--from", FIRST));

        for (String field : List.of("CommitLsn", "CommitTime")) {
            String lines = terminal.run(
                    "changes",
                    "dbo.Person",
                    "--from",
                    all.get(1).get(field).asText(),
                    "--to",
                    all.get(2).get(field).asText());
            assertThat(records(lines))
                    .as(field)
                    .map(record -> record.get("RowKey").asText())
                    .containsExactly("2", "3");
        }
    }

    @Test
    void aDiscardsHintTakesBackOnlyThatDiscard() throws IOException {
        terminal.run("pause");
        String said = "";
        for (int person : List.of(2, 4)) {
            move(person, "Audit");
            terminal.cycle();
            said = terminal.run("events", "discard", "--all", "--state", "pending", "--reason", "bad feed");
        }

        assertThat(said).contains("with the values above", "Do not run it once a feed's repair");
        assertThat(terminal.run(
                        said.replaceAll("(?s).*`moverwatch (.*)`.*", "$1").split(" ")))
                .contains("Released 1 event");
        terminal.run("resume");
        terminal.cycle();
        assertThat(terminal.inbox()).containsExactly("4");
    }

    @Test
    void aDiscardOfAnUnusableEventOffersNoRelease(@TempDir Path rules) throws IOException {
        Path rule = Files.writeString(rules.resolve("nobody.kql"), "Changes | project ChangeId, Subject = ''");
        terminal.configure("""
                "tables": [{"name": "dbo.Person", "columns": ["Department"]}],
                "rules": [{"name": "nobody", "query": "%s"}]""".formatted(rule));
        terminal.cycle();
        move(2, "Legal");
        terminal.attempt("run", "--once");

        assertThat(terminal.run("events", "discard", "--all", "--state", "failed", "--reason", "no subject"))
                .contains("Discarded 1 event", "nothing that a release could take back");
    }

    @Test
    void aPreviewWithoutRulesHasTheDaemonsCode() throws IOException {
        terminal.configure("""
                "tables": [{"name": "dbo.Person", "columns": ["Department"]}], "rules": []""");

        Terminal.Result preview = terminal.attempt("rules", "preview", "--from", "1d");

        assertThat(preview.log()).contains("RULE_UNUSED");
        assertThat(preview.status()).isEqualTo(2);
    }

    @Test
    void discardingBehindAPauseSaysHowToNamePendingEvents() throws IOException {
        terminal.run("pause");
        move(2, "Legal");
        terminal.cycle();

        assertThat(terminal.run("events", "discard", "--all", "--reason", "bad feed"))
                .contains("Discarded 0 events", "--state pending");
        assertThat(terminal.run("events", "discard", "--all", "--state", "pending", "--reason", "bad feed"))
                .contains("Discarded 1 event");
        terminal.run("resume");
        terminal.cycle();
        assertThat(terminal.inbox()).isEmpty();
    }

    @Test
    void anErrorInSqlDoesNotHideWhatWasDoneBeforeIt() {
        Terminal.Result result =
                terminal.attempt("sandbox", "sql", "UPDATE Person SET Title = 'x'; SELECT * FROM Nobody");

        assertThat(result.status()).isEqualTo(1);
        assertThat(result.out()).contains("7 rows affected");
        assertThat(result.log()).contains("Nobody");
    }

    @Test
    void replaySendsAgainAndRaisesNothingTwice() throws IOException {
        move(2, "Legal");
        terminal.cycle();

        String said = terminal.run("replay", "dbo.Person", "--from", FIRST, "--to", LAST, "--detect");

        assertThat(said).contains("Sent 1 change", "0 new events");
        assertThat(terminal.attempt(
                                "sandbox",
                                "kql",
                                "--json",
                                "MoverwatchChanges_CL | summarize Sent = count() by ChangeId")
                        .json()
                        .at("/0/Sent")
                        .asInt())
                .isEqualTo(2);
        assertThat(terminal.inbox()).containsExactly("2");
    }

    @Test
    void heldEventsAreListedByGroupAndReleasedOrDiscardedOnRecord() throws IOException {
        terminal.configure(Job.PERSON + ", \"brake\": {\"maxEventsPerHour\": 2}");
        terminal.sql("UPDATE dbo.Person SET Department = 'Audit' WHERE PersonID <= 4");
        assertThat(terminal.attempt("run", "--once").log()).containsPattern("ERROR .*BRAKE_ON");
        JsonNode largest = terminal.attempt("events", "list", "--json").json().get(0);
        assertThat(List.of(
                        largest.get("oldValue").asText(),
                        largest.get("newValue").asText(),
                        largest.get("events").asText()))
                .containsExactly("Sales", "Audit", "2");

        assertThat(terminal.attempt("events", "release", "--all").status())
                .as("without a reason")
                .isEqualTo(2);
        assertThat(terminal.attempt("events", "release", "--reason", "which?").status())
                .as("without a selection")
                .isEqualTo(2);
        terminal.run(
                "events",
                "release",
                "--group",
                largest.get("group").asText(),
                "--reason",
                "planned",
                "--by",
                "operator.1");
        assertThat(terminal.run("events", "discard", "--old-value", "Legal", "--dry-run"))
                .containsPattern("held +1 .* Legal +Audit")
                .doesNotContain("Finance")
                .contains("That is 1 event. Nothing was changed.");
        assertThat(terminal.run("events", "discard", "--new-value", "Audit", "--reason", "bad feed"))
                .contains("Legal", "Finance", "Discarded 2 events");
        terminal.cycle();

        assertThat(terminal.inbox()).containsExactly("1", "2");
        assertThat(terminal.run("explain", "1")).contains("raised", "operator.1", "planned");
        assertThat(terminal.run("explain", "3")).contains("discarded", "bad feed");
        assertThat(terminal.run("events", "list")).startsWith("No event");

        terminal.run(
                "events", "release", "--all", "--state", "discarded", "--per-hour", "1", "--reason", "real after all");
        terminal.cycle();
        assertThat(terminal.inbox()).containsExactly("1", "2", "3");
        assertThat(terminal.run("events", "list")).containsPattern("scheduled +1 .* Finance");
        assertThat(terminal.run("status")).containsPattern("department-change +2 +maxEventsPerHour");
    }

    @Test
    void explainSaysWhySomeoneDidNotFire() throws IOException {
        move(2, "SALES");
        terminal.cycle();

        JsonNode change = terminal.attempt("explain", "2", "--json").json().at("/changes/0");

        assertThat(change.get("change").asText()).isEqualTo("Department: \"Sales\" -> \"SALES\"");
        assertThat(change.get("verdict").asText()).isEqualTo("department-change: no match");
        assertThat(terminal.run("explain", "\") | take 1 //")).contains("shows no change");
        assertThat(terminal.run("explain", "sample.2")).contains("use --login");
        assertThat(terminal.run("explain", "3")).doesNotContain("--login");
    }

    @Test
    void statusShowsWhatWaitsAndWhy() throws IOException {
        terminal.run("pause", "--reason", "upgrade");
        move(2, "Legal");
        terminal.cycle();
        terminal.configure(Job.PERSON + ", \"interval\": \"1s\"");
        terminal.faults.swallowAll(true);
        move(3, "Audit");
        Terminal.Result unfinished = terminal.attempt("run", "--once");

        JsonNode status = terminal.attempt("status", "--json").json();

        assertThat(unfinished.status()).isEqualTo(1);
        assertThat(unfinished.log()).contains("Not finished: 1 unconfirmed shipment");
        assertThat(status.at("/daemon/paused").asBoolean()).isTrue();
        assertThat(status.at("/daemon/leaseHolder").asText()).isEqualTo("none");
        assertThat(status.at("/tables/0/unconfirmed").asInt()).isEqualTo(1);
        assertThat(status.at("/rules/0/shipmentsToJudge").asInt()).isEqualTo(1);
        assertThat(status.at("/events/pending").asInt()).isEqualTo(1);
        assertThat(terminal.run("status"))
                .contains("dbo.Person", "department-change", "upgrade")
                .containsOnlyOnce("`moverwatch resume`");
        assertThat(status.get("attention").findValuesAsText("cause"))
                .contains("PAUSE")
                .doesNotContain("PAUSED");
    }

    @Test
    void aBadInboxStatementStopsOnlyWhatWouldRunIt(@TempDir Path dir) throws IOException {
        move(2, "Legal");
        terminal.cycle();
        Path statement = Files.writeString(dir.resolve("bad.sql"), "SELECT :subject");
        terminal.configure(Job.PERSON + ", \"inbox\": {\"statement\": \"" + statement + "\"}");

        assertThat(terminal.run("status")).contains("department-change");
        assertThat(terminal.run("explain", "2")).contains("raised");
        assertThat(terminal.attempt("run", "--once").log()).contains("bad.sql, line 1: the statement has no INSERT");
    }

    @Test
    void statusShowsABrokenRuleAndOutlivesCdc(@TempDir Path dir) throws IOException {
        Path rule = Files.writeString(dir.resolve("bad.kql"), "Changes | wher true");
        terminal.configure(Job.PERSON + ", \"rules\": [{\"name\": \"bad\", \"query\": \"" + rule + "\"}]");
        assertThat(terminal.attempt("run", "--once").status()).isEqualTo(1);
        assertThat(terminal.run("status")).containsPattern("bad .* RULE_INVALID");

        terminal.sql("EXEC sys.sp_cdc_disable_db");
        Terminal.Result status = terminal.attempt("status");

        assertThat(status.status()).isEqualTo(1);
        assertThat(status.log()).contains("CDC_OFF");
        assertThat(status.out()).contains("PAUSED", "HELD");
    }

    @Test
    void valuesNeverSteerTheTerminal() throws IOException {
        terminal.run("pause");
        move(2, "\u001B[2J\u009B\u202E\n''; DROP TABLE x --");
        String changes = terminal.run("changes", "dbo.Person");
        terminal.cycle();

        for (String out : List.of(
                changes,
                terminal.run("events", "list"),
                terminal.run("explain", "2"),
                terminal.run("events", "list", "--each", "--json"))) {
            assertThat(out)
                    .contains("\\u001B[2J\\u009B\\u202E", "DROP TABLE x")
                    .doesNotContain("\u001B", "\u009B", "\u202E");
        }
        assertThat(records(changes).getFirst().at("/After/Department").asText())
                .isEqualTo("\u001B[2J\u009B\u202E\n'; DROP TABLE x --");
    }

    @Test
    void withoutABaselineAGapStopsTheTableUntilItIsAccepted() throws IOException {
        terminal.configure(Job.PERSON_WITHOUT_BASELINE);
        assertThat(terminal.run("accept-gap", "dbo.Person", "--reason", "checked with HR"))
                .contains("has no gap");
        move(2, "Legal");
        move(3, "Audit");
        terminal.sandbox
                .database()
                .controls()
                .cleanUp(Lsn.parse(records(terminal.run("changes", "dbo.Person"))
                                .get(1)
                                .get("CommitLsn")
                                .asText())
                        .orElseThrow());

        assertThat(terminal.attempt("run", "--once").log()).contains("GAP", "moverwatch accept-gap dbo.Person");
        assertThat(terminal.attempt("status", "--json")
                        .json()
                        .at("/tables/0/state")
                        .asText())
                .isEqualTo("GAP");
        assertThat(terminal.run("accept-gap", "dbo.Person", "--reason", "checked with HR"))
                .startsWith("Accepted: Changes of dbo.Person after");
        terminal.cycle();

        assertThat(terminal.inbox()).containsExactly("3");
    }

    @Test
    void badUsageExitsWithTwoAndNamesTheFix() {
        Map<List<String>, String> cases = Map.of(
                List.of("changes", "dbo.Other"), "name one of: dbo.Person",
                List.of("changes", "dbo.Person", "--from", "yesterday"), "a time with its zone",
                List.of("replay", "dbo.Person", "--from", LAST, "--to", "2000-01-01T00:00:00Z"), "--from is after --to",
                List.of("events", "release", "--id", "77", "--reason", "typo"), "No such event",
                List.of("status", "--config", "no-such.json"), "no-such.json");

        cases.forEach((arguments, message) -> {
            Terminal.Result result = terminal.attempt(arguments.toArray(String[]::new));
            assertThat(result.status()).as(result.log()).isEqualTo(2);
            assertThat(result.log()).contains(message);
        });
    }
}
