package moverwatch.run;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import moverwatch.base.Code;
import moverwatch.base.Problem;
import moverwatch.change.Lsn;
import moverwatch.contract.OnEveryTarget;
import moverwatch.contract.SqlRow;
import moverwatch.contract.Target;
import moverwatch.record.RecordColumn;
import moverwatch.sandbox.workspace.Fault;
import moverwatch.state.EventFilter;
import moverwatch.state.EventState;
import moverwatch.testing.CapturedLog;
import moverwatch.testing.Job;
import moverwatch.workspace.Upload;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** The main job, on every engine. */
class MoverContractTest {
    private Job job;

    @BeforeEach
    void start(Target target, @TempDir Path dir) throws Exception {
        job = new Job(target, dir).start();
    }

    @OnEveryTarget
    void onlyAChangeFromADepartmentToAnotherOrToNoneIsAMove() throws Exception {
        job.sql("""
                INSERT INTO dbo.Person (PersonID, Department) VALUES
                    (1001, N'Sales'), (1002, N'Sales'), (1003, N'Sales'), (1004, NULL), (1005, N' '), (1006, N'Sales'),
                    (1007, N'Sales'), (1008, N'Sales'), (1009, N'Sales'), (1010, N'Økonomi')""");
        job.move(1001, "Legal").move(1002, null).move(1003, "  ");
        job.move(1004, "Legal").move(1005, "Legal");
        job.move(1006, "SALES").move(1007, " Sales\u00A0\t").move(1010, "øKONOMI");
        job.sql("DELETE FROM dbo.Person WHERE PersonID = 1008");
        job.sql("UPDATE dbo.Person SET Title = N'Lead' WHERE PersonID = 1009");

        assertThat(job.run().inbox()).containsExactly(1001, 1002, 1003);
    }

    @OnEveryTarget
    void eachMoveIsRaisedOnceHoweverOftenTheDaemonRuns() throws Exception {
        job.move(2, "Legal").move(2, "Sales").run().run();

        assertThat(job.run().inbox()).containsExactly(2, 2);
        assertThat(job.records()).hasSize(2);
    }

    @OnEveryTarget
    void empowerIdsOwnCheckFindsTheRow(Target target) throws Exception {
        job.move(2, "O'Neil \"&\" Sons \\ :subject ?").run();

        List<SqlRow> rows = target.query(
                "SELECT * FROM dbo.BusinessRequestFlowEventInbox WHERE EventJsonData LIKE '%TimeGenerated%' ORDER BY 1 DESC");

        assertThat(rows).hasSize(1);
        assertThat(rows.getFirst().show("InitiatorPersonID")).isEqualTo("999");
        JsonNode json = new ObjectMapper().readTree(rows.getFirst().show("EventJsonData"));
        assertThat(json.fieldNames())
                .toIterable()
                .containsExactly("ChangeId", "OldDepartment", "NewDepartment", "Rule", "CommitTime", "TimeGenerated");
        assertThat(json.get("NewDepartment").asText()).isEqualTo("O'Neil \"&\" Sons \\ :subject ?");
        assertThat(json.get("ChangeId").asText())
                .isEqualTo(job.records().getFirst().text("ChangeId"));
    }

    @OnEveryTarget
    void anIdleCycleDoesNotCallAzure() throws Exception {
        job.move(2, "Legal").run();
        long calls = job.azure.uploads() + job.azure.queries();

        job.run();

        assertThat(job.azure.uploads() + job.azure.queries()).isEqualTo(calls);
    }

    @OnEveryTarget
    void anEventOfAnUnknownTypeIsKeptAndRaisedOnceTheConfigIsMended() throws Exception {
        job.configure(Job.PERSON + ", \"rules\": [{\"name\": \"department-change\", \"eventType\": \"Person Movr\"}]");

        CycleReport report = job.move(2, "Legal").cycle();

        assertThat(report.errors()).singleElement().satisfies(problem -> {
            assertThat(problem.code()).isEqualTo(Code.INBOX_REJECTED);
            assertThat(problem.getMessage()).contains("inbox.sql", "affected 0 rows", "Person Movr");
        });
        assertThat(job.inbox()).isEmpty();
        assertThat(job.configure(Job.PERSON).run().run().inbox()).containsExactly(2);
    }

    @OnEveryTarget
    void oneRejectedEventKeepsNoOtherOut() throws Exception {
        job.sql("ALTER TABLE dbo.BusinessRequestFlowEventInbox ADD CONSTRAINT NotThree CHECK (PersonID <> 3)");
        job.sql("UPDATE dbo.Person SET Department = N'Secret unit' WHERE PersonID <= 4");

        try (var log = new CapturedLog()) {
            assertThat(job.cycle().codes()).contains(Code.INBOX_REJECTED);
            assertThat(log.text()).doesNotContain("Secret unit");
        }
        assertThat(job.inbox()).containsExactlyInAnyOrder(1, 2, 4);
        assertThat(job.wiring().reports().events(EventFilter.ofSubject("3"), 5))
                .singleElement()
                .satisfies(event -> {
                    assertThat(event.state()).isEqualTo(EventState.FAILED);
                    assertThat(event.failure()).matches("(?is).*NotThree.*");
                });
        job.sql("ALTER TABLE dbo.BusinessRequestFlowEventInbox DROP CONSTRAINT NotThree");
        assertThat(job.run().inbox()).containsExactlyInAnyOrder(1, 2, 3, 4);
    }

    @OnEveryTarget
    void anUnknownTableOrColumnStopsOnlyWhatDependsOnIt() throws Exception {
        job.configure("""
                "tables": [{"name": "dbo.Nobody", "columns": ["Name"]}, {"name": "DBO.person", "columns": ["department"]},
                           {"name": "dbo.BusinessRequestFlowEventType", "columns": ["Nome"]}]""");

        CycleReport report = job.move(2, "Legal").cycle();

        assertThat(report.errors()).map(Problem::code).containsExactly(Code.TABLE_UNKNOWN, Code.COLUMN_UNKNOWN);
        assertThat(job.inbox()).containsExactly(2);
    }

    @OnEveryTarget
    void whatACopyOfTheDatabaseSentRaisesNothing() throws Exception {
        job.move(1, "Legal").run();
        var ours = job.records().getFirst();
        ObjectNode stray = JsonNodeFactory.instance.objectNode();
        Arrays.stream(RecordColumn.values())
                .map(RecordColumn::columnName)
                .forEach(column -> stray.set(column, ours.json(column)));
        String lsn = job.wiring().tables().all().getFirst().checkpoint().next().hex();
        byte[] json = stray.put("RowKey", "5")
                .put("ShipmentId", "other")
                .put("CommitLsn", lsn)
                .put("ChangeId", "1-" + lsn)
                .toString()
                .getBytes(UTF_8);
        try (Upload upload = job.workspace.upload()) {
            upload.add(json, json.length);
            upload.finish();
        }

        assertThat(job.move(2, "Legal").run().inbox()).containsExactly(1, 2);
    }

    @OnEveryTarget
    void aRuleThatReplacesAnotherStillJudgesItsNewTablesHistory(Target target) throws Exception {
        job.sql("CREATE TABLE dbo.Staff (Id int PRIMARY KEY, Department nvarchar(50))")
                .sql("INSERT INTO dbo.Staff VALUES (7, N'Sales')");
        target.track("dbo.Staff", "Department");
        job.sql("UPDATE dbo.Staff SET Department = N'Legal'").move(2, "Legal").run();

        job.write("staff.kql", "Changes | project ChangeId, Subject = RowKey").configure("""
                "tables": [{"name": "dbo.Staff", "columns": ["Department"]}], "rules": [{"name": "staff", "query": "staff.kql"}]""");

        assertThat(job.run().inbox()).containsExactly(2, 7);
    }

    @OnEveryTarget
    void aLaterShipmentThatGetsThroughDoesNotTakeTheCheckpointPastAnEarlierOne(Target target) throws Exception {
        // A hand-over cuts the backlog in two.
        job.move(1, "Legal");
        target.track("dbo.Person", "Department", "Title");
        job.move(2, "Legal")
                .configure(
                        "\"tables\": [{\"name\": \"dbo.Person\", \"columns\": [\"Department\", \"Title\"]}], \"interval\": \"1s\"");
        Lsn before = job.wiring().tables().all().getFirst().checkpoint();
        job.faults.next(Fault.UNAVAILABLE, 6);

        assertThat(job.cycle().codes()).contains(Code.WORKSPACE_UNAVAILABLE);

        assertThat(job.records()).map(record -> record.text("RowKey")).containsExactly("2");
        assertThat(job.wiring().tables().all().getFirst().checkpoint()).isEqualTo(before);
        assertThat(job.inbox()).isEmpty();
        assertThat(job.run().inbox()).containsExactly(1, 2);
    }

    @OnEveryTarget
    void withCdcOffTheCycleStopsAndSaysHowToTurnItOn() throws Exception {
        job.sql("EXEC sys.sp_cdc_disable_db");

        assertThat(job.cycleAtOnce().errors()).singleElement().satisfies(problem -> {
            assertThat(problem.code()).isEqualTo(Code.CDC_OFF);
            assertThat(problem.getMessage()).contains("EXEC sys.sp_cdc_enable_db");
        });
    }
}
