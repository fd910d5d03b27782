package moverwatch.deliver;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import moverwatch.change.Lsn;
import moverwatch.contract.Capability;
import moverwatch.contract.OnEveryTarget;
import moverwatch.operate.Bounds;
import moverwatch.operate.Preview;
import moverwatch.state.Decision;
import moverwatch.state.EventFilter;
import moverwatch.state.EventReports;
import moverwatch.state.EventState;
import moverwatch.state.Events;
import moverwatch.state.Match;
import moverwatch.testing.Job;
import moverwatch.testing.OnSite;

/** Nothing in one match stops a rule for everyone. */
class BadMatchContractTest extends OnSite {
    private static final EventFilter FAILED =
            new EventFilter(List.of(EventState.FAILED), List.of(), List.of(), List.of(), List.of());

    private void rule(String text) throws Exception {
        job.write("rules/r.kql", text)
                .configure(Job.PERSON + ", \"rules\": [{\"name\": \"r\"}], \"brake\": {\"maxEventsPerHour\": 3}")
                .start();
    }

    private List<String> failures() {
        return job.wiring().reports().events(FAILED, 10).stream()
                .map(EventReports.Event::failure)
                .toList();
    }

    @OnEveryTarget
    void aBadSubjectIsOneFailedEventThatCanOnlyBeDiscarded() throws Exception {
        rule("Changes | project ChangeId, Subject = case(RowKey == '1', '', RowKey == '2', '" + "9".repeat(120)
                + "', RowKey)");
        job.sql("UPDATE dbo.Person SET Department = N'Nowhere' WHERE PersonID <= 5")
                .cycle();

        assertThat(job.inbox()).containsExactly(3, 4, 5);
        assertThat(failures())
                .hasSize(2)
                .anyMatch(why -> why.contains("is empty"))
                .anyMatch(why -> why.contains("over 100"));
        assertThat(job.attention()).singleElement().asString().contains("Person Mover", "blocked EVENT_UNUSABLE");
        assertThat(job.wiring().reports().groups(FAILED, 10).shown())
                .allMatch(group -> group.failure().contains("Subject"));
        assertThat(Preview.of(job.wiring(), job.config())
                        .run(job.config().rules().getFirst(), Bounds.parse(null, null), _ -> {})
                        .summary())
                .isEqualTo("3 raised, 2 unusable");

        var decision = new Decision("tester", "a test", job.clock.now());
        assertThatThrownBy(() -> job.wiring().decisions().release(FAILED, null, decision))
                .hasMessageContaining("only discarded");
        job.clock.advance(Duration.ofHours(2));
        job.cycle();
        assertThat(job.wiring().deliverer(job.config()).due()).isEmpty();
        assertThat(job.wiring().decisions().discard(FAILED, decision).events()).isEqualTo(2);
        assertThat(job.run().inbox()).containsExactly(3, 4, 5);
        assertThat(job.attention()).isEmpty();
    }

    @OnEveryTarget
    void oddCharactersAndAnOddChangeIdStopNobody() throws Exception {
        rule("""
                Changes | extend Odd = parse_json(@'["1\\u0000", "a\\ud800b"]')
                | project ChangeId = iff(RowKey == '2', strcat(ChangeId, ChangeId), ChangeId),
                    Subject = iff(RowKey == '1', tostring(Odd[0]), RowKey), NewText = tostring(Odd[0]), Odd""");
        job.sql("UPDATE dbo.Person SET Department = N'Nowhere' WHERE PersonID <= 3")
                .cycle();

        assertThat(job.inbox()).containsExactly(3);
        assertThat(failures()).singleElement().asString().contains("NUL");
    }

    @OnEveryTarget
    void aRowThatIsTooLargeToStoreOrEvenToFetchIsSetAside() throws Exception {
        String doubling = " | extend Text = strcat(Text, Text, Text, Text)".repeat(8);
        rule("Changes | extend Text = case(RowKey == '1', '" + "x".repeat(260) + "', RowKey == '3', '" + "x".repeat(65)
                + "', '')" + doubling + " | project ChangeId, Subject = RowKey, Text");
        job.sql("UPDATE dbo.Person SET Department = N'Nowhere' WHERE PersonID <= 4")
                .cycle();

        assertThat(job.inbox()).containsExactly(2, 4);
        assertThat(failures()).hasSize(2).allMatch(why -> why.contains("over 4,000,000 characters"));
    }

    @OnEveryTarget
    void subjectsThatTheCollationTakesAsEqualAreOneEvent() throws Exception {
        target.assume(Capability.T_SQL); // The sandbox tells letter cases apart.
        job.start();
        List<Match> matches = IntStream.range(0, 25)
                .mapToObj(i -> new Match(i == 1 ? "P0" : "p" + i, "c", Lsn.ZERO, Instant.EPOCH, "", "", "{}"))
                .toList();

        assertThat(new Events(target.database())
                        .add(job.config().rules().getFirst(), matches, List.of(), job.clock.now()))
                .isEqualTo(24);
    }
}
