package moverwatch.config;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A table's name, without quoting. */
public record TableName(String schema, String name) {
    private static final String PART = "\\s*(?:\\[((?:[^\\]]|\\]\\]){1,128})\\]|([^\\[\\].\\s][^\\[\\].]{0,127}?))\\s*";
    // Room for two parts in which every character is an escaped bracket.
    private static final int MAX_LENGTH = 600;
    private static final Pattern NAME = Pattern.compile("(?:" + PART + "\\.)?" + PART);
    private static final Pattern PLAIN = Pattern.compile("[\\p{L}_][\\p{L}\\p{N}_]*");

    /** Reads {@code Person}, {@code dbo.Person} or {@code [HR data].[Person]}. The default schema is dbo. */
    public static Optional<TableName> parse(String text) {
        Matcher parts = NAME.matcher(text);
        if (text.length() > MAX_LENGTH || !parts.matches()) {
            return Optional.empty();
        }
        return Optional.of(
                new TableName(part(parts, 1).orElse("dbo"), part(parts, 3).orElseThrow()));
    }

    private static Optional<String> part(Matcher parts, int group) {
        return Optional.ofNullable(parts.group(group))
                .map(quoted -> quoted.replace("]]", "]"))
                .or(() -> Optional.ofNullable(parts.group(group + 1)));
    }

    /** Whether both are the same name but for letter case. */
    public boolean matches(TableName other) {
        return schema.equalsIgnoreCase(other.schema) && name.equalsIgnoreCase(other.name);
    }

    /** Safe to put into T-SQL. */
    public String quoted() {
        return quote(schema) + "." + quote(name);
    }

    public static String quote(String identifier) {
        return "[" + identifier.replace("]", "]]") + "]";
    }

    /** As people write it: brackets only where they are needed. */
    @Override
    public String toString() {
        return readable(schema) + "." + readable(name);
    }

    private static String readable(String identifier) {
        return PLAIN.matcher(identifier).matches() ? identifier : quote(identifier);
    }
}
