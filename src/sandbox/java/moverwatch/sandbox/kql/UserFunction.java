package moverwatch.sandbox.kql;

import java.util.List;
import org.antlr.v4.runtime.ParserRuleContext;

/** A function from a let. Its body is compiled for each call and sees only earlier lets, so it cannot recurse. */
record UserFunction(KustoParser.FunctionContext definition, Scope home) implements Term {
    Term call(List<KustoParser.ArgumentContext> arguments, Scope caller, ParserRuleContext at) {
        var parameters = definition.parameter();
        if (arguments.size() > parameters.size()) {
            throw Refuse.semantic(at, "Too many arguments: the function takes " + parameters.size());
        }
        var body = new Statements(home.calledFrom(caller));
        for (int i = 0; i < parameters.size(); i++) {
            var parameter = parameters.get(i);
            String name = Names.of(
                    parameter.name() != null
                            ? parameter.name()
                            : parameter.declared(0).name());
            if (i < arguments.size()) {
                var argument = Calls.plain(arguments.get(i));
                body.bind(
                        name,
                        caller.budget().measure(() -> fit(Expressions.term(argument, caller), parameter, argument)));
            } else if (parameter.constant() != null) {
                body.bind(name, new Budget.Measured(fit(Literals.of(parameter.constant()), parameter, parameter), 1));
            } else {
                throw Refuse.semantic(at, "The argument '" + name + "' is missing");
            }
        }
        Term result = caller.budget().descend(1, at, () -> body.compile(definition.body()));
        return result instanceof Scalar scalar ? scalar.named(null) : result;
    }

    private static Term fit(Term argument, KustoParser.ParameterContext parameter, ParserRuleContext at) {
        if (parameter.name() == null) {
            return Conversions.implicit(
                    argument.asScalar(at), Names.declared(parameter.declared(0)).type(), at);
        }
        Relation table = argument.asRelation(at);
        for (var declared : parameter.declared()) {
            Column column = Names.declared(declared);
            if (!table.columns().contains(column)) {
                throw Refuse.semantic(
                        at,
                        "The table lacks the column " + column.name() + ":"
                                + column.type().kustoName());
            }
        }
        return table;
    }
}
