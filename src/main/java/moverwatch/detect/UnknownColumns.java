package moverwatch.detect;

import static java.util.stream.Collectors.joining;

import java.util.Collection;
import java.util.Optional;
import moverwatch.cdc.CapturePlan;
import moverwatch.cdc.SourceTable;
import moverwatch.config.RuleConfig;
import moverwatch.workspace.Kusto;

/**
 * A change that lacks a column which a rule reads, with no value known to stand in, cannot be judged. This query finds
 * such changes, so that each becomes a held event of that rule.
 */
final class UnknownColumns {
    static final String COLUMN = "MoverwatchUnknownColumns";

    private UnknownColumns() {}

    /** Nothing if the rule names none of the listed columns. Only in dbo.Person is a row's key known to be the subject. */
    static Optional<RuleConfig> query(RuleConfig rule, Collection<CapturePlan> plans) {
        String read = plans.stream()
                .filter(plan -> rule.tables().contains(plan.config().name()))
                .flatMap(plan -> plan.wanted().stream())
                .map(SourceTable.Column::name)
                .distinct()
                .filter(rule.query()::contains)
                .map(Kusto::string)
                .collect(joining(", "));
        String query = """
                Changes
                | extend %1$s = set_difference(set_intersect(IncompleteColumns, pack_array(%2$s)), bag_keys(iff(Operation == "delete", Before, After)))
                | where array_length(%1$s) > 0
                | project ChangeId, Subject = iff(SourceTable =~ "dbo.Person", RowKey, ""), RowKey, %1$s
                """.formatted(COLUMN, read);
        return read.isEmpty() ? Optional.empty() : Optional.of(rule.withQuery(query));
    }
}
