package moverwatch.sandbox.kql;

import java.util.Locale;

/**
 * Kusto's scalar types. Their values are Boolean, Long (for int too), Double, String, Instant, Duration and Jackson's
 * JsonNode. A string is never null; every other type's null is Java's.
 */
public enum KqlType {
    BOOL,
    INT,
    LONG,
    REAL,
    STRING,
    DATETIME,
    TIMESPAN,
    DYNAMIC;

    public String kustoName() {
        return name().toLowerCase(Locale.ROOT);
    }

    /** The type with this Kusto name or alias; IllegalArgumentException when there is none. */
    public static KqlType of(String name) {
        return switch (name) {
            case "bool", "boolean" -> BOOL;
            case "int" -> INT;
            case "long" -> LONG;
            case "real", "double" -> REAL;
            case "string" -> STRING;
            case "datetime", "date" -> DATETIME;
            case "timespan", "time" -> TIMESPAN;
            case "dynamic" -> DYNAMIC;
            default -> throw new IllegalArgumentException("'" + name + "' is not a type in the sandbox's KQL subset");
        };
    }
}
