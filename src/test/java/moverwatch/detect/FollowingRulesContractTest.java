package moverwatch.detect;

import static moverwatch.state.EventState.HELD;
import static moverwatch.state.EventState.PENDING;
import static moverwatch.state.EventState.RAISED;
import static moverwatch.state.EventState.SCHEDULED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import moverwatch.change.Lsn;
import moverwatch.config.RuleConfig;
import moverwatch.contract.OnEveryTarget;
import moverwatch.contract.SandboxTarget;
import moverwatch.contract.Target;
import moverwatch.sandbox.workspace.Fault;
import moverwatch.state.Decision;
import moverwatch.state.EventFilter;
import moverwatch.state.Events;
import moverwatch.state.RuleProgress;

/** Following under rules other than the default one, beside each other, and through edits of the config. */
class FollowingRulesContractTest extends WithTwoColumns {
    @OnEveryTarget
    void aStateThatTheRuleIgnoresHidesNoMove() throws Exception {
        job.write("rules/own.kql", CHANGED.formatted("Department") + " and isnotempty(NewValue)");
        rules("{'name': 'own', 'settle': '1h'}").start().move(11, "Legal").run();
        people.move(11, 11, null).run().move(11, "Legal").run().clock.advance(Duration.ofHours(2));

        assertThat(job.run().inbox()).containsExactly(11);
        assertThat(people.events(RAISED)).containsExactly("11 raised Sales>Legal");
    }

    @OnEveryTarget
    void norDoesSuchAStateAfterADiscard() throws Exception {
        job.write("rules/own.kql", CHANGED.formatted("Department") + " and isnotempty(NewValue)");
        rules("{'name': 'own'}").start();
        people.move(11, 13, "Oops").run();
        people.discard(HELD, Duration.ZERO);

        people.move(11, 13, null)
                .run()
                .move(11, "Sales")
                .move(12, "Legal")
                .move(13, "Sales")
                .run();

        assertThat(people.events(HELD, PENDING, RAISED)).containsExactly("12 held Sales>Legal");
    }

    @OnEveryTarget
    void anEventThatIsReleasedAtAPaceFollowsItsRowUntilItsTurn() throws Exception {
        rules("{'name': 'department-change'}").start();
        people.move(11, 14, null).run();
        var held = new EventFilter(List.of(HELD), List.of(), List.of(), List.of(), List.of());
        job.wiring().decisions().release(held, 1, new Decision("ops", "a mistake", job.clock.now()));

        job.run().move(11, "Finance").move(12, "Sales").move(13, "Legal").run();
        assertThat(people.events(RAISED, SCHEDULED))
                .containsExactly("11 raised Sales>", "13 scheduled Sales>Legal", "14 scheduled Sales>");

        people.discard(SCHEDULED, Duration.ZERO);
        assertThat(job.move(14, "Support").run().inbox()).containsExactly(11, 14);
    }

    @OnEveryTarget
    void aRuleThatMakesSeveralRowsOfAChangeHasOneEventThatFollows() throws Exception {
        job.write("rules/own.kql", """
                Changes
                | mv-expand Name = ChangedColumns to typeof(string)
                | project ChangeId, Subject = RowKey, OldValue = tostring(Before.Department), NewValue = tostring(After.Department)
                """);
        rules("{'name': 'own', 'settle': '1h'}").start();
        job.sql(SET.formatted("'Oops'", "'Oops'", "11, 12")).run();
        job.sql(SET.formatted("'Sales'", "'Clerk'", "11")).sql(SET.formatted("'Legal'", "'Head'", "12"));
        job.run().clock.advance(Duration.ofHours(2));

        assertThat(job.run().inbox()).containsExactly(12);
        assertThat(people.events(RAISED)).containsExactly("12 raised Sales>Legal");
    }

    @OnEveryTarget
    void aCycleThatRunsOutOfTimeNamesTheRuleWhoseEventsHaveYetToFollow() throws Exception {
        rules("{'name': 'department-change'}").start();
        people.move(11, 13, null).move(11, "Sales");
        job.answerQueries(_ -> {
            job.clock.advance(Duration.ofMinutes(6));
            return Optional.empty();
        });

        job.cycle();

        assertThat(people.events(HELD)).hasSize(3);
        assertThat(job.attention()).anyMatch(line -> line.startsWith("Rule department-change: waiting"));
    }

    @OnEveryTarget
    void aRuleThatSharedADiscardedEventStillFindsItsMover() throws Exception {
        rules("{'name': 'title'}, {'name': 'department-change'}")
                .start()
                .sql(SET.formatted("NULL", "NULL", "11, 12, 13"))
                .run();
        people.discard(HELD, Duration.ZERO);
        job.run()
                .sql(SET.formatted("'Sales'", "'Clerk'", "11, 13"))
                .sql(SET.formatted("'Legal'", "'Clerk'", "12"))
                .run();

        assertThat(people.events(HELD, PENDING, RAISED)).containsExactly("12 raised Sales>Legal");
    }

    @OnEveryTarget
    void whatOneRuleSetsAsideIsStillAnotherRulesMove() throws Exception {
        rules("{'name': 'department-change', 'settle': '1h'}, {'name': 'title'}")
                .start()
                .move(11, "Oops")
                .run();
        job.sql(SET.formatted("'Sales'", "'Head'", "11")).run();

        assertThat(people.events(HELD, SCHEDULED, RAISED)).containsExactly("11 raised Clerk>Head");
    }

    @OnEveryTarget
    void aDiscardedMoveDoesNotComeBackByItself() throws Exception {
        job.write(
                "rules/both.kql",
                "Changes | project ChangeId, Subject = RowKey, OldD = tostring(Before.Department), NewD = tostring(After.Department), NewT = tostring(After.Title) | where OldD !~ NewD");
        rules("{'name': 'both'}").start();
        people.move(11, 13, "Legal").run();
        people.discard(HELD, Duration.ZERO);
        rules("{'name': 'both', 'eventType': 'Person Leaver'}")
                .move(11, "LEGAL")
                .sql(SET.formatted("'Legal'", "'Head'", "12"))
                .run();

        assertThat(people.events(HELD, RAISED)).containsExactly("12 held Sales>Legal / Head");
    }

    @OnEveryTarget
    void valuesThatWereHashedInAnotherWayRaiseNothing() throws Exception {
        rules("{'name': 'department-change'}").start();
        people.move(11, 13, null).run();
        people.discard(HELD, Duration.ZERO);
        job.configure("\"tables\": [{\"name\": \"dbo.Person\", \"columns\": [\"Title\"], \"hash\": [\"Department\"]}]"
                + BRAKE);

        assertThat(job.run().move(11, "Sales").run().inbox()).isEmpty();
        assertThat(people.events(HELD)).hasSize(1);
    }

    @OnEveryTarget
    void aColumnThatTakesAnothersPlaceUndoesNothing() throws Exception {
        String config =
                "\"tables\": [{\"name\": \"dbo.Person\", \"columns\": [\"%s\"]}], \"rules\": [{\"name\": \"own\"}]";
        job.write("rules/own.kql", CHANGED.formatted("Department"))
                .configure(config.formatted("Department") + BRAKE)
                .start();
        people.move(11, 13, "Legal").run();
        job.write("rules/own.kql", CHANGED.formatted("Title"))
                .configure(config.formatted("Title") + BRAKE)
                .run();
        job.run().sql(SET.formatted("'Legal'", "'Head'", "11")).run();
        assertThat(people.events(HELD)).contains("11 held Sales>Legal");
    }

    @OnEveryTarget
    void aRenameThatIsTakenBackBringsNoUndoneEventBack() throws Exception {
        rules("{'name': 'title'}").start();
        rules("{'name': 'other', 'query': 'rules/title.kql', 'settle': '1h'}").run();
        job.sql(SET.formatted("'Sales'", "'Oops'", "11")).run();
        job.sql(SET.formatted("'Sales'", "'Clerk'", "11")).run();

        assertThat(rules("{'name': 'title'}").run().inbox()).isEmpty();
    }

    @OnEveryTarget
    void aRenameThatIsTakenBackKeepsFollowing() throws Exception {
        discardABlankUnderAnotherName();

        assertThat(repairUnderTheFirstName()).containsExactly("11 raised Clerk>Manager");
    }

    @OnEveryTarget
    void soDoesARuleThatReturnsAfterItsOtherNameHasLeft() throws Exception {
        discardABlankUnderAnotherName();
        rules("{'name': 'department-change'}").run();

        assertThat(repairUnderTheFirstName()).containsExactly("11 raised Clerk>Manager");
    }

    private void discardABlankUnderAnotherName() throws Exception {
        rules("{'name': 'title'}").start();
        rules("{'name': 'other', 'query': 'rules/title.kql', 'settle': '1h'}").run();
        job.sql(SET.formatted("'Sales'", "NULL", "11")).run();
        people.discard(SCHEDULED, Duration.ZERO);
    }

    private List<String> repairUnderTheFirstName() throws Exception {
        rules("{'name': 'title'}")
                .run()
                .sql(SET.formatted("'Sales'", "'Manager'", "11"))
                .run();
        return people.events(RAISED);
    }

    @OnEveryTarget
    void aReplicaThatWakesWithARulesFormerNameStoresNothing() throws Exception {
        RuleConfig former = rules("{'name': 'title'}").start().config().rules().getFirst();
        rules("{'name': 'other', 'query': 'rules/title.kql'}").run();
        Lsn stood = job.wiring()
                .progress()
                .positions()
                .find("title", 1)
                .orElseThrow()
                .progressLsn();
        var step = new RuleProgress.Step("title", List.of(1), stood, stood.next());

        assertThatThrownBy(() ->
                        new Events(job.wiring().database()).add(former, List.of(), List.of(step), job.clock.now()))
                .hasMessageContaining("the progress of rule title");
    }

    @OnEveryTarget
    void aRenamedRuleKeepsFollowing() throws Exception {
        rules("{'name': 'title'}")
                .start()
                .sql(SET.formatted("'Sales'", "NULL", "11, 12, 13"))
                .run();
        people.discard(HELD, Duration.ZERO);
        rules("{'name': 'other', 'query': 'rules/title.kql'}")
                .run()
                .sql(SET.formatted("'Sales'", "'Head'", "11"))
                .run();

        assertThat(people.events(RAISED)).containsExactly("11 raised Clerk>Head");
    }

    @OnEveryTarget
    void aReplayMayUseARulesNewNameBeforeTheDaemonDoes() throws Exception {
        rules("{'name': 'title'}")
                .start()
                .sql(SET.formatted("'Sales'", "NULL", "11, 12, 13"))
                .run();
        rules("{'name': 'other', 'query': 'rules/title.kql'}").replay(true);

        job.run().sql(SET.formatted("'Sales'", "'Clerk'", "11, 12")).run();

        assertThat(people.events(HELD, PENDING, RAISED)).containsExactly("13 held Clerk>");
    }

    @OnEveryTarget
    void aFutureTransferWaitsForItsDayAgainOnceAFeedIsRepaired(Target target) throws Exception {
        rules("{'name': 'dated', 'watch': {'columns': ['Department'], 'notBefore': 'Title'}}")
                .start()
                .sql(SET.formatted("'Legal'", "'2999-01-01'", "11"))
                .run();
        job.sql(SET.formatted("NULL", "NULL", "11, 12, 13, 14")).run();
        job.clock.advance(Duration.ofMinutes(5));
        job.run();
        assertThat(people.events(HELD)).hasSize(4);

        job.sql(SET.formatted("'Sales'", "NULL", "12, 13"))
                .sql(SET.formatted("'Legal'", "'2999-01-01'", "11"))
                .sql(SET.formatted("'Legal'", "'after Easter'", "14"))
                .run();

        assertThat(people.events(HELD, SCHEDULED, RAISED))
                .containsExactly("11 scheduled Sales>Legal", "14 held Sales>Legal");
        assertThat(target.query("SELECT Failure FROM dbo.ChangeStreaming_Events WHERE State = 'held'"))
                .singleElement()
                .matches(row -> row.show("Failure").contains("NotBefore"));
    }

    @OnEveryTarget
    void aDateThatIsNoLongerOneIsHeld() throws Exception {
        job.write("rules/dated.kql", CHANGED.formatted("Department") + " | extend NotBefore = tostring(After.Title)");
        rules("{'name': 'dated'}")
                .start()
                .sql(SET.formatted("'Legal'", "'2999-01-01'", "11"))
                .run();
        job.sql(SET.formatted("'Legal'", "'TBD'", "11")).run();

        assertThat(people.events(HELD, SCHEDULED, RAISED)).containsExactly("11 held Sales>Legal");
    }

    @OnEveryTarget
    void anEventFallsDueThoughANewerShipmentDoesNotShowYet(Target target) throws Exception {
        SandboxTarget sandbox = target.sandbox();
        rules("{'name': 'department-change', 'settle': '5m'}")
                .start()
                .move(11, "Legal")
                .run();
        sandbox.advance(Duration.ofMinutes(10));
        job.clock.advance(Duration.ofMinutes(10));
        job.faults.longestDelay(Duration.ofHours(3)).next(Fault.LATE, 1);

        assertThat(job.move(12, "Legal").cycle().remaining()).isNotEmpty();
        assertThat(job.inbox()).containsExactly(11);
    }
}
