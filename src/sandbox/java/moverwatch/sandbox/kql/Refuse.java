package moverwatch.sandbox.kql;

import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.Token;

/** Builds the errors, each at a place in the query. */
final class Refuse {
    private Refuse() {}

    static KqlException syntax(Token at, String message) {
        return at(KqlException.Kind.SYNTAX, at, message);
    }

    static KqlException semantic(ParserRuleContext at, String message) {
        return at(KqlException.Kind.SEMANTIC, at.getStart(), message);
    }

    static KqlException unsupported(Token at, String name) {
        return at(KqlException.Kind.UNSUPPORTED, at, "'" + name + "' is not in the sandbox's KQL subset");
    }

    static KqlException tooComplex(Token at, String why) {
        return at(KqlException.Kind.UNSUPPORTED, at, "The query is too complex for the sandbox: " + why);
    }

    static KqlException operands(ParserRuleContext at, String operator, Scalar left, Scalar right) {
        return semantic(
                at,
                "'%s' is not defined for %s and %s. Convert with tostring(), tolong() or the like"
                        .formatted(
                                operator, left.type().kustoName(), right.type().kustoName()));
    }

    private static KqlException at(KqlException.Kind kind, Token at, String message) {
        return new KqlException(kind, at.getLine(), at.getCharPositionInLine() + 1, message);
    }
}
