package moverwatch.operate;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import moverwatch.change.Lsn;
import moverwatch.contract.SandboxTarget;
import moverwatch.record.RecordColumn;
import moverwatch.state.Shipment;
import moverwatch.testing.CapturedLog;
import moverwatch.testing.Job;
import moverwatch.testing.QueryTap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReplayTest {
    private static final String FIRST_MOVE = """
            Changes | join kind=inner (Changes) on RowKey | where strcmp(CommitLsn1, CommitLsn) <= 0
            | summarize Moves = count() by ChangeId, Subject = RowKey | where Moves == 1""";

    @Test
    void whatTheDaemonHasYetToJudgeIsLeftToIt(@TempDir Path dir) throws Exception {
        try (var target = new SandboxTarget()) {
            Job job = new Job(target, dir).configure(Job.PERSON).start();
            job.move(2, "Legal").run().move(4, "Legal");
            target.awaitCapture();

            Replay.Result result = new Replay(job.wiring(), job.config())
                    .run(job.config().tables().getFirst(), Bounds.parse(null, null), true);

            assertThat(result.changes()).isEqualTo(2);
            assertThat(job.inbox()).containsExactly(2);
            assertThat(job.run().inbox()).containsExactly(2, 4);
        }
    }

    @Test
    void aQueryThatMissesPartOfTheLookbackInventsNoMover(@TempDir Path dir) throws Exception {
        try (var target = new SandboxTarget();
                var log = new CapturedLog()) {
            Job job = new Job(target, dir)
                    .write("rules/first.kql", FIRST_MOVE)
                    .configure(Job.PERSON + ", \"rules\": [{\"name\": \"first\", \"lookback\": \"1h\"}]")
                    .start();
            job.move(2, "Legal").run().move(2, "Finance").run();
            List<Shipment> shipments = job.wiring().shipments().after(Lsn.ZERO);
            String hiding = RecordColumn.TABLE + " | where ShipmentId != '"
                    + shipments.getFirst().id() + "' |";
            var blindQueries = new AtomicInteger(2);
            job.answerWith(request -> {
                if (QueryTap.query(request)
                                .filter(kql -> kql.contains(FIRST_MOVE))
                                .isPresent()
                        && blindQueries.getAndDecrement() > 0) {
                    request.setBody(
                            request.getBodyAsBinaryData().toString().replace(RecordColumn.TABLE + " |", hiding));
                }
                return job.azure.handle(request);
            });

            Replay.Result result = new Replay(job.wiring(), job.config())
                    .run(
                            job.config().tables().getFirst(),
                            Bounds.parse(shipments.get(1).range().from().toString(), null),
                            true);

            assertThat(job.inbox()).containsExactly(2);
            assertThat(result.errors()).isEmpty();
            assertThat(log.text()).contains("saw only part of its lookback");
        }
    }
}
