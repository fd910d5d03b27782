package moverwatch.deliver;

import static java.util.Objects.requireNonNull;

import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import moverwatch.base.Text;
import moverwatch.cdc.Cdc;
import moverwatch.config.BrakeConfig;
import moverwatch.config.Config;
import moverwatch.config.TableConfig;
import moverwatch.config.TableName;

/** Works out the brake's limit for an event type from the config and the size of the firm. */
public record Limits(Config config, Cdc cdc) {
    /** So many events in a rolling hour, and in words where that comes from. */
    public record Limit(String eventType, long events, String basis) {}

    /** For each type that a live rule raises. */
    public List<Limit> all() {
        Set<String> types = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        config.rules().stream().filter(rule -> !rule.shadow()).forEach(rule -> types.add(rule.eventType()));
        return types.stream().map(this::of).toList();
    }

    Limit of(String eventType) {
        BrakeConfig brake = config.brake();
        var byNumber = new Limit(eventType, brake.maxEventsPerHour(), "maxEventsPerHour");
        BigDecimal percent = brake.maxPercentPerHour();
        if (percent == null) {
            return byNumber;
        }
        Map.Entry<TableName, Long> largest = cdc.rowCounts(tablesOf(eventType)).entrySet().stream()
                .max(Map.Entry.comparingByValue())
                .orElse(null);
        long share = largest == null
                ? 0
                : percent.multiply(BigDecimal.valueOf(largest.getValue()))
                        .movePointLeft(2)
                        .longValue();
        Limit byPercent = share < BrakeConfig.LEAST_BY_PERCENT
                ? new Limit(eventType, BrakeConfig.LEAST_BY_PERCENT, "the least that maxPercentPerHour allows")
                : new Limit(
                        eventType,
                        share,
                        percent.toPlainString() + "% of the "
                                + Text.count(requireNonNull(largest).getValue(), "row") + " of " + largest.getKey());
        return byPercent.events() < byNumber.events() ? byPercent : byNumber;
    }

    /** Events can outlive their rules, and then any table may have been theirs. */
    private List<TableName> tablesOf(String eventType) {
        List<TableName> read = config.rules().stream()
                .filter(rule -> !rule.shadow() && rule.eventType().equalsIgnoreCase(eventType))
                .flatMap(rule -> rule.tables().stream())
                .distinct()
                .toList();
        return read.isEmpty() ? config.tables().stream().map(TableConfig::name).toList() : read;
    }
}
