package moverwatch.sandbox.kql;

import java.time.Instant;
import java.util.Map;

/** Evaluates the subset of the Kusto Query Language that docs/kql-subset.md lists. Safe for many threads. */
public final class Kql {
    private Kql() {}

    /** Checks the whole query, then runs it. Throws {@link KqlException}. */
    public static Table run(String query, Map<String, Table> tables, Instant now) {
        var body = Syntax.parse(query).body();
        Relation result = Statements.body(body, Scope.of(tables, now)).asRelation(body.pipeline());
        return new Table(result.columns(), result.rows().get());
    }
}
