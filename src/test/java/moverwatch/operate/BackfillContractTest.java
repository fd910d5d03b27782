package moverwatch.operate;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import moverwatch.base.Code;
import moverwatch.base.Problem;
import moverwatch.change.Lsn;
import moverwatch.contract.OnEveryTarget;
import moverwatch.state.Decision;
import moverwatch.state.DueEvents;
import moverwatch.state.EventFilter;
import moverwatch.state.EventReports;
import moverwatch.state.EventState;
import moverwatch.state.Requests;
import moverwatch.testing.CapturedLog;
import moverwatch.testing.Job;
import moverwatch.testing.OnSite;
import moverwatch.testing.People;

/** A backfill raises what was never raised, and nothing that may have been. */
class BackfillContractTest extends OnSite {
    private static final String OWN = ", \"rules\": [{\"name\": \"own\", \"query\": \"own.kql\"%s}]";
    private static final String BRAKE = ", \"brake\": {\"maxEventsPerHour\": 2}";
    private static final String ANY_UPDATE =
            "Changes | where Operation == 'update' | project ChangeId, Subject = RowKey";
    private static final String BLIND_TO_LEGAL =
            ANY_UPDATE.replace("| project", "and After.Department != 'Legal' | project");

    private final List<Finding> findings = new ArrayList<>();

    private Job rule(String query, String settings, String more) throws IOException {
        return job.write("own.kql", query).configure(Job.PERSON + OWN.formatted(settings) + more);
    }

    private Decision decision(String reason) {
        return new Decision("tester", reason, job.clock.now());
    }

    private Backfill.Result attempt() {
        findings.clear();
        return new Backfill(job.wiring(), job.config())
                .run(job.config().rules().getLast(), Bounds.parse(null, null), decision("missed"), findings::addAll);
    }

    /** Such as "2 never raised". */
    private List<String> backfill() {
        assertThat(attempt().found().status().blockedBy()).isEmpty();
        return findings.stream()
                .map(finding -> finding.match().subject() + " " + finding.outcome())
                .sorted()
                .toList();
    }

    private Requests.Roll raise(String reason, String... subjects) {
        return new Overruling(job.wiring()).raise("Person Mover", List.of(subjects), decision(reason));
    }

    @OnEveryTarget
    void whatCdcHasLongDroppedIsRaisedOnceAndRecorded() throws Exception {
        rule(BLIND_TO_LEGAL, "", "").start().move(1, "Legal").move(2, "Audit").run();
        cleanUp(captured());
        rule(ANY_UPDATE, "", "");

        assertThat(backfill()).containsExactly("1 never raised", "2 raised");
        assertThat(backfill()).containsExactly("1 pending", "2 raised");
        assertThat(job.run().inbox()).containsExactly(2, 1);
        assertThat(job.wiring().reports().events(EventFilter.ofSubject("1"), 9))
                .map(EventReports.Event::reason)
                .containsExactly("missed");
        assertThat(job.wiring().decisions().latest(2).getLast().detail()).endsWith("1 never raised, 1 raised");
    }

    @OnEveryTarget
    void theBrakeSeesABackfillWholeAlsoAfterOneThatBrokeOff() throws Exception {
        var people = new People(job).hire();
        rule(BLIND_TO_LEGAL, "", BRAKE).start();
        people.move(11, 12, "Legal").run();
        restore();
        settle();
        people.move(13, 13, "Legal").run();
        rule(ANY_UPDATE, "", BRAKE);
        String first = job.records().getFirst().text("Source");
        job.answerQueries(kql -> {
            if (kql.contains(first) && kql.contains(ANY_UPDATE)) {
                throw new Problem(Code.QUERY_PARTIAL, "The reply broke off.");
            }
            return Optional.empty();
        });

        assertThat(attempt().found().status().blockedBy()).isPresent();
        job.answerQueries(_ -> Optional.empty());
        assertThat(job.run().inbox()).isEmpty();
        assertThat(backfill()).containsExactly("11 never raised", "12 never raised", "13 held");
        assertThat(job.run().inbox()).isEmpty();
        assertThat(people.release(EventState.HELD)).isEqualTo(3);
        assertThat(job.run().inbox()).containsExactlyInAnyOrder(11, 12, 13);
    }

    @OnEveryTarget
    void aChangeThatBecamePartOfANetMoveIsNotRaisedBesideIt() throws Exception {
        var people = new People(job).hire();
        job.configure(Job.PERSON + BRAKE).start();
        people.move(11, 13, null).run().move(11, "Legal").run();
        people.release(EventState.HELD);
        job.run();
        rule(ANY_UPDATE, "", "");

        assertThat(backfill()).containsExactly("11 merged", "11 raised", "12 raised", "13 raised");
        assertThat(job.run().inbox()).containsExactly(11, 12, 13);
    }

    @OnEveryTarget
    void whatWasUploadedOfAGapIsNotRaisedBesideItsRecoveredChange() throws Exception {
        job.start().move(1, "Legal");
        uploadOnly();
        disable(instances().getFirst());
        settle().sql("DELETE FROM dbo.ChangeStreaming_Shipments");
        assertThat(departments()).containsExactly("update 1 Sales>Legal", "update 1 Sales>Legal");

        assertThat(backfill()).containsExactly("1 raised");
    }

    @OnEveryTarget
    void whatARestoreTookBackIsUnknownAndWhatWasSentTwiceCountsOnce() throws Exception {
        job.configure(Job.PERSON_WITHOUT_BASELINE).start().move(1, "Legal").run();
        Lsn restored = checkpoint();
        job.move(2, "Legal").run().move(4, "Legal").run();
        // The backup was made before 2 moved, and CDC then supplies only the move of 4 again.
        Lsn third = Lsn.parse(job.records().getLast().text("CommitLsn")).orElseThrow();
        target.query("UPDATE dbo.ChangeStreaming_Tables SET CheckpointLsn = ?", restored);
        target.query("UPDATE dbo.ChangeStreaming_Progress SET ProgressLsn = ?", restored);
        target.query("DELETE FROM dbo.ChangeStreaming_Shipments WHERE ToLsn > ?", restored);
        target.query("DELETE FROM dbo.ChangeStreaming_Events WHERE CommitLsn > ?", restored);
        cleanUp(third);
        restore();
        job.acceptGap(0);
        job.run();

        assertThat(backfill()).containsExactly("1 raised", "2 unknown", "4 raised");

        try (var log = new CapturedLog()) {
            backfill();
            assertThat(log.text()).doesNotContain("HISTORY_MISSING");
            job.sql("DELETE FROM dbo.ChangeStreaming_Sources");
            assertThat(backfill()).containsExactly("4 raised");
            assertThat(log.text()).contains("HISTORY_MISSING", "are not judged");
        }
    }

    @OnEveryTarget
    void aReviewUnderAnEarlierTypeOrByHandLeavesItUnknownButOneOfAnotherLiveKindDoesNot() throws Exception {
        rule(BLIND_TO_LEGAL, ", \"eventType\": \"Person Joiner\"", "").start();
        job.move(1, "Audit").move(2, "Legal").run();
        job.clock.advance(Duration.ofMinutes(10));
        raise("missed", "2");
        job.run();
        rule(ANY_UPDATE, "", "");
        assertThat(backfill()).containsExactly("1 unknown", "2 unknown");

        job.write("other.kql", ANY_UPDATE).configure(Job.PERSON + """
                , "rules": [{"name": "own", "query": "own.kql", "eventType": "Person Joiner"},
                    {"name": "other", "query": "other.kql"}]""");
        assertThat(backfill()).containsExactly("1 never raised", "2 unknown");
    }

    @OnEveryTarget
    void aRuleWithALookbackThatNowFiresOnAnotherChangeOfTheMoveIsUnknown() throws Exception {
        rule(BLIND_TO_LEGAL, ", \"lookback\": \"1h\"", "").start();
        job.move(1, "Audit").move(1, "Legal").move(2, "Legal").run();
        rule(
                ANY_UPDATE.replace("| project", "and After.Department == 'Legal' | project"),
                ", \"lookback\": \"1h\"",
                "");

        assertThat(backfill()).containsExactly("1 unknown", "2 never raised");
    }

    @OnEveryTarget
    void whatIsBeforeStartAtOrStillTheDaemonsIsLeftAlone() throws Exception {
        enable("theirs", "PersonID,Department");
        commit(1, "Legal");
        job.configure(Job.PERSON + ", \"startAt\": \"now\"")
                .start()
                .move(2, "Legal")
                .run()
                .move(4, "Legal");
        target.awaitCapture();
        job.replay(false);

        assertThat(backfill()).containsExactly("1 unknown", "2 raised", "4 not judged yet");
        assertThat(job.run().inbox()).containsExactly(2, 4);
    }

    @OnEveryTarget
    void aChangeWhoseEventWasPurgedIsUnknownAlsoOnceEventsAreKeptLonger() throws Exception {
        job.configure(Job.PERSON + ", \"keepEvents\": \"90d\"")
                .start()
                .move(1, "Legal")
                .run();
        pass(Duration.ofDays(91));
        job.run();
        target.controls().cleanUp();
        job.run();
        assertThat(new People(job).events()).isEmpty();
        job.configure(Job.PERSON).cycle();

        assertThat(backfill()).containsExactly("1 unknown");
        assertThat(findings.getFirst().note()).contains("purged");
    }

    @OnEveryTarget
    void raisingByHandPassesThePauseAndTheBrakeAndRepeatsNobody() throws Exception {
        var people = new People(job);
        job.configure(Job.PERSON + BRAKE).start().wiring().installation().setPaused(true, decision("upgrade"));

        assertThat(raise("audit'; --", "1").fresh()).containsExactly("1");
        assertThat(raise("other", "1").leftOut().getFirst().why()).contains("already waits");
        assertThat(job.run().inbox()).isEmpty();
        job.wiring().installation().setPaused(false, decision("done"));
        assertThat(job.run().inbox()).containsExactly(1);
        assertThat(raise("audit'; --", "1", "2", "3").fresh()).containsExactly("2", "3");
        assertThat(job.run().inbox()).containsExactly(1);
        assertThat(people.events(EventState.HELD)).hasSize(2);
        assertThat(job.wiring().decisions().latest(1).getFirst().detail())
                .isEqualTo("2 events of type 'Person Mover' for 2, 3");
    }

    @OnEveryTarget
    void aRetryMakesRejectedEventsDueAndAPeriodNarrowsAList() throws Exception {
        job.start()
                .sql("UPDATE dbo.Person SET Login = N'gone' WHERE PersonID = 999")
                .move(1, "Legal")
                .cycle();
        var failed = new EventFilter(List.of(EventState.FAILED), List.of(), List.of(), List.of(), List.of());
        assertThat(job.wiring().deliverer(job.config()).due()).isEmpty();

        assertThat(new Overruling(job.wiring()).retry(failed, decision("mended")))
                .isEqualTo(1);

        assertThat(job.wiring().deliverer(job.config()).due())
                .map(DueEvents::released)
                .containsExactly(false);
        Instant now = job.clock.now();
        Instant before = now.minus(Duration.ofDays(1));
        assertThat(job.wiring().reports().groups(failed.between(before, now), 9).events())
                .isEqualTo(1);
        assertThat(job.wiring().reports().events(failed.between(Instant.EPOCH, before), 9))
                .isEmpty();
        assertThat(job.wiring().reports().events(failed.between(now.plusSeconds(1), null), 9))
                .isEmpty();
    }
}
