package moverwatch.simulation;

import java.util.List;
import java.util.Map;
import java.util.Set;
import moverwatch.config.Config;
import moverwatch.config.RuleConfig;

/** The config as it stood after one edit, for the daemon and in the oracle's terms. */
record Edition(Config config, Set<SiteTable> tables, Map<SiteRule, RuleConfig> rules, Set<SiteRule> broken) {
    List<Duty> duties() {
        return rules.keySet().stream()
                .flatMap(rule -> tables.stream().map(table -> new Duty(rule, table)))
                .filter(this::has)
                .toList();
    }

    boolean has(Duty duty) {
        return rules.containsKey(duty.rule())
                && rules.get(duty.rule()).tables().contains(duty.table().tableName());
    }
}
