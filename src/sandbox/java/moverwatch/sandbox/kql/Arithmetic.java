package moverwatch.sandbox.kql;

import static moverwatch.sandbox.kql.KqlType.DATETIME;
import static moverwatch.sandbox.kql.KqlType.DYNAMIC;
import static moverwatch.sandbox.kql.KqlType.LONG;
import static moverwatch.sandbox.kql.KqlType.REAL;
import static moverwatch.sandbox.kql.KqlType.TIMESPAN;

import org.antlr.v4.runtime.ParserRuleContext;
import org.jspecify.annotations.Nullable;

/** Arithmetic on numbers and times. Times are reckoned in ticks, and what leaves their range is null. */
final class Arithmetic {
    private Arithmetic() {}

    static Scalar sign(String sign, Scalar value, ParserRuleContext at) {
        return binary("*", value, Scalar.of(LONG, sign.equals("-") ? -1L : 1L), at);
    }

    static Scalar binary(String operator, Scalar a, Scalar b, ParserRuleContext at) {
        Scalar left = a.type() == DYNAMIC && b.isNumber() ? a.to(b.isWhole() ? LONG : REAL) : a;
        Scalar right = b.type() == DYNAMIC && a.isNumber() ? b.to(a.isWhole() ? LONG : REAL) : b;
        KqlType type = result(operator, left, right);
        if (type == null) {
            throw Refuse.operands(at, operator, a, b);
        }
        KqlType working = type == REAL || left.type() == REAL || right.type() == REAL ? REAL : LONG;
        Scalar.Binary function = working == REAL
                ? (x, y) -> real(operator, (Double) x, (Double) y)
                : (x, y) -> whole(operator, (Long) x, (Long) y);
        return left.to(working).combine(right.to(working), working, function).to(type);
    }

    private static @Nullable KqlType result(String operator, Scalar left, Scalar right) {
        if (left.isNumber() && right.isNumber()) {
            return left.isWhole() && right.isWhole() ? LONG : REAL;
        }
        return switch (kind(left) + " " + operator + " " + kind(right)) {
            case "datetime + timespan", "timespan + datetime", "datetime - timespan", "datetime bin timespan" ->
                DATETIME;
            case "datetime - datetime",
                    "datetime % timespan",
                    "timespan + timespan",
                    "timespan - timespan",
                    "timespan % timespan",
                    "timespan bin timespan",
                    "timespan * number",
                    "number * timespan",
                    "timespan / number" -> TIMESPAN;
            case "timespan / timespan" -> REAL;
            default -> null;
        };
    }

    private static String kind(Scalar value) {
        return value.isNumber() ? "number" : value.type().kustoName();
    }

    private static @Nullable Long whole(String operator, long x, long y) {
        return switch (operator) {
            case "+" -> x + y;
            case "-" -> x - y;
            case "*" -> x * y;
            case "/" -> y == 0 ? null : x / y;
            case "%" -> y == 0 ? null : Math.floorMod(x, y < 0 ? -y : y);
            default -> y <= 0 ? null : x - Math.floorMod(x, y);
        };
    }

    private static @Nullable Double real(String operator, double x, double y) {
        return switch (operator) {
            case "+" -> x + y;
            case "-" -> x - y;
            case "*" -> x * y;
            case "/" -> x / y;
            case "%" -> x % y < 0 ? x % y + Math.abs(y) : x % y;
            default -> y <= 0 ? null : Math.floor(x / y) * y;
        };
    }
}
