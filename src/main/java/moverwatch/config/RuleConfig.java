package moverwatch.config;

import java.time.Duration;
import java.util.List;

/**
 * A Kusto rule.
 *
 * @param file where the query came from, for messages
 * @param query the KQL text, with LF line ends
 * @param tables each equal to the name of one configured table
 */
public record RuleConfig(
        String name,
        String file,
        String query,
        List<TableName> tables,
        String eventType,
        Duration lookback,
        boolean shadow) {
    /** The longest rule name or event type: the width of their columns in our tables. */
    public static final int MAX_NAME_LENGTH = 100;

    public RuleConfig withQuery(String other) {
        return new RuleConfig(name, file, other, tables, eventType, lookback, shadow);
    }
}
