package moverwatch.cli;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import moverwatch.base.Code;
import moverwatch.base.Log;
import moverwatch.base.Problem;
import moverwatch.base.Progress;
import moverwatch.base.Text;
import moverwatch.config.Config;
import moverwatch.config.RuleConfig;
import moverwatch.detect.RuleLint;
import moverwatch.operate.Bounds;
import moverwatch.operate.Preview;
import moverwatch.run.Services;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "preview",
        description =
                "Runs rules on the workspace's real history, says which matches were never raised, and raises nothing.")
final class RulesPreviewCommand extends Action {
    @Parameters(paramLabel = "RULE", description = "Names from the config. Default: all.")
    List<String> names = new ArrayList<>();

    @Mixin
    RangeOptions range = new RangeOptions();

    @Mixin
    Findings findings = new Findings();

    @Mixin
    JsonOption json = new JsonOption();

    @Override
    public Integer call() {
        Config config = configWithoutInbox();
        List<RuleConfig> rules = names.isEmpty()
                ? config.rules()
                : names.stream()
                        .map(name -> RulesShowCommand.named(config, name))
                        .toList();
        if (rules.isEmpty()) {
            throw new Problem(Code.RULE_UNUSED, RuleLint.NO_RULES);
        }
        findings.requireLimit();
        Bounds bounds = range.requireFrom().bounds();
        boolean failed = false;
        List<String> summaries = new ArrayList<>();
        try (Services services = connectToInstalled()) {
            Preview preview = Preview.of(services.wiring(), config);
            var progress = new Progress("Previewing", "rule", rules.size(), services.clock());
            for (RuleConfig rule : rules) {
                Preview.Result result =
                        preview.run(rule, bounds, page -> page.forEach(finding -> findings.add(rule, finding)));
                Optional<Problem> problem = result.status().blockedBy();
                failed |= problem.isPresent();
                problem.ifPresentOrElse(
                        Log::error,
                        () -> summaries.add(
                                "Rule " + rule.name() + ": " + result.summary() + ". " + Findings.held(result)));
                progress.add(1, 1);
            }
        }
        findings.print(shell, json.isWanted());
        summaries.forEach(json.isWanted() ? Log::info : shell::println);
        if (!json.isWanted()) {
            shell.println(Text.count(findings.count(), "event") + " in all"
                    + (findings.count() > findings.limit ? ", of which --limit shows " + findings.limit : "")
                    + ". A preview raises nothing.");
        }
        return failed ? 1 : 0;
    }
}
