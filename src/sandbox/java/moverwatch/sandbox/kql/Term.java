package moverwatch.sandbox.kql;

import org.antlr.v4.runtime.ParserRuleContext;

/** What an expression or a name stands for. */
sealed interface Term permits Scalar, Relation, UserFunction {
    default Scalar asScalar(ParserRuleContext at) {
        if (this instanceof Scalar scalar) {
            return scalar;
        }
        throw Refuse.semantic(at, "A single value is expected here, not a table. See toscalar()");
    }

    default Relation asRelation(ParserRuleContext at) {
        if (this instanceof Relation relation) {
            return relation;
        }
        throw Refuse.semantic(at, "A table is expected here, not a single value. See print");
    }
}
