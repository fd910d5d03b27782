package moverwatch.cli;

import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import moverwatch.base.Problem;
import moverwatch.base.Text;
import moverwatch.config.Config;
import moverwatch.config.RuleConfig;
import moverwatch.operate.Backfill;
import moverwatch.operate.Bounds;
import moverwatch.operate.Finding;
import moverwatch.operate.Preview;
import moverwatch.run.Services;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "backfill",
        description =
                "Runs a rule on the workspace's history, and raises what was never raised. The brake and the pause apply.")
final class RulesBackfillCommand extends Deciding {
    @Parameters(paramLabel = "RULE", description = "A name from the config.")
    String name = "";

    @Mixin
    RangeOptions range = new RangeOptions();

    @Mixin
    Findings findings = new Findings();

    @Option(names = "--dry-run", description = "Only show what it would raise.")
    boolean dryRun;

    private final Map<Finding.Kind, Long> counts = new EnumMap<>(Finding.Kind.class);

    @Override
    public Integer call() {
        if (!dryRun) {
            requireReason();
        }
        findings.requireLimit();
        Config config = configWithoutInbox();
        RuleConfig rule = RulesShowCommand.named(config, name);
        Bounds bounds = range.requireFrom().bounds();
        try (Services services = connectToInstalled()) {
            var backfill = new Backfill(services.wiring(), config);
            Consumer<List<Finding>> pages = page -> page.forEach(finding -> note(rule, finding));
            if (dryRun) {
                print(rule, backfill.rehearse(rule, bounds, pages));
                shell.println("It would make " + Text.count(count(Finding.Kind.NEVER_RAISED), "event")
                        + ". Nothing was changed.");
                return 0;
            }
            Backfill.Result result = backfill.run(rule, bounds, decision(services), pages);
            print(rule, result.found());
            shell.println("Made " + Text.count(result.passedOn() + result.held(), "event") + "."
                    + (result.passedOn() > 0 ? " " + EventsCommand.sequel(result.passedOn() + result.held()) : ""));
            if (result.held() > 0) {
                shell.println((result.passedOn() + result.held() == 1 ? "It" : result.held() + " of them")
                        + " must be released first, and `moverwatch events list` says why.");
            }
            return 0;
        }
    }

    private void note(RuleConfig rule, Finding finding) {
        counts.merge(finding.kind(), 1L, Long::sum);
        if (finding.kind() != Finding.Kind.EVENT && finding.kind() != Finding.Kind.NET_MOVE) {
            findings.add(rule, finding);
        }
    }

    private long count(Finding.Kind kind) {
        return counts.getOrDefault(kind, 0L);
    }

    private void print(RuleConfig rule, Preview.Result found) {
        if (!dryRun && found.status().blockedBy().isPresent() && count(Finding.Kind.NEVER_RAISED) > 0) {
            shell.println("The backfill has not finished, and what it has found so far stays held. Run it again.");
        }
        Problem.throwIfPresent(found.status().blockedBy());
        findings.print(shell, false);
        shell.println("Rule " + rule.name() + ": " + found.summary() + ". " + Findings.held(found)
                + (findings.count() > findings.limit ? " Raise --limit to see more than " + findings.limit + "." : ""));
        if (count(Finding.Kind.UNKNOWN) > 0) {
            shell.println("What is unknown may have had its review, and is left out. Look in EmpowerID, and use"
                    + " `moverwatch events raise --subject ID --by NAME --reason TEXT` for those who had none.");
        }
    }
}
