package moverwatch.deliver;

import java.util.Map;
import java.util.function.Predicate;
import moverwatch.change.Lsn;
import moverwatch.config.RuleConfig;
import moverwatch.config.TableName;

/**
 * What a cycle knows of the events that may still come.
 *
 * @param stalled says of a rule that it judges nothing more until someone mends it
 * @param newestChange for each configured table that is being shipped, the last commit that changed it
 */
public record Outlook(Predicate<RuleConfig> stalled, Map<TableName, Lsn> newestChange) {}
