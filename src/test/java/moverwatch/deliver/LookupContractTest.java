package moverwatch.deliver;

import static moverwatch.state.EventState.SKIPPED;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import moverwatch.base.Code;
import moverwatch.base.Problem;
import moverwatch.contract.OnEveryTarget;
import moverwatch.contract.Target;
import moverwatch.state.Status;
import moverwatch.testing.Job;
import moverwatch.testing.People;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A rule's SELECT for facts that did not change. */
class LookupContractTest {
    private static final String RULE = "{\"name\": \"department-change\", \"lookup\": \"who.sql\"}";

    private Job job;
    private People people;

    @BeforeEach
    void start(Target target, @TempDir Path dir) throws Exception {
        job = new Job(target, dir)
                .write(
                        "who.sql",
                        "SELECT Login, :newValue AS Now, 'theirs' AS ChangeId FROM Person WHERE PersonID = :subject AND Title <> 'Manager'");
        people = new People(job.configure(Job.PERSON + ", \"rules\": [" + RULE + "]"));
        job.start();
    }

    @OnEveryTarget
    void aRowJoinsTheEventAndNoRowSkipsIt(Target target) throws Exception {
        assertThat(people.move(1, 2, "R''n''D").run().inbox()).containsExactly(2);
        assertThat(target.query("SELECT EventJsonData FROM dbo.BusinessRequestFlowEventInbox")
                        .getFirst()
                        .show("EventJsonData"))
                .contains("\"Login\":\"sample.2\"", "\"Now\":\"R'n'D\"", "\"OldDepartment\":\"Sales\"", "TimeGenerated")
                .doesNotContain("theirs");
        assertThat(people.events(SKIPPED)).containsExactly("1 skipped Sales>R'n'D");

        job.sql("UPDATE dbo.Person SET Title = N'Analyst' WHERE PersonID = 1");
        assertThat(job.run().inbox()).containsExactly(2);
        people.release(SKIPPED);
        assertThat(job.run().inbox()).containsExactly(2, 1);
    }

    @OnEveryTarget
    void moreRowsOrAnErrorFailThatEventAlone() throws Exception {
        job.write(
                "who.sql",
                "SELECT 1 / (PersonID - 3) AS Odd FROM dbo.Person WHERE PersonID = :subject OR ManagerPersonID = :subject");

        assertThat(people.move(1, 4, "HR").cycle().errors())
                .allMatch(problem -> problem.code() == Code.LOOKUP_FAILED)
                .map(Problem::getMessage)
                .isNotEmpty()
                .allMatch(message -> message.contains("who.sql"));
        assertThat(job.cycle().codes()).as("while it waits for its next try").containsExactly(Code.LOOKUP_FAILED);
        assertThat(people.events())
                .containsExactly("1 failed Sales>HR", "2 raised Sales>HR", "3 failed Legal>HR", "4 raised Finance>HR");

        job.write("who.sql", "SELECT 1 FROM dbo.Person WHERE PersonID = :subject")
                .clock
                .advance(Duration.ofHours(2));
        assertThat(job.run().inbox()).containsExactly(2, 4, 1, 3);
    }

    @OnEveryTarget
    void anEventThatTheInboxRefusedComesBeforeThoseWhoseLookupFailed() throws Exception {
        job.write("who.sql", "SELECT 1 / (PersonID - PersonID) AS Odd FROM dbo.Person WHERE PersonID = :subject");
        people.move(2, 3, "HR").cycle();
        assertThat(codesOfWaitingEvents()).containsExactly(Code.LOOKUP_FAILED);

        job.sql("UPDATE dbo.ChangeStreaming_Events SET Failure = N'A trigger refused it.' WHERE Subject = N'2'");
        assertThat(codesOfWaitingEvents()).containsExactly(Code.INBOX_REJECTED);

        job.sql("UPDATE dbo.ChangeStreaming_Events SET RetryAt = NULL");
        assertThat(codesOfWaitingEvents()).as("never tried").containsExactly(Code.EVENT_UNUSABLE);
    }

    private List<Code> codesOfWaitingEvents() {
        return new WaitingEvents(job.wiring().reports(), job.wiring().installation())
                .results(List.of(), Status.Reason.RULE).stream()
                        .flatMap(result -> result.status().blockedBy().map(Problem::code).stream())
                        .toList();
    }

    @OnEveryTarget
    void oneRulesLookupDoesNotSilenceAnotherRule() throws Exception {
        job.write("rules/all.kql", "Changes | where Operation == 'update' | project ChangeId, Subject = RowKey");
        job.configure(Job.PERSON + ", \"rules\": [" + RULE + ", {\"name\": \"all\"}]")
                .run();

        assertThat(people.move(1, 2, "HR").run().inbox()).containsExactlyInAnyOrder(1, 2);
    }
}
