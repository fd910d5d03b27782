package moverwatch.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import moverwatch.testing.Job;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StatusTest {
    private Terminal terminal;
    private Path dir;

    @BeforeEach
    void start(@TempDir Path temporary) throws IOException {
        dir = temporary;
        terminal = new Terminal(dir);
        terminal.configure(Job.PERSON_WITHOUT_BASELINE);
        terminal.cycle();
    }

    @AfterEach
    void stop() {
        terminal.close();
    }

    private void move(int person) {
        terminal.sql("UPDATE dbo.Person SET Department = 'Audit' WHERE PersonID = " + person);
    }

    private String blocked() {
        Terminal.Result result = terminal.attempt("status", "--strict");
        assertThat(result.status()).as(result.out()).isOne();
        return result.out();
    }

    @Test
    void strictFailsOnWhatIsBlockedAndNotOnWhatWaitsAndEachProblemHasItsFix() throws IOException {
        terminal.run("pause");
        move(2);
        terminal.cycle();
        assertThat(terminal.run("status", "--strict")).contains("PAUSE");

        terminal.sql("UPDATE dbo.ChangeStreaming_Install SET LastCycleAt = '2020-01-01 00:00:00'");
        assertThat(blocked()).contains("No daemon is at work");
        terminal.sql("UPDATE dbo.ChangeStreaming_Install SET LastCycleAt = NULL");
        assertThat(blocked()).as("none has ever ended a cycle").contains("No daemon is at work");

        terminal.run("resume");
        terminal.configure(Job.PERSON_WITHOUT_BASELINE + ", \"inbox\": {\"initiator\": \"Nobody\"}");
        terminal.attempt("run", "--once");
        String fix = "'Nobody' in dbo.Person by Login found nothing. Correct \"initiator\"";
        assertThat(blocked()).containsOnlyOnce(fix).doesNotContain("No daemon");
        terminal.sql("UPDATE dbo.ChangeStreaming_Results SET Detail = '1 event failed.' WHERE State = 'blocked'");
        assertThat(terminal.run("status")).containsOnlyOnce(fix);
    }

    @Test
    void aBrokenRulesProgressStandsAtTheFirstChangeThatItHasNotJudged() throws IOException {
        Files.createDirectories(dir.resolve("rules"));
        Path rule = Files.writeString(dir.resolve("rules/department-change.kql"), "Changes | wher true");
        move(2);
        String moved =
                terminal.attempt("changes", "Person").json().get("CommitTime").asText();
        terminal.attempt("run", "--once");

        JsonNode stuck = terminal.attempt("status", "--json").json();

        assertThat(Instant.parse(stuck.at("/rules/0/progressTime").asText())).isEqualTo(moved);
        assertThat(blocked()).contains("PROGRESS TIME", "Mend the rule");

        Files.writeString(rule, "#built-in rules/department-change.kql");
        move(3);
        terminal.cycle();
        JsonNode mended = terminal.attempt("status", "--json").json();
        assertThat(mended.at("/rules/0/progressTime")).isEqualTo(mended.at("/tables/0/checkpointTime"));
    }

    @Test
    void aTableShowsWhatStopsAllTables() throws IOException {
        assertThat(terminal.attempt("status", "--json")
                        .json()
                        .at("/tables/0/state")
                        .asText())
                .isEqualTo("ok");
        // A stopped capture job takes minutes to show, so this stores what the daemon would.
        terminal.sql("UPDATE dbo.ChangeStreaming_Results SET State = 'blocked', Cause = 'CAPTURE_STOPPED',"
                + " Detail = 'Start the job.' WHERE Stage = 'capture' AND Item = ''");

        JsonNode table = terminal.attempt("status", "--json").json().at("/tables/0");

        assertThat(table.path("state").asText()).isEqualTo("CAPTURE_STOPPED");
        assertThat(table.path("problem").asText()).isEqualTo("Start the job.");
        assertThat(blocked()).containsOnlyOnce("Start the job.");
    }

    @Test
    void aConfigThatCannotBeReadStillLeavesTheAccount() throws IOException {
        terminal.run("pause", "--by", "operator.1");
        terminal.configure("\"tables\": 1");

        Terminal.Result plain = terminal.attempt("status");

        assertThat(plain.status()).isEqualTo(2);
        assertThat(plain.log()).containsOnlyOnce("CONFIG_INVALID");
        assertThat(blocked()).contains("LAST CYCLE AT", "CONFIG_INVALID", "operator.1");
    }

    @Test
    void explainAndReportSayThatCdcIsOffThoughNoDaemonCouldStoreIt() throws IOException {
        terminal.sql("EXEC sys.sp_cdc_disable_db");
        move(2);
        terminal.attempt("run", "--once");

        assertThat(terminal.run("explain", "2"))
                .contains("one may be held up", "The cycle has been blocked by CDC_OFF");
        assertThat(terminal.attempt("explain", "2", "--json")
                        .json()
                        .at("/tables/0/waitsOn")
                        .asText())
                .isEqualTo("CDC_OFF");
        assertThat(terminal.run("report", "--from", "1d")).containsPattern("blocked +The cycle .* CDC_OFF");
    }

    @Test
    void oneEventIsSpokenOfInTheSingular() {
        terminal.run("pause");
        move(2);
        terminal.cycle();

        assertThat(terminal.run("events", "discard", "--state", "pending", "--all", "--by", "a", "--reason", "b"))
                .contains("raises it with the values above");
        assertThat(terminal.run("events", "release", "--state", "discarded", "--all", "--by", "a", "--reason", "b"))
                .contains("Released 1 event. A running daemon raises it within");
    }

    @Test
    void changesShowsWhatAGapHasLeft() throws IOException {
        move(2);
        move(4);
        String second = terminal.column("SELECT MAX(start_lsn) FROM cdc.lsn_time_mapping")
                .getFirst();
        terminal.sql("EXEC sandbox.cleanup " + second);

        Terminal.Result changes = terminal.attempt("changes", "Person");

        assertThat(changes.out()).hasLineCount(1);
        assertThat(changes.json().get("RowKey").asText()).isEqualTo("4");
        assertThat(changes.log()).contains("GAP", "Only what CDC still holds");
    }

    @Test
    void aTableThatLeftTheConfigIsNamedUntilItsInstanceIsDropped() throws IOException {
        terminal.configure("\"tables\": [{\"name\": \"BusinessRequestFlowEventType\", \"columns\": []}]");
        String left = "dbo.Person is no longer in the config";

        assertThat(terminal.attempt("run", "--once").log()).contains("CAPTURE_INSTANCE_UNUSED", left);
        assertThat(terminal.run("check")).containsOnlyOnce(left);
        String status = terminal.run("status", "--strict");
        assertThat(status).containsOnlyOnce(left);

        terminal.sql(status.substring(status.indexOf("EXEC "), status.indexOf(';', status.indexOf("EXEC "))));
        assertThat(terminal.run("status")).doesNotContain(left);
    }
}
