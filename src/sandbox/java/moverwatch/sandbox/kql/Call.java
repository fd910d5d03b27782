package moverwatch.sandbox.kql;

import java.util.List;

/** A call of a built-in function, with its arguments compiled. */
record Call(String name, List<Scalar> arguments, KustoParser.CallContext at, Scope scope) {
    static Call of(KustoParser.CallContext at, Scope scope) {
        var arguments = at.argument().stream().map(argument -> Expressions.scalar(Calls.plain(argument), scope));
        return new Call(at.name().getText(), arguments.toList(), at, scope);
    }

    int size() {
        return arguments.size();
    }

    Call requireSize(int least, int most) {
        if (size() < least || size() > most) {
            String range = most == least ? "" : most == Library.MANY ? " or more" : " to " + most;
            throw error("takes " + least + range + " arguments, not " + size());
        }
        return this;
    }

    Scalar get(int index) {
        return arguments.get(index);
    }

    Scalar get(int index, Parameter parameter) {
        return parameter.fit(get(index), at.argument(index));
    }

    /** An optional argument that is a constant whole number. */
    long constant(int index, long otherwise) {
        return index < size()
                        && get(index, Parameter.WHOLE)
                                        .requireConstant(at.argument(index))
                                        .value()
                                instanceof Long value
                ? value
                : otherwise;
    }

    Regex regex(int index) {
        return Regex.of(get(index), at.argument(index));
    }

    Scalar result(KqlType type, Scalar.Eval eval) {
        return Scalar.from(arguments, type, eval);
    }

    KqlException error(String complaint) {
        return Refuse.semantic(at, name + "() " + complaint);
    }
}
