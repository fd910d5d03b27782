package moverwatch.sandbox.kql;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/** Compiles a query or a function's body: its lets, then its result. */
final class Statements {
    private Scope scope;
    private final List<Consumer<Object[]>> loads = new ArrayList<>();

    Statements(Scope scope) {
        this.scope = scope;
    }

    static Term body(KustoParser.BodyContext body, Scope scope) {
        return new Statements(scope).compile(body);
    }

    /** Names a term. A value that depends on the row is computed once for each row, however often it is used. */
    void bind(String name, Budget.Measured value) {
        Term term = value.term();
        if (term instanceof Relation relation) {
            term = relation.shared();
        } else if (term instanceof Scalar scalar && !scalar.constant()) {
            Object[] cell = new Object[1];
            loads.add(row -> cell[0] = scalar.on(row));
            term = Scalar.varying(scalar.type(), row -> cell[0]);
        }
        scope = scope.bind(name, new Budget.Measured(term, value.height()));
    }

    Term compile(KustoParser.BodyContext body) {
        Set<String> declared = new HashSet<>();
        for (var let : body.let()) {
            String name = Names.of(let.name());
            if (!declared.add(name)) {
                throw Refuse.semantic(let.name(), "There is already a let named '" + name + "'");
            }
            bind(
                    name,
                    scope.budget()
                            .measure(() -> let.function() != null
                                    ? new UserFunction(let.function(), scope)
                                    : Pipelines.compile(let.pipeline(), scope)));
        }
        Term result = Pipelines.compile(body.pipeline(), scope);
        if (!(result instanceof Scalar scalar) || scalar.constant() || loads.isEmpty()) {
            return result;
        }
        return Scalar.varying(scalar.type(), row -> {
            for (var load : loads) {
                load.accept(row);
            }
            return scalar.on(row);
        });
    }
}
