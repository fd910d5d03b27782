package moverwatch.state;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import moverwatch.base.Code;
import moverwatch.base.Problem;
import moverwatch.config.BuiltIns;
import moverwatch.config.Config;
import moverwatch.contract.OnEveryTarget;
import moverwatch.contract.Target;
import moverwatch.operate.Bounds;
import moverwatch.operate.Replay;
import moverwatch.testing.Job;
import org.junit.jupiter.api.io.TempDir;

/** Each cycle of a job is a new process, so what these show also holds for a restart and for the other replica. */
class OwnFilesContractTest {
    private static final String EVERY_CHANGE = "Changes | project ChangeId, Subject = RowKey";

    @TempDir
    Path dir;

    @OnEveryTarget
    void aRuleWaitsForItsFileAndThenCatchesUp(Target target) throws Exception {
        Job job = new Job(target, dir).write(BuiltIns.RULE, EVERY_CHANGE).start();
        Files.delete(dir.resolve(BuiltIns.RULE));

        // The built-in would raise 2, and pass over 6, who had no department.
        assertThat(job.move(2, "Legal").move(6, "Legal").cycle().errors())
                .singleElement()
                .satisfies(problem -> assertThat(problem).hasMessageContaining("`#built-in " + BuiltIns.RULE + "`"));
        assertThat(job.attention()).containsExactly("Rule department-change: blocked CONFIG_INVALID");
        Config config = job.config();
        assertThat(new Replay(job.wiring(), config)
                        .run(config.tables().getFirst(), Bounds.parse(null, null), true)
                        .errors())
                .extracting(Problem::code)
                .containsExactly(Code.CONFIG_INVALID);
        assertThat(job.inbox()).isEmpty();

        assertThat(job.write(BuiltIns.RULE, EVERY_CHANGE).run().inbox()).containsExactly(2, 6);
    }

    @OnEveryTarget
    void eventsWaitForTheStatementOrForARequestOfTheBuiltIn(Target target) throws Exception {
        Job job = new Job(target, dir)
                .write(BuiltIns.INBOX, "-- Ours.\n" + BuiltIns.text(BuiltIns.INBOX))
                .start();
        Files.delete(dir.resolve(BuiltIns.INBOX));

        assertThat(job.move(2, "Legal").cycle().errors())
                .singleElement()
                .satisfies(problem -> assertThat(problem).hasMessageContaining("`#built-in inbox.sql`"));
        assertThat(job.inbox()).isEmpty();

        assertThat(job.write(BuiltIns.INBOX, "#built-in inbox.sql").run().inbox())
                .containsExactly(2);
    }
}
