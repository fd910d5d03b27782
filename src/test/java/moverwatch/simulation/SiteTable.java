package moverwatch.simulation;

import java.util.stream.Stream;
import moverwatch.config.TableName;

/** The tables that a config can list. */
enum SiteTable {
    PERSON("Person", "Department"),
    /** Its rows have a department too, and name their person. */
    CONTRACT("Contract", "Department, PersonID"),
    /** It changes, and no rule matches. */
    BYSTANDER("BusinessRequestFlowEventType", "Name"),
    MISTYPED("Contrcat", "Department, PersonID");

    private final String table;
    private final String columns;

    SiteTable(String table, String columns) {
        this.table = table;
        this.columns = columns;
    }

    TableName tableName() {
        return new TableName("dbo", table);
    }

    Stream<String> columns() {
        return Stream.of(columns.split(", ", -1));
    }

    boolean hasMovers() {
        return this == PERSON || this == CONTRACT;
    }
}
