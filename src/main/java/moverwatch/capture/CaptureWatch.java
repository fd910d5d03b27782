package moverwatch.capture;

import java.time.Duration;
import java.util.Optional;
import moverwatch.base.Code;
import moverwatch.base.Problem;
import moverwatch.base.Text;
import moverwatch.cdc.ServerFacts;
import moverwatch.state.Stage;
import moverwatch.state.StageResult;
import moverwatch.state.Status;
import moverwatch.state.Task;
import moverwatch.state.TrackedTable;

/** The signs that come before a loss: a stopped capture job, and a backlog that nears CDC's retention. */
public final class CaptureWatch {
    private CaptureWatch() {}

    /** The result of the capture stage as a whole. With no capture instance there is no capture job to miss. */
    public static StageResult job(Survey survey) {
        ServerFacts server = survey.server();
        return StageResult.of(Task.of(Stage.CAPTURE), warnings -> {
            server.zoneProblem()
                    .ifPresent(problem -> warnings.add(new StageResult.Warning(problem.code(), problem.getMessage())));
            Problem.throwIfPresent(
                    Optional.ofNullable(survey.catalog().firstEnabled()).flatMap(server::captureProblem));
            return Status.done();
        });
    }

    static Optional<StageResult.Warning> retention(TrackedTable table, Survey survey) {
        Duration retention = survey.server().retention();
        Duration oldest = survey.unconfirmed(table).stream()
                .map(shipment -> survey.behindCapture(shipment.contents().firstCommit()))
                .reduce(survey.lag(table), (a, b) -> a.compareTo(b) > 0 ? a : b);
        if (oldest.multipliedBy(2).compareTo(retention) <= 0) {
            return Optional.empty();
        }
        return Optional.of(new StageResult.Warning(
                Code.RETENTION_NEAR,
                "Changes of " + table.name() + " from " + Text.duration(oldest)
                        + " ago are not yet confirmed in the workspace,"
                        + " and CDC keeps them for " + Text.duration(retention)
                        + ". Clear what holds the table back, or have"
                        + " a DBA raise the retention with sys.sp_cdc_change_job."));
    }
}
