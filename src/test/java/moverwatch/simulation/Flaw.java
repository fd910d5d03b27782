package moverwatch.simulation;

import java.util.List;

/** A line that breaks a rule. Kusto refuses the first; it takes the others, and finds nothing. */
enum Flaw {
    SYNTAX("| wher true"),
    COLUMN("| where isnotempty(tostring(Before.Departmnet))"),
    OPERATION("| where Operation == \"Update\""),
    TABLE("| where SourceTable == \"Person\""),
    CHANGED_COLUMN("| where set_has_element(ChangedColumns, \"Departmnet\")"),
    CLOCK("| where CommitTime < ago(1d)");

    static final List<Flaw> NEVER_TRUE = List.of(COLUMN, OPERATION, TABLE, CHANGED_COLUMN, CLOCK);

    private final String line;

    Flaw(String line) {
        this.line = line;
    }

    String breaking(String query, Sabotage sabotage) {
        return Sabotage.replace(query, "(?m)^Changes$", "Changes\n" + sabotage.flaw(line));
    }
}
