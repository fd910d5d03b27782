package moverwatch.deliver;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import moverwatch.base.Code;
import moverwatch.contract.OnEveryTarget;
import moverwatch.state.EventState;
import moverwatch.testing.Job;
import moverwatch.testing.OnSite;
import org.junit.jupiter.api.BeforeEach;

/** Two rules share an event that the inbox has rejected, and then their types change. */
class RetypingContractTest extends OnSite {
    private Job types(String first, String second) throws IOException {
        return job.configure(Job.PERSON + """
                , "rules": [{"name": "a", "eventType": "Person %s"}, {"name": "b", "eventType": "Person %s"}]""".formatted(first, second));
    }

    @BeforeEach
    void reject() throws Exception {
        job.write("rules/a.kql", "Changes | project ChangeId, Subject = RowKey, Mark = 'of a'");
        job.write("rules/b.kql", "Changes | project ChangeId, Subject = RowKey, Mark = 'of b'");
        types("Mover", "Mover").start();
        job.sql("ALTER TABLE dbo.BusinessRequestFlowEventInbox ADD CONSTRAINT NotTwo CHECK (PersonID <> 2)");
        assertThat(job.move(2, "Legal").cycle().codes()).contains(Code.INBOX_REJECTED);
    }

    /** The id of each inbox row's type, and whose JSON it has. */
    private List<String> mended() throws Exception {
        job.sql("ALTER TABLE dbo.BusinessRequestFlowEventInbox DROP CONSTRAINT NotTwo")
                .run()
                .run();
        assertThat(target.query("SELECT EventId FROM dbo.ChangeStreaming_SharedMatches"))
                .isEmpty();
        return target
                .query(
                        "SELECT BusinessRequestFlowEventTypeID AS Id, EventJsonData FROM dbo.BusinessRequestFlowEventInbox ORDER BY 1")
                .stream()
                .map(row -> row.show("Id") + row.show("EventJsonData").replaceAll(".*\"(of .)\".*", " $1"))
                .toList();
    }

    @OnEveryTarget
    void theMatchesOfSeveralEventsArePrunedOnceThoseAreRaised() throws Exception {
        job.move(2, "Finance").cycle();
        types("Mover", "Mover")
                .write("rules/a.kql", "Changes | project ChangeId, Subject = RowKey, Mark = 'of a' // edited");
        assertThat(mended()).containsExactly("1 of a", "1 of a");
    }

    @OnEveryTarget
    void theFirstRuleLeaves() throws Exception {
        types("Leaver", "Mover");
        assertThat(mended()).containsExactly("1 of b", "3 of a");
    }

    @OnEveryTarget
    void theSecondRuleLeaves() throws Exception {
        types("Mover", "Leaver");
        assertThat(mended()).containsExactly("1 of a", "3 of b");
    }

    @OnEveryTarget
    void bothLeaveTogetherThenPartAndSwap() throws Exception {
        types("Joiner", "Joiner").cycle();
        assertThat(job.wiring().reports().counts()).isEqualTo(Map.of(EventState.FAILED, 1L));
        types("Mover", "Leaver").cycle();
        types("Leaver", "Mover");
        assertThat(mended()).containsExactly("1 of b", "3 of a");
    }
}
