package moverwatch.deliver;

import static moverwatch.state.EventState.HELD;
import static moverwatch.state.EventState.RAISED;
import static moverwatch.state.EventState.SCHEDULED;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import moverwatch.contract.OnEveryTarget;
import moverwatch.contract.Target;
import moverwatch.testing.Job;
import moverwatch.testing.People;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Events that wait to settle, or for their rule's NotBefore. */
class ScheduleContractTest {
    private static final String SETTLE =
            Job.PERSON + ", \"rules\": [{\"name\": \"department-change\", \"settle\": \"1h\"}]";

    private Job job;
    private People people;

    @BeforeEach
    void start(Target target, @TempDir Path dir) throws Exception {
        job = new Job(target, dir).configure(SETTLE);
        people = new People(job).hire();
        job.start();
    }

    @OnEveryTarget
    void aMoveThatIsUndoneRaisesNothingAndThreeUpdatesRaiseOne() throws Exception {
        people.move(11, 12, "Legal").run().move(11, "Sales").move(12, "HR").run();
        assertThat(job.inbox()).isEmpty();
        assertThat(people.events(SCHEDULED)).containsExactly("12 scheduled Sales>HR");

        job.move(12, "Finance").clock.advance(Duration.ofMinutes(70));
        assertThat(job.run().inbox()).containsExactly(12);
        assertThat(people.events(RAISED, SCHEDULED)).containsExactly("12 raised Sales>Finance");
    }

    @OnEveryTarget
    void theBrakeCountsThemWhenTheyFallDueAndTheyGoOnFollowing() throws Exception {
        job.configure(SETTLE + ", \"brake\": {\"maxEventsPerHour\": 2}");
        people.move(11, 13, null).run();
        assertThat(people.events(SCHEDULED)).hasSize(3);

        job.clock.advance(Duration.ofMinutes(70));
        assertThat(job.run().inbox()).isEmpty();
        people.move(11, 12, "Sales").move(13, "Legal").run();
        assertThat(people.events(HELD, SCHEDULED, RAISED)).containsExactly("13 held Sales>Legal");
    }

    @OnEveryTarget
    void aDatedTransferFiresOnItsDay() throws Exception {
        job.write("rules/dated.kql", """
                Changes | where Operation == 'update' and tostring(Before.Department) != tostring(After.Department)
                | project ChangeId, Subject = RowKey, OldD = tostring(Before.Department), NewD = tostring(After.Department), NotBefore = tostring(After.Title)""");
        job.configure(
                        "\"tables\": [{\"name\": \"dbo.Person\", \"columns\": [\"Department\", \"Title\"]}], \"rules\": [{\"name\": \"dated\"}]")
                .start();
        String transfer = "UPDATE dbo.Person SET Department = N'Legal', Title = N'%s' WHERE PersonID = %s";
        String later = job.clock
                .now()
                .plus(Duration.ofDays(2))
                .truncatedTo(ChronoUnit.SECONDS)
                .toString();
        job.sql(transfer.formatted(later, 11))
                .sql(transfer.formatted("2020-01-01", 12))
                .sql(transfer.formatted("", 13))
                .sql(transfer.formatted("soon", 14));
        job.sql(transfer.formatted(later, 15))
                .sql(transfer.formatted(later, 16))
                .run();
        assertThat(job.inbox()).containsExactly(12, 13);

        job.move(15, "Sales")
                .sql(transfer.formatted("9000-01-01", 16))
                .run()
                .clock
                .advance(Duration.ofHours(49));
        job.run();
        assertThat(people.events())
                .containsExactly(
                        "11 raised Sales>Legal",
                        "12 raised Sales>Legal",
                        "13 raised Sales>Legal",
                        "14 held Sales>Legal",
                        "15 undone Sales>Legal",
                        "15 merged Legal>Sales",
                        "16 scheduled Sales>Legal");
    }
}
