package moverwatch.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import moverwatch.base.Stopped;
import moverwatch.db.Connector;
import moverwatch.operate.Overruling;
import moverwatch.state.Decision;
import moverwatch.state.EventFilter;
import moverwatch.state.Stage;
import moverwatch.state.StageResults;
import moverwatch.state.Status;
import moverwatch.state.Task;
import moverwatch.testing.CapturedLog;
import org.junit.jupiter.api.Test;

/** The stored account of where things stand. */
class AccountTest extends OnSandbox {
    private static final Task RULE = new Task(Stage.DETECT, "department-change");

    private StageResults.Entry stored(Task task) {
        return job.wiring().results().all().get(task);
    }

    @Test
    void everyTableRuleAndEventTypeHasAResultInEachOfItsStages() {
        assertThat(job.wiring().results().all().values())
                .filteredOn(entry -> entry.result().task().stage() != Stage.CYCLE
                        && !entry.result().task().item().isEmpty())
                .map(entry -> entry.result().task() + ": " + entry.status().state())
                .containsExactly(
                        "Table dbo.Person: done",
                        "The baseline of dbo.Person: done",
                        "Shipping dbo.Person: done",
                        "Confirming dbo.Person: done",
                        "Rule department-change: done",
                        "Delivery of 'Person Mover': done");
    }

    @Test
    void aStopThatInterruptsTheWaitForAConnectionIsNoError() {
        job.connectThrough(new Connector(() -> {
            // As the pool does.
            Thread.currentThread().interrupt();
            throw new SQLException("database - Interrupted during connection acquisition");
        }));
        try {
            assertThatThrownBy(replica("a").daemon()::runOnce).isInstanceOf(Stopped.class);
        } finally {
            Thread.interrupted();
        }

        assertThat(log.text()).doesNotContain("SQL_FAILED");
    }

    @Test
    void aProblemKeepsItsFirstTimeAcrossRestartsUntilItIsGone() throws Exception {
        job.write("rules/department-change.kql", "Changes | wher true").cycle();
        Instant first = stored(RULE).since();
        pass(Duration.ofHours(1));

        job.write("rules/department-change.kql", "\nChanges | wher false").cycle();

        assertThat(stored(RULE).since()).isEqualTo(first);
        assertThat(stored(RULE).status().detail()).contains("line 2");
        job.write("rules/department-change.kql", "Changes | extend Subject = RowKey")
                .run();
        assertThat(stored(RULE).status()).isEqualTo(Status.done());
        assertThat(stored(RULE).since()).isAfter(first);
    }

    @Test
    void aReplicaThatWakesWithAnOldConfigLeavesItsSuccessorsAccountAlone() throws Exception {
        Replica frozen = replica("a");
        job.write("rules/new.kql", "Changes | wher true");
        move(2, "Legal");
        var first = new AtomicBoolean(true);
        job.answerQueries(query -> {
            if (first.getAndSet(false)) {
                pass(Duration.ofMinutes(1));
                assertThatCode(() -> configure("\"rules\": [{\"name\": \"new\"}]"))
                        .doesNotThrowAnyException();
                replica("b").daemon().runOnce();
            }
            return Optional.empty();
        });

        frozen.daemon().runOnce();

        assertThat(job.attention()).containsExactly("Rule new: blocked RULE_INVALID");
    }

    @Test
    void aRuleInTheBackgroundStaysBlockedWhileItIsTriedAgain() throws Exception {
        job.write("rules/department-change.kql", "Changes | wher true");
        configure("\"interval\": \"1s\", \"rules\": [{\"name\": \"department-change\", \"shadow\": true}]")
                .cycle();
        Instant first = stored(RULE).since();
        pass(Duration.ofHours(1));
        job.workOn(neverStarted -> {});

        assertThat(job.cycle().isComplete()).isFalse();

        assertThat(job.attention()).containsExactly("Rule department-change: blocked RULE_INVALID");
        assertThat(stored(RULE).since()).isEqualTo(first);
    }

    @Test
    void whatHasLeftTheConfigLeavesTheAccount() throws Exception {
        configure("\"rules\": []").run();

        assertThat(stored(RULE)).isNull();
    }

    @Test
    void aDecisionShowsWithoutACycle() throws Exception {
        configure("\"brake\": {\"maxEventsPerHour\": 1}")
                .move(2, "Legal")
                .move(4, "Legal")
                .run();
        assertThat(job.attention()).containsExactly("Delivery of 'Person Mover': waiting HELD");
        var operator = new Overruling(job.wiring());
        var decision = new Decision("tester", "a test", job.clock.now());

        operator.release(EventFilter.ofSubject("2"), null, decision);
        assertThat(job.attention()).containsExactly("Delivery of 'Person Mover': waiting DAEMON");
        operator.setPaused(true, decision);
        assertThat(job.attention()).containsExactly("Delivery of 'Person Mover': waiting PAUSE");
        operator.discard(EventFilter.ofSubject("2"), decision);
        operator.discard(EventFilter.ofSubject("4"), decision);
        assertThat(job.attention()).isEmpty();
    }

    @Test
    void theDebugLogShowsEachStage() throws Exception {
        try (var debug = CapturedLog.atDebug()) {
            job.move(2, "Legal").run();

            assertThat(debug.text())
                    .containsSubsequence(
                            "Stage capture dbo.Person: done",
                            "Stage ship dbo.Person: done",
                            "Stage confirm dbo.Person: done",
                            "Stage detect department-change: done",
                            "Stage deliver Person Mover: done");
        }
    }
}
