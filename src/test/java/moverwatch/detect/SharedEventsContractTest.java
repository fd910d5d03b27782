package moverwatch.detect;

import static moverwatch.state.EventState.HELD;
import static moverwatch.state.EventState.PENDING;
import static moverwatch.state.EventState.RAISED;
import static moverwatch.state.EventState.SCHEDULED;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import moverwatch.contract.OnEveryTarget;
import moverwatch.state.Decision;
import moverwatch.state.Decisions;
import moverwatch.state.EventFilter;
import moverwatch.state.EventState;

/** Following where two rules of one event type match the same change. */
class SharedEventsContractTest extends WithTwoColumns {
    @OnEveryTarget
    void twoRulesThatShareTheEventsOfAFeedBothFollow() throws Exception {
        rules("{'name': 'title'}, {'name': 'department-change'}").start();
        job.sql(SET.formatted("NULL", "NULL", "11, 12, 13, 14")).run();
        job.sql(SET.formatted("'Sales'", "'Clerk'", "11, 13"))
                .sql(SET.formatted("'Legal'", "'Clerk'", "12, 14"))
                .run();

        assertThat(people.events(HELD, PENDING, RAISED)).containsExactly("12 held Sales>Legal", "14 held Sales>Legal");
        job.replay(true);
        assertThat(people.events(HELD, PENDING, RAISED)).hasSize(2);
    }

    @OnEveryTarget
    void aFeedThatGarblesTheColumnsOfTwoRulesLeavesOneEventForEachMover() throws Exception {
        garbleBothColumns();
        repairBothColumns();

        assertThat(people.events(HELD, PENDING, RAISED))
                .containsExactly("12 held Sales>Legal", "13 held Clerk>Head", "14 held Sales>Legal");
        job.replay(true);
        assertThat(people.events(HELD, PENDING, RAISED)).hasSize(3);
    }

    @OnEveryTarget
    void soDoesSuchAFeedAfterItsEventsWereDiscarded() throws Exception {
        garbleBothColumns();
        people.discard(HELD, Duration.ZERO);
        repairBothColumns();

        assertThat(people.events(HELD, PENDING, RAISED))
                .containsExactly("12 held Sales>Legal", "13 held Clerk>Head", "14 held Sales>Legal");
    }

    @OnEveryTarget
    void aMoverOfTwoRulesStaysForAsLongAsOneOfThemMatches() throws Exception {
        garbleBothColumns();
        repairBothColumns();

        job.sql(SET.formatted("'Sales'", "'Head'", "14")).run();
        assertThat(people.events(HELD, PENDING, RAISED))
                .contains("14 held Clerk>Head")
                .hasSize(3);
        job.sql(SET.formatted("'Sales'", "'Clerk'", "14")).run();
        assertThat(people.events(HELD, PENDING, RAISED)).containsExactly("12 held Sales>Legal", "13 held Clerk>Head");
    }

    @OnEveryTarget
    void aDiscardOfWhatIsStillBlankHidesNoMoveInTheColumnThatIsBack() throws Exception {
        rules("{'name': 'title'}, {'name': 'department-change'}").start();
        job.sql(SET.formatted("NULL", "NULL", "11, 12, 13")).run();

        job.sql(SET.formatted("'Sales'", "NULL", "11, 13"))
                .sql(SET.formatted("'Legal'", "NULL", "12"))
                .run();

        assertThat(people.events(HELD)).containsExactly("11 held Clerk>", "12 held Sales>Legal", "13 held Clerk>");
    }

    @OnEveryTarget
    void aRuleThatWasBlockedDuringADiscardGivesNoSecondReviewOfTheSameMove() throws Exception {
        moveAfterADiscardWhileARuleIsBlocked();

        mendTheRuleAndExpectOneReview();
    }

    @OnEveryTarget
    void norDoesItOnceThatMoveHasBeenRaised() throws Exception {
        moveAfterADiscardWhileARuleIsBlocked();
        job.clock.advance(Duration.ofHours(2));
        job.cycle();
        assertThat(job.inbox()).containsExactly(11);

        mendTheRuleAndExpectOneReview();
    }

    @OnEveryTarget
    void norDoesARefillAfterThatRuleHasCaughtUp() throws Exception {
        job.write("rules/own.kql", CHANGED.formatted("Department"));
        rules("{'name': 'own', 'settle': '1h'}, {'name': 'department-change', 'settle': '1h'}")
                .start();
        job.write("rules/own.kql", CHANGED.formatted("Departmnet")).move(11, "Oops");
        people.move(11, 11, null).cycle();
        people.discard(SCHEDULED, Duration.ZERO);
        job.move(11, "Finance");

        mendTheRuleAndExpectOneReview();
    }

    @OnEveryTarget
    void norDoesItWhenALaterDiscardStopsItsEventFromFollowing() throws Exception {
        moveAfterADiscardWhileARuleIsBlocked();
        job.clock.advance(Duration.ofHours(2));
        job.cycle();
        assertThat(job.inbox()).containsExactly(11);
        // The server's clock has not moved, and without this the next event would be due at once.
        job.clock.step(Duration.ofHours(-2));
        job.move(11, "Oops").cycle();
        people.discard(SCHEDULED, Duration.ZERO);

        mendTheRuleAndExpectOneReview();
    }

    @OnEveryTarget
    void aDoubtedEventJoinsAnotherRulesEventOfTheSameMove() throws Exception {
        doubtedMoveIsRaisedOnce("{'name': 'department-change', 'settle': '1h'}, {'name': 'own', 'settle': '1h'}");
    }

    @OnEveryTarget
    void aDoubtedEventJoinsOneThatAnotherRuleMakesAfterIt() throws Exception {
        doubtedMoveIsRaisedOnce("{'name': 'own', 'settle': '1h'}, {'name': 'department-change', 'settle': '1h'}");
    }

    @OnEveryTarget
    void aDoubtedEventDoesNotCutShortTheWaitOfTheOneThatItJoins() throws Exception {
        job.write("rules/own.kql", CHANGED.formatted("Department") + " and isnotempty(NewValue)");
        rules("{'name': 'department-change', 'settle': '1h'}, {'name': 'own'}").start();
        people.move(11, 13, "Oops").run();
        people.discard(HELD, Duration.ZERO);
        job.clock.advance(Duration.ofMinutes(5));

        assertThat(people.move(11, 11, null)
                        .run()
                        .move(11, "Finance")
                        .run()
                        .run()
                        .inbox())
                .isEmpty();

        job.clock.advance(Duration.ofHours(2));
        job.run();
        assertThat(people.events(RAISED)).containsExactly("11 raised Sales>Finance");
    }

    private void doubtedMoveIsRaisedOnce(String rules) throws Exception {
        job.write("rules/own.kql", CHANGED.formatted("Department") + " and isnotempty(NewValue)");
        rules(rules).start();
        job.move(11, "Oops").run();
        people.discard(SCHEDULED, Duration.ZERO);

        people.move(11, 11, null).run().move(11, "Finance").run().clock.advance(Duration.ofHours(2));
        people.release(HELD);

        assertThat(job.run().inbox()).containsExactly(11);
        assertThat(people.events(RAISED)).containsExactly("11 raised Sales>Finance");
    }

    @OnEveryTarget
    void aRenameThatIsTakenBackRaisesNoMoveThatWasDiscardedUnderTheOtherName() throws Exception {
        rules("{'name': 'title'}").start();
        rules("{'name': 'other', 'query': 'rules/title.kql', 'settle': '1h'}").run();
        job.sql(SET.formatted("'Sales'", "NULL", "11")).run();
        job.sql(SET.formatted("'Sales'", "'Oops'", "11")).run();
        people.discard(SCHEDULED, Duration.ZERO);

        assertThat(rules("{'name': 'title'}").run().inbox()).isEmpty();
        assertThat(people.events(EventState.values())).containsExactly("11 discarded Clerk>Oops");
    }

    @OnEveryTarget
    void anEventThatIsHeldLateTakesInNoChangeWhoseEventHasPassedToAnotherRule() throws Exception {
        pauseWithMovesToLegalAndBlockARule();
        job.move(11, "Oops").move(11, "Legal").cycle();
        job.write("rules/own.kql", CHANGED.formatted("Department") + " and NewValue == 'Oops'")
                .run();

        assertThat(resume()).containsExactly("11 held Sales>Legal", "12 held Sales>Legal", "13 held Sales>Legal");
    }

    @OnEveryTarget
    void norIsItUndoneByAChangeWhoseEventItsRuleHasLeft() throws Exception {
        pauseWithMovesToLegalAndBlockARule();
        job.move(11, "Sales");
        people.move(11, 11, null).cycle();
        job.write("rules/own.kql", CHANGED.formatted("Department") + " and NewValue == 'Sales'")
                .run();
        job.move(11, "Legal").run();

        assertThat(resume()).containsExactly("11 held Sales>Legal", "12 held Sales>Legal", "13 held Sales>Legal");
    }

    private void pauseWithMovesToLegalAndBlockARule() throws Exception {
        job.write("rules/own.kql", CHANGED.formatted("Department") + " and NewValue == 'Oops'");
        rules("{'name': 'department-change'}, {'name': 'own'}").start();
        job.wiring().installation().setPaused(true, new Decision("tester", "a test", job.clock.now()));
        people.move(11, 13, "Legal").run();
        rules("{'name': 'department-change', 'settle': '1h'}, {'name': 'own', 'settle': '1h'}")
                .write("rules/own.kql", CHANGED.formatted("Departmnet"));
    }

    /** Returns the events that are not set aside. */
    private List<String> resume() throws Exception {
        job.wiring().installation().setPaused(false, new Decision("tester", "a test", job.clock.now()));
        job.run().run();
        return people.events(HELD, SCHEDULED, PENDING, RAISED);
    }

    private void moveAfterADiscardWhileARuleIsBlocked() throws Exception {
        job.write("rules/own.kql", CHANGED.formatted("Department"));
        rules("{'name': 'own', 'settle': '1h'}, {'name': 'department-change', 'settle': '1h'}")
                .start();
        people.move(11, 11, null).run().write("rules/own.kql", CHANGED.formatted("Departmnet"));
        job.move(11, "Legal").move(11, "Oops").cycle();
        people.discard(SCHEDULED, Duration.ZERO);
        job.move(11, "Support").move(11, "Finance").cycle();
    }

    private void mendTheRuleAndExpectOneReview() throws Exception {
        job.write("rules/own.kql", CHANGED.formatted("Department")).run().clock.advance(Duration.ofHours(2));

        assertThat(job.run().inbox()).containsExactly(11);
        assertThat(people.events(RAISED)).containsExactly("11 raised Sales>Finance");
    }

    @OnEveryTarget
    void aDiscardByValueSparesAMoveOfTheSameFeedThatTheListDidNotShow() throws Exception {
        rules("{'name': 'title'}, {'name': 'department-change'}").start();
        job.sql("UPDATE dbo.Person SET Title = NULL, Department = CASE PersonID WHEN 12 THEN 'Legal' WHEN 13 THEN NULL"
                        + " WHEN 14 THEN 'Oops' ELSE Department END WHERE PersonID IN (11, 12, 13, 14)")
                .run();

        assertThat(discardNewValue("", 2)).isEqualTo(2);
        assertThat(people.events(HELD)).containsExactly("12 held Sales>Legal", "14 held Sales>Oops");
        assertThat(discardNewValue("Oops", 0)).isEqualTo(1);

        job.sql(SET.formatted("'Sales'", "'Clerk'", "11, 13")).sql(SET.formatted("'Legal'", "'Clerk'", "12"));
        job.sql(SET.formatted("'Sales'", "'Head'", "14")).run();
        assertThat(people.events(HELD, PENDING, RAISED)).containsExactly("12 held Sales>Legal", "14 raised Clerk>Head");
    }

    private int discardNewValue(String value, int spared) {
        var filter = new EventFilter(
                List.of(HELD), List.of(), List.of(), List.of(), List.of(), List.of(), List.of(value), List.of());
        assertThat(job.wiring().decisions().sparedByDiscard(filter)).isEqualTo(spared);
        Decisions.Outcome outcome =
                job.wiring().decisions().discard(filter, new Decision("ops", "a bad feed", job.clock.now()));
        assertThat(outcome.spared()).isEqualTo(spared);
        return outcome.events();
    }

    @OnEveryTarget
    void bothRulesFindTheirMoversAfterTheRowsAreDeletedAndLoadedAgain() throws Exception {
        rules("{'name': 'department-change'}, {'name': 'title'}").start();
        job.sql(SET.formatted("NULL", "NULL", "11, 12, 13, 14")).run();

        job.sql("DELETE FROM dbo.Person WHERE PersonID IN (11, 12, 13, 14)").run();
        assertThat(people.events(HELD, PENDING, RAISED)).isEmpty();
        job.sql(
                        "INSERT INTO dbo.Person (PersonID, Department, Title) VALUES"
                                + " (11, 'Sales', 'Clerk'), (12, 'Legal', 'Clerk'), (13, 'Sales', 'Head'), (14, 'Legal', 'Head')")
                .run();

        assertThat(people.events(HELD, PENDING, RAISED))
                .containsExactly("12 held Sales>Legal", "13 held Clerk>Head", "14 held Sales>Legal");
    }

    @OnEveryTarget
    void aRuleThatWasBlockedDuringADiscardStillFindsItsMover() throws Exception {
        job.write("rules/own.kql", CHANGED.formatted("Department"));
        rules("{'name': 'title'}, {'name': 'own'}").start().write("rules/own.kql", CHANGED.formatted("Departmnet"));
        job.sql(SET.formatted("NULL", "NULL", "11, 12, 13")).cycle();
        people.discard(HELD, Duration.ZERO);

        job.write("rules/own.kql", CHANGED.formatted("Department")).run();
        job.sql(SET.formatted("'Sales'", "'Clerk'", "11")).sql(SET.formatted("'Legal'", "'Clerk'", "12"));
        job.sql(SET.formatted("'Sales'", "'Head'", "13")).run();

        assertThat(people.events(HELD, PENDING, RAISED)).containsExactly("12 held Sales>Legal", "13 raised Clerk>Head");
    }

    @OnEveryTarget
    void anEventIsDueWhenTheFirstOfItsRemainingMatchesIs() throws Exception {
        job.write("rules/far.kql", CHANGED.formatted("Department") + " | extend NotBefore = datetime(2999-01-01)");
        rules("{'name': 'far'}, {'name': 'title', 'settle': '1h'}").start();
        job.sql(SET.formatted("'Legal'", "'Head'", "11, 12, 13")).run();

        job.sql(SET.formatted("'Finance'", "'Head'", "12")).run().sql(SET.formatted("'Sales'", "'Head'", "12"));
        job.sql(SET.formatted("'Legal'", "'Clerk'", "13")).run().clock.advance(Duration.ofDays(2));

        assertThat(job.run().inbox()).containsExactlyInAnyOrder(11, 12);
        assertThat(people.events(SCHEDULED)).containsExactly("13 scheduled Sales>Legal");
    }

    private void garbleBothColumns() throws Exception {
        rules("{'name': 'title'}, {'name': 'department-change'}").start();
        job.sql(SET.formatted("'Oops'", "'Oops'", "11, 12, 13, 14")).run();
    }

    /** By then the brake has forgotten the feed. */
    private void repairBothColumns() throws Exception {
        job.clock.advance(Duration.ofHours(2));
        job.sql(SET.formatted("'Sales'", "'Clerk'", "11"))
                .sql(SET.formatted("'Legal'", "'Clerk'", "12"))
                .sql(SET.formatted("'Sales'", "'Head'", "13"))
                .sql(SET.formatted("'Legal'", "'Head'", "14"))
                .run();
    }
}
