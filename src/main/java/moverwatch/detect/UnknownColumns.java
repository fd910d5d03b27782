package moverwatch.detect;

import static java.util.stream.Collectors.joining;

import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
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
        List<String> read = plans.stream()
                .filter(plan -> rule.tables().contains(plan.config().name()))
                .flatMap(plan -> plan.wanted().stream())
                .map(SourceTable.Column::name)
                .distinct()
                .filter(rule.query()::contains)
                .toList();
        // A delete has no After anyway.
        Stream<String> readOfDeletes = read.stream()
                .filter(name -> Pattern.compile("(?<!After\\.)" + Pattern.quote(name))
                        .matcher(rule.query())
                        .find());
        String query = """
                Changes
                | extend %1$s = iff(Operation == "delete",
                    set_difference(set_intersect(IncompleteColumns, pack_array(%2$s)), bag_keys(Before)),
                    set_difference(set_intersect(IncompleteColumns, pack_array(%3$s)), bag_keys(After)))
                | where array_length(%1$s) > 0
                | project ChangeId, Subject = iff(SourceTable =~ "dbo.Person", RowKey, ""), OldValue = strcat("unjudged ", Operation), NewValue = "unknown", RowKey, %1$s
                """.formatted(COLUMN, literals(readOfDeletes), literals(read.stream()));
        return read.isEmpty() ? Optional.empty() : Optional.of(rule.withQuery(query));
    }

    /** Never none, as pack_array needs an argument. */
    private static String literals(Stream<String> names) {
        return Stream.concat(Stream.of(""), names).map(Kusto::string).collect(joining(", "));
    }
}
