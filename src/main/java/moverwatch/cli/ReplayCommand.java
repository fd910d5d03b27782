package moverwatch.cli;

import moverwatch.base.Code;
import moverwatch.base.Findings;
import moverwatch.base.Problem;
import moverwatch.base.Text;
import moverwatch.cdc.CapturePlan;
import moverwatch.config.Config;
import moverwatch.config.TableConfig;
import moverwatch.run.Replay;
import moverwatch.ship.Continuity;
import moverwatch.ship.RecordReader;
import moverwatch.ship.Survey;
import moverwatch.state.TrackedTable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "replay", description = "Sends a range of a table's changes again.")
final class ReplayCommand extends Action {
    @Parameters(paramLabel = "TABLE")
    String table = "";

    @Option(names = "--from", paramLabel = "X", required = true, description = Bound.HELP)
    String from = "";

    @Option(names = "--to", paramLabel = "Y", required = true, description = "Likewise.")
    String to = "";

    @Option(names = "--detect", description = "Also run the rules on it, and raise what was never raised.")
    boolean detect;

    @Override
    public Integer call() {
        Config config = config();
        TableConfig tableConfig = table(config, table);
        Bound.Range bounds = Bound.Range.parse(from, to);
        try (Services services = connectToInstalled()) {
            Wiring wiring = services.wiring();
            Replay replay = wiring.replay(config);
            Survey survey = wiring.survey(config);
            CapturePlan plan = survey.catalog().plan(tableConfig);
            TrackedTable tracked = survey.tracked(plan)
                    .orElseThrow(
                            () -> new Problem(
                                    Code.USAGE,
                                    plan.name()
                                            + " has not been read yet, so there is nothing to replay. Run `moverwatch run --once` first."));
            Problem.throwIfPresent(new Continuity(survey.server(), plan, tracked).restore());
            RecordReader reader = replay.sender().reader();
            var findings = new Findings();
            Replay.Result result = replay.run(
                    reader.feed(survey.source(), tracked.id(), plan),
                    bounds.in(reader.cdc(), plan, survey.server()),
                    detect,
                    findings);
            shell.println("Sent " + Text.count(result.changes(), "change") + " of " + plan.name() + " again."
                    + (detect
                            ? " Found " + Text.count(result.found(), "new event") + " and raised " + result.raised()
                                    + "."
                            : ""));
            return findings.errors().isEmpty() ? 0 : 1;
        }
    }
}
