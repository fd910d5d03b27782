package moverwatch.deliver;

import java.math.BigDecimal;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import moverwatch.base.Text;
import moverwatch.cdc.Cdc;
import moverwatch.config.BrakeConfig;
import moverwatch.config.Config;
import moverwatch.config.RuleConfig;
import moverwatch.config.TableConfig;
import moverwatch.config.TableName;

/** Works out the brake's limit for a rule from the config and the size of the firm. */
public record Limits(Config config, Cdc cdc) {
    /** So many events in a rolling hour, and in words where that comes from. */
    public record Limit(long events, String basis) {}

    /** For each live rule. */
    public Map<RuleConfig, Limit> all() {
        List<RuleConfig> live =
                config.rules().stream().filter(rule -> !rule.shadow()).toList();
        Map<String, Limit> byName = of(live.stream().map(RuleConfig::name).toList());
        Map<RuleConfig, Limit> limits = new LinkedHashMap<>();
        live.forEach(rule -> limits.put(rule, byName.get(rule.name())));
        return limits;
    }

    /** What no limit is below. It takes no look at the tables. */
    Limit least() {
        return of(Optional.empty());
    }

    Map<String, Limit> of(Collection<String> rules) {
        Map<TableName, Long> rows = config.brake().maxPercentPerHour() == null
                ? Map.of()
                : cdc.rowCounts(rules.stream()
                        .flatMap(rule -> tablesOf(rule).stream())
                        .distinct()
                        .toList());
        Map<String, Limit> limits = new TreeMap<>();
        for (String rule : rules) {
            List<TableName> read = tablesOf(rule);
            limits.put(
                    rule,
                    of(rows.entrySet().stream()
                            .filter(table -> read.stream().anyMatch(table.getKey()::matches))
                            .max(Map.Entry.comparingByValue())));
        }
        return limits;
    }

    private Limit of(Optional<Map.Entry<TableName, Long>> largest) {
        var byNumber = new Limit(config.brake().maxEventsPerHour(), "maxEventsPerHour");
        BigDecimal percent = config.brake().maxPercentPerHour();
        if (percent == null) {
            return byNumber;
        }
        Limit byPercent = largest.map(table -> new Limit(
                        percent.multiply(BigDecimal.valueOf(table.getValue()))
                                .movePointLeft(2)
                                .longValue(),
                        percent.toPlainString() + "% of the " + Text.count(table.getValue(), "row") + " of "
                                + table.getKey()))
                .filter(share -> share.events() >= BrakeConfig.LEAST_BY_PERCENT)
                .orElse(new Limit(BrakeConfig.LEAST_BY_PERCENT, "the least that maxPercentPerHour allows"));
        return byPercent.events() < byNumber.events() ? byPercent : byNumber;
    }

    /** Events can outlive their rule, and then any table may have been its. */
    private List<TableName> tablesOf(String rule) {
        return config.rules().stream()
                .filter(configured -> configured.name().equalsIgnoreCase(rule))
                .findFirst()
                .map(RuleConfig::tables)
                .orElseGet(() -> config.tables().stream().map(TableConfig::name).toList());
    }
}
