package moverwatch.sandbox.scenario;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import moverwatch.base.Code;
import moverwatch.base.Problem;
import moverwatch.config.SmallFile;
import moverwatch.config.Unusable;

/**
 * The scenarios of one rule.
 *
 * @param lookback for a rule that is not in the config
 * @param withLookup false if the rule is to be tried without its lookup
 */
record ScenarioFile(Path path, Path rule, Duration lookback, boolean withLookup, List<Scenario> scenarios) {
    static final String SUFFIX = ".scenario";

    List<Step.Write> writes() {
        return scenarios.stream().flatMap(Scenario::writes).toList();
    }

    static Problem mistake(Path file, int line, String causeAndFix) {
        return new Problem(Code.USAGE, file + ", line " + line + ": " + causeAndFix);
    }

    static String read(Path file) {
        try {
            return SmallFile.text(SmallFile.bytes(file));
        } catch (Unusable e) {
            throw new Problem(Code.USAGE, file + " " + e.getMessage());
        }
    }
}
