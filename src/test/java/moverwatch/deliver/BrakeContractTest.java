package moverwatch.deliver;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import moverwatch.contract.Capability;
import moverwatch.contract.OnEveryTarget;
import moverwatch.contract.Target;
import moverwatch.operate.Overview;
import moverwatch.sandbox.workspace.Fault;
import moverwatch.state.Decision;
import moverwatch.state.Decisions;
import moverwatch.state.EventFilter;
import moverwatch.state.EventReports;
import moverwatch.state.EventState;
import moverwatch.state.Installation;
import moverwatch.testing.CapturedLog;
import moverwatch.testing.Job;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** The brake and the pause, through the daemon. Each cycle of a {@link Job} is a restart. */
class BrakeContractTest {
    private static final String LIMIT = ", \"brake\": {\"maxEventsPerHour\": 3}";
    private static final String BULK = "UPDATE dbo.Person SET Department = N'Nowhere' WHERE PersonID <= 5";

    private Job job;

    @BeforeEach
    void start(Target target, @TempDir Path dir) throws Exception {
        job = new Job(target, dir).configure(Job.PERSON + LIMIT).start();
    }

    private static EventFilter held(String... groups) {
        return new EventFilter(List.of(EventState.HELD), List.of(groups), List.of(), List.of(), List.of());
    }

    private List<EventReports.Group> groups() {
        return job.wiring().reports().groups(held(), 10).shown();
    }

    private Decision because(String reason) {
        return new Decision("o'perator", reason, job.clock.now());
    }

    @OnEveryTarget
    void aBulkChangeIsHeldWholeForGoodAndShippingGoesOn() throws Exception {
        try (var log = new CapturedLog()) {
            job.sql(BULK).cycle();
            assertThat(log.text()).containsPattern("ERROR.*BRAKE_ON.*5 events").doesNotContain("Nowhere");
        }
        job.clock.advance(Duration.ofMinutes(61));

        assertThat(job.move(6, "Legal").run().inbox()).isEmpty();
        assertThat(job.records()).hasSize(6);
        assertThat(groups())
                .map(group -> group.events() + " " + group.oldValue() + " > " + group.newValue())
                .startsWith("2 Sales > Nowhere")
                .hasSize(4);
    }

    @OnEveryTarget
    void aBulkChangeThatArrivesInPartsIsHeldWhole() throws Exception {
        job.configure(Job.PERSON + LIMIT + ", \"resendAfter\": \"1s\"");
        job.faults.next(Fault.LOST, 1).next(Fault.STALE_READ, 2);

        assertThat(job.sql(BULK).run().inbox()).isEmpty();
        assertThat(job.wiring().reports().counts()).isEqualTo(Map.of(EventState.HELD, 5L));
    }

    @OnEveryTarget
    void aTrickleRaisesUpToTheLimitOfARollingHour() throws Exception {
        job.move(1, "A").move(2, "A").run().clock.advance(Duration.ofMinutes(40));
        job.move(3, "A").run().move(4, "A").run();
        assertThat(job.inbox()).containsExactly(1, 2, 3);

        // The first two have left the hour. The third and the held one have not.
        job.clock.advance(Duration.ofMinutes(21));
        assertThat(job.move(5, "A").run().move(1, "B").run().inbox()).containsExactly(1, 2, 3, 5);
    }

    @OnEveryTarget
    void eachEventTypeHasItsOwnLimit() throws Exception {
        job.write("rules/one.kql", "Changes | where RowKey == '4' | project ChangeId, Subject = RowKey");
        job.configure(
                Job.PERSON + LIMIT
                        + ", \"rules\": [{\"name\": \"department-change\"}, {\"name\": \"one\", \"eventType\": \"Person Leaver\"}]");

        assertThat(job.sql(BULK).run().inbox()).containsExactly(4);
    }

    @OnEveryTarget
    void aReleasedGroupIsRaisedAndNotHeldAgainAndDiscardedEventsStayOut() throws Exception {
        job.sql(BULK).run();
        Decisions decisions = job.wiring().decisions();

        assertThat(decisions.release(held(groups().getFirst().id()), null, because("planned'); --")))
                .isEqualTo(2);
        assertThat(job.move(2, "Legal").run().inbox()).containsExactly(1, 2);
        assertThat(decisions.discard(held(), because("a bad feed")).events()).isEqualTo(4);
        assertThat(decisions.release(held(), null, because("nothing is left"))).isZero();

        // A rule that starts again from the beginning finds every one of them once more.
        job.sql("UPDATE dbo.ChangeStreaming_Progress SET ProgressLsn = StartLsn");
        assertThat(job.run().inbox()).containsExactly(1, 2);
        assertThat(job.wiring().reports().counts()).isEqualTo(Map.of(EventState.RAISED, 2L, EventState.DISCARDED, 4L));
        assertThat(decisions.latest(5))
                .map(entry -> entry.command() + " " + entry.decision().by() + " "
                        + entry.decision().reason())
                .containsExactly("discard o'perator a bad feed", "release o'perator planned'); --");
        assertThat(job.wiring()
                        .reports()
                        .events(EventFilter.ofSubject("1"), 1)
                        .getFirst()
                        .reason())
                .isEqualTo("planned'); --");
    }

    @OnEveryTarget
    void byDefaultTheLimitIsFivePercentOfTheFirmAndAtLeastTwenty(Target target) throws Exception {
        job.configure(Job.PERSON);
        assertThat(limit()).isEqualTo(20);
        job.sql(IntStream.range(1000, 1793)
                .mapToObj(id -> "(" + id + ", N'Sales')")
                .collect(joining(", ", "INSERT INTO dbo.Person (PersonID, Department) VALUES ", "")));
        if (target.engine() == Capability.Engine.BABELFISH) {
            // Its count of a table's rows is a statistic.
            target.query("SELECT sys.shim_analyze(OBJECT_ID('dbo.Person'))");
        }

        assertThat(job.sql("UPDATE dbo.Person SET Department = NULL WHERE PersonID BETWEEN 1000 AND 1039")
                        .run()
                        .inbox())
                .hasSize(40);
        job.clock.advance(Duration.ofMinutes(61));
        assertThat(job.sql("UPDATE dbo.Person SET Department = NULL WHERE PersonID BETWEEN 1040 AND 1080")
                        .run()
                        .inbox())
                .hasSize(40);
        assertThat(job.wiring().reports().counts()).containsEntry(EventState.HELD, 41L);

        Map<String, Long> limits = Map.of(
                "\"maxEventsPerHour\": 500", 500L,
                "\"maxPercentPerHour\": 12.5", 100L,
                "\"maxPercentPerHour\": 0.1", 20L,
                "\"maxPercentPerHour\": 50, \"maxEventsPerHour\": 7", 7L);
        for (Map.Entry<String, Long> each : limits.entrySet()) {
            job.configure(Job.PERSON + ", \"brake\": {" + each.getKey() + "}");
            assertThat(limit()).as(each.getKey()).isEqualTo(each.getValue());
        }
    }

    private long limit() {
        return Overview.of(job.config(), job.wiring())
                .limits()
                .values()
                .iterator()
                .next()
                .events();
    }

    @OnEveryTarget
    void aDiscardCanBeTakenBack() throws Exception {
        job.sql(BULK).run().wiring().decisions().discard(held(), because("a bad feed"));
        var fromLegal = new EventFilter(
                List.of(EventState.DISCARDED),
                List.of(),
                List.of(),
                List.of(),
                List.of(),
                List.of("Legal"),
                List.of("Nowhere"),
                List.of());

        assertThat(job.wiring().decisions().release(fromLegal, null, because("that one was real")))
                .isOne();
        assertThat(job.run().run().inbox()).containsExactly(3);

        job.sql(BULK.replace("Nowhere", "Elsewhere"))
                .run()
                .wiring()
                .decisions()
                .discard(held(), because("another feed"));
        var all = new EventFilter(List.of(EventState.DISCARDED), List.of(), List.of(), List.of(), List.of());
        assertThatThrownBy(() -> job.wiring().decisions().release(all, null, because("which?")))
                .hasMessageContainingAll("--decision", "a bad feed", "another feed");
    }

    @OnEveryTarget
    void aRuleOnALargeTableDoesNotLiftTheLimitOfOneOnASmallTable(Target target) throws Exception {
        job.sql("CREATE TABLE dbo.Seat (Id int PRIMARY KEY, Desk int)")
                .sql(IntStream.range(0, 900)
                        .mapToObj(id -> "(" + id + ", 0)")
                        .collect(joining(", ", "INSERT INTO dbo.Seat VALUES ", "")))
                .sql(
                        "INSERT INTO dbo.Person (PersonID, Department) SELECT Id + 1000, N'Sales' FROM dbo.Seat WHERE Id < 21");
        if (target.engine() == Capability.Engine.BABELFISH) {
            target.query("SELECT sys.shim_analyze(OBJECT_ID('dbo.Seat'))");
        }
        job.write("rules/seat.kql", "Changes | project ChangeId, Subject = RowKey")
                .configure("""
                "tables": [{"name": "dbo.Person", "columns": ["Department"]}, {"name": "dbo.Seat", "columns": ["Desk"]}],
                "rules": [{"name": "department-change", "tables": ["dbo.Person"]}, {"name": "seat", "tables": ["dbo.Seat"]}]""")
                .start();

        assertThat(job.sql("UPDATE dbo.Seat SET Desk = 1 WHERE Id < 21")
                        .run()
                        .move(2, "Legal")
                        .run()
                        .inbox())
                .hasSize(22);
        assertThat(job.sql("UPDATE dbo.Person SET Department = NULL WHERE PersonID >= 1000")
                        .run()
                        .inbox())
                .hasSize(22);
        assertThat(job.wiring().reports().counts()).containsEntry(EventState.HELD, 21L);
    }

    @OnEveryTarget
    void aPacedReleaseLetsEventsInEvenlyAndDoesNotMakeUpForAnOutage() throws Exception {
        job.sql(BULK).run().wiring().decisions().release(held(), 2, because("a reorganisation"));

        assertThat(job.run().run().inbox()).containsExactly(1);
        assertThat(job.attention()).containsExactly("Delivery of 'Person Mover': waiting SCHEDULE");
        job.clock.advance(Duration.ofMinutes(29));
        assertThat(job.run().inbox()).hasSize(1);
        job.clock.advance(Duration.ofMinutes(1));
        assertThat(job.run().inbox()).hasSize(2);
        job.clock.advance(Duration.ofHours(9));
        assertThat(job.run().run().inbox()).containsExactly(1, 2, 3);
    }

    @OnEveryTarget
    void aLongListShowsItsLargestAndItsSmallestGroups() throws Exception {
        job.sql("INSERT INTO dbo.Person (PersonID, Department) VALUES (11, N'Sales'), (12, N'Legal'), (13, N'Finance')")
                .sql("UPDATE dbo.Person SET Department = NULL")
                .run();

        EventReports.Groups groups = job.wiring().reports().groups(held(), 2);
        assertThat(groups.shown()).map(EventReports.Group::oldValue).containsExactly("Sales", "Engineering");
        assertThat(List.of(groups.count(), groups.events())).containsExactly(4L, 8L);
    }

    @OnEveryTarget
    void aPauseStopsOnlyTheInboxAndWhatPiledUpStillMeetsTheBrake() throws Exception {
        Installation installation = job.wiring().installation();
        installation.setPaused(true, because("maintenance"));
        assertThat(job.move(1, "A").run().inbox()).isEmpty();
        assertThat(job.wiring().reports().counts()).isEqualTo(Map.of(EventState.PENDING, 1L));

        installation.setPaused(false, because("done"));
        assertThat(job.run().inbox()).containsExactly(1);

        installation.setPaused(true, because("maintenance"));
        job.sql(BULK).run();
        installation.setPaused(false, because("done"));
        assertThat(job.run().inbox()).containsExactly(1);
        assertThat(job.wiring().reports().counts()).containsEntry(EventState.HELD, 5L);
    }
}
