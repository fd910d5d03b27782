package moverwatch.detect;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import moverwatch.base.Code;
import moverwatch.base.Problem;
import moverwatch.cdc.CapturePlan;
import moverwatch.config.RuleConfig;
import moverwatch.config.TableConfig;
import moverwatch.config.TableName;

/** Finds what Kusto cannot: a test that the records can never meet, or one on the clock. Either would miss movers. */
public final class RuleLint {
    public static final String NO_RULES =
            "There is no rule, so no event will be raised. Track dbo.Person, or list \"rules\" in the config.";

    private final Map<TableName, TableConfig> tables;
    private final Map<TableName, CapturePlan> plans;
    private final Set<RuleConfig> passed = ConcurrentHashMap.newKeySet();

    /** {@code plans} are of those tables that can be captured as configured. The config speaks for the others. */
    public RuleLint(List<TableConfig> tables, Map<TableName, CapturePlan> plans) {
        this.tables = tables.stream().collect(Collectors.toMap(TableConfig::name, table -> table));
        this.plans = plans;
    }

    /** Throws RULE_INVALID for the first mistake. A rule that has passed is not read again. */
    public void inspect(RuleConfig rule) {
        if (!passed.contains(rule)) {
            List<TableConfig> read = rule.tables().stream()
                    .map(name -> requireNonNull(tables.get(name)))
                    .toList();
            new RuleWalk(new RuleText(rule), new Vocabulary(read, plans)).run();
            passed.add(rule);
        }
    }

    /** Without its lookback such a rule would run, and quietly miss what it was written to find. */
    static void requireLookback(RuleConfig rule) {
        if (rule.lookback().isZero() && rule.query().contains("Lookback")) {
            var text = new RuleText(rule);
            text.lineOfUnbound("Lookback").ifPresent(line -> {
                throw new Problem(
                        Code.RULE_INVALID,
                        text.place(line)
                                + ": the rule uses Lookback, but has none. Set its \"lookback\" in the config,"
                                + " and it catches up by itself. For a rule that is only tested, write `Lookback: 24 hours` in its scenario file.");
            });
        }
    }
}
