package moverwatch.operate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import moverwatch.contract.SandboxTarget;
import moverwatch.state.Decision;
import moverwatch.state.EventFilter;
import moverwatch.testing.CapturedLog;
import moverwatch.testing.Job;
import moverwatch.testing.Tap;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** An operator's commands say how far they are when the database takes its time. */
class LongDecisionsTest {
    private static final String STORING = "INSERT INTO dbo.ChangeStreaming_Events";
    private static final String DECIDING = "UPDATE dbo.ChangeStreaming_Events SET State";
    private static final EventFilter ALL = new EventFilter(List.of(), List.of(), List.of(), List.of(), List.of());

    private final SandboxTarget target = new SandboxTarget();
    private final CapturedLog log = new CapturedLog();
    private final Tap tap = new Tap(target.dataSource());
    private Job job;

    @BeforeEach
    void start(@TempDir Path dir) throws Exception {
        job = new Job(target, dir).start();
        job.connectThrough(tap.dataSource());
    }

    @AfterEach
    void close() {
        log.close();
        target.close();
    }

    private void takeTenSecondsFor(String... statements) {
        tap.beforePreparing(sql -> {
            if (Stream.of(statements).anyMatch(sql::contains)) {
                job.clock.advance(Duration.ofSeconds(10));
            }
        });
    }

    private Decision decision() {
        return new Decision("ops", "a test", job.clock.now());
    }

    private static List<String> people(int count) {
        return IntStream.rangeClosed(1, count).mapToObj(String::valueOf).toList();
    }

    private List<String> states() throws SQLException {
        return target.query("SELECT DISTINCT State FROM dbo.ChangeStreaming_Events").stream()
                .map(row -> row.show("State"))
                .toList();
    }

    @Test
    void raisingShowsEachOfItsSteps() {
        takeTenSecondsFor("WHERE PersonID IN", "WHERE Subject IN", STORING);

        PersonIds.absent(people(3000), job.wiring().database(), job.clock);
        new Overruling(job.wiring()).raise("Person Mover", people(3000), decision());

        assertThat(log.text())
                .contains(
                        "Looking up: 1,000 PersonIDs, 100/s, 33% done",
                        "Checking: 2,000 subjects, 100/s, 66% done",
                        "Raising: 2,500 events, 250/s, 83% done",
                        "Raising: 3,000 events");
    }

    @Test
    void aReleaseOrDiscardOfVeryManyShowsProgressAndIsStillAllOrNothing() throws Exception {
        new Overruling(job.wiring()).raise("Person Mover", people(10_025), decision());
        assertThat(log.text()).doesNotContain("Raising");
        takeTenSecondsFor(DECIDING);
        assertThat(job.wiring().decisions().discard(ALL, decision()).events()).isEqualTo(10_025);

        var statements = new AtomicInteger();
        tap.beforePreparing(sql -> {
            if (sql.contains(DECIDING)) {
                job.clock.advance(Duration.ofSeconds(10));
                if (statements.incrementAndGet() == 2) {
                    throw new SQLException("The log is full.");
                }
            }
        });
        assertThatThrownBy(() -> job.wiring().decisions().release(ALL, null, decision()))
                .hasMessageContaining("The log is full.");

        assertThat(states()).containsExactly("discarded");
        assertThat(log.text())
                .contains(
                        "Discarding: 10,000 events, 1,000/s, 99% done", "Releasing: 10,000 events, 1,000/s, 99% done");
    }

    @Test
    void aBackfillCountsTheEventsThatItHasStored() throws Exception {
        job.write("own.kql", "Changes | where Operation == 'update' | project ChangeId, Subject = RowKey")
                .sql("UPDATE dbo.Person SET Department = 'Legal' WHERE PersonID IN (1, 2)")
                .configure(Job.PERSON + ", \"rules\": []")
                .run()
                .configure(Job.PERSON + ", \"rules\": [{\"name\": \"own\", \"query\": \"own.kql\"}]");
        takeTenSecondsFor(STORING);

        new Backfill(job.wiring(), job.config())
                .run(job.config().rules().getFirst(), Bounds.parse(null, null), decision(), _ -> {});

        assertThat(log.text()).contains("Backfilling own: 2 events");
    }
}
