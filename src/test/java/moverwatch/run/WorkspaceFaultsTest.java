package moverwatch.run;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import moverwatch.base.Code;
import moverwatch.record.RecordColumn;
import moverwatch.sandbox.workspace.Fault;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class WorkspaceFaultsTest extends OnSandbox {
    private static final Duration RESEND_AFTER = Duration.ofMinutes(15);

    @Test
    void aLostUploadIsSentAgainAfterResendAfterAndThenAfterTwiceThat() throws Exception {
        job.faults.swallowAll(true);
        job.move(2, "Legal").cycle();
        List<Long> uploads = new ArrayList<>();
        for (int minutes : List.of(14, 1, 29, 1)) {
            pass(Duration.ofMinutes(minutes));
            job.faults.swallowAll(uploads.size() < 3);
            job.cycle();
            uploads.add(job.azure.uploads());
        }

        assertThat(uploads).containsExactly(1L, 2L, 2L, 3L);
        assertThat(job.inbox()).containsExactly(2);
    }

    @Test
    void aRowThatIsTwentyMinutesLateHoldsBackLaterOnesAndAllAreRaisedOnce() throws Exception {
        job.faults.longestDelay(Duration.ofMinutes(40)).next(Fault.LATE, 2).next(Fault.DOUBLED, 1);
        job.move(2, "Legal").cycle();
        job.move(4, "Legal").cycle();
        assertThat(job.inbox()).isEmpty();

        pass(Duration.ofMinutes(40));

        assertThat(job.run().run().inbox()).containsExactly(2, 4);
    }

    @Test
    void aRuleQueryThatSeesLessThanWasConfirmedIsThrownAway() throws Exception {
        job.write("rules/department-change.kql", "Changes | nonsense");
        job.move(2, "Legal").move(4, "Legal").cycle();
        assertThat(job.wiring().shipments().unconfirmed()).isEmpty();
        job.write("rules/department-change.kql", "Changes | project ChangeId, Subject = RowKey");
        // The first query only compiles the edited rule.
        job.faults.next(Fault.STALE_READ, 2);

        assertThat(job.run().inbox()).containsExactly(2, 4);
        assertThat(log.text()).contains("saw only part of shipment");
        assertThat(job.azure.uploads()).isEqualTo(1);
    }

    @Test
    void aResultBeyondTheLimitIsFetchedInPagesThoughSomeComeBackPartial() throws Exception {
        job.sql("INSERT INTO dbo.Person (PersonID, Department) SELECT X, 'Sales' FROM SYSTEM_RANGE(1001, 1200)");
        configure("\"interval\": \"5m\", \"brake\": {\"maxEventsPerHour\": 1000}")
                .run();
        job.faults.resultLimits(100, 64_000_000).next(Fault.PARTIAL_RESULT, 7);

        job.sql("UPDATE dbo.Person SET Department = 'Legal' WHERE PersonID > 1000");

        assertThat(job.run().inbox()).hasSize(200).doesNotHaveDuplicates();
        assertThat(log.text()).contains("QUERY_PARTIAL");
    }

    @Test
    @Tag("long")
    void aWorkspaceThatSwallowsForDaysRaisesAnAlarmCostsLittleAndIsCaughtUpWith() throws Exception {
        job.faults.swallowAll(true);
        job.sql("INSERT INTO dbo.Person (PersonID) SELECT X FROM SYSTEM_RANGE(1001, 1300)");
        move(2, "Legal");
        Replica replica = replica("a");
        replica.daemon().runOnce();
        long oneSend = job.azure.bytes();
        CycleReport report = null;
        for (int hour = 0; hour < 48; hour++) {
            pass(Duration.ofHours(1));
            report = replica.daemon().runOnce();
        }
        assertThat(report.codes()).contains(Code.WORKSPACE_LOSING);
        assertThat(job.azure.uploads())
                .as("three sends, and then one probe a cycle")
                .isEqualTo(3 + 46);
        assertThat(job.azure.bytes()).isLessThan(oneSend * 7 / 2);

        job.faults.clear();
        pass(RESEND_AFTER);
        replica.daemon().runOnce();

        assertThat(job.inbox()).containsExactly(2);
        assertThat(replica.daemon().runOnce().codes()).doesNotContain(Code.WORKSPACE_LOSING);
    }

    @Test
    void aProbeCountsThoughItArrivesAfterItsProcessHasEnded() throws Exception {
        job.faults.swallowAll(true);
        assertThat(loseUntilAlarm().codes()).contains(Code.WORKSPACE_LOSING);

        job.faults.clear().longestDelay(Duration.ofMinutes(50)).rate(Fault.LATE, 1);
        for (int cycle = 0; cycle < 3; cycle++) {
            pass(Duration.ofHours(1));
            job.cycle();
        }

        assertThat(job.inbox()).containsExactly(2);
    }

    /** Azure fills in TimeGenerated itself. */
    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "TIME_GENERATED")
    void aRecordThatLosesAColumnHasNotArrived(RecordColumn column) throws Exception {
        job.faults.dropColumn(column.columnName());
        assertThat(loseUntilAlarm().codes()).contains(Code.WORKSPACE_LOSING);
        assertThat(job.inbox()).isEmpty();

        job.faults.clear();
        pass(RESEND_AFTER);

        assertThat(job.run().inbox()).containsExactly(2);
    }

    @Test
    void anEmptyKeyIsNotMistakenForALostOne() throws Exception {
        job.sql("CREATE TABLE dbo.Unit (Code nvarchar(10) PRIMARY KEY)");
        job.configure("\"tables\": [{\"name\": \"dbo.Unit\", \"columns\": []}]").start();

        job.sql("INSERT INTO dbo.Unit VALUES ('')").run();

        assertThat(job.records()).map(record -> record.text("RowKey")).containsExactly("[\"\"]");
    }

    @Test
    void afterThreeDaysOfDowntimeAMoverKeepsItsTrueTime() throws Exception {
        Instant before = target.clock().instant().truncatedTo(ChronoUnit.MILLIS);
        move(2, "Legal");
        Instant after = target.clock().instant();
        pass(Duration.ofDays(3));

        job.run();

        JsonNode event = new ObjectMapper()
                .readTree(target.query("SELECT EventJsonData FROM dbo.BusinessRequestFlowEventInbox")
                        .getFirst()
                        .show("EventJsonData"));
        assertThat(Instant.parse(event.get("CommitTime").asText())).isBetween(before, after);
        assertThat(Instant.parse(event.get("TimeGenerated").asText())).isAfter(after.plus(Duration.ofDays(2)));
    }

    private CycleReport loseUntilAlarm() throws SQLException {
        CycleReport report = job.move(2, "Legal").cycle();
        for (int cycle = 0; cycle < 3; cycle++) {
            pass(Duration.ofHours(1));
            report = job.cycle();
        }
        return report;
    }
}
