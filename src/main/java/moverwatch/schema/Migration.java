package moverwatch.schema;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One statement of the numbered steps in sql/migrations. A released step never changes.
 *
 * @param step the schema version that it leads to
 */
record Migration(int step, String sql) {
    private static final Pattern COMMENT_LINE = Pattern.compile("(?m)^\\s*--.*\\R?");
    private static final Pattern END = Pattern.compile("(?m);\\s*$");
    private static final Pattern DEFINITION =
            Pattern.compile("(?is)(?:(CREATE|ALTER|DROP)\\s+TABLE|(?:CREATE|DROP)\\b[^(]*\\bON)\\s+dbo\\.(\\w+).*");

    /** In order. Each step ends by recording its number. */
    static final List<Migration> ALL = load();

    private static List<Migration> load() {
        List<Migration> all = new ArrayList<>();
        for (int step = 1; SqlFiles.exists(file(step)); step++) {
            String text = COMMENT_LINE.matcher(SqlFiles.read(file(step))).replaceAll("");
            for (String sql : END.splitAsStream(text.strip()).toList()) {
                all.add(new Migration(step, sql.strip()));
            }
            all.add(new Migration(
                    step, "INSERT INTO dbo.ChangeStreaming_Schema (SchemaVersion) VALUES (" + step + ")"));
        }
        return List.copyOf(all);
    }

    private static String file(int step) {
        return "migrations/" + String.format(Locale.ROOT, "%03d", step) + ".sql";
    }

    /** The tables that are there after the last step. */
    static List<String> tables() {
        List<String> tables = new ArrayList<>();
        for (Migration migration : ALL) {
            Matcher found = DEFINITION.matcher(migration.sql);
            if (found.matches() && "CREATE".equalsIgnoreCase(found.group(1))) {
                tables.add(found.group(2));
            } else if (found.matches() && "DROP".equalsIgnoreCase(found.group(1))) {
                tables.remove(found.group(2));
            }
        }
        return tables;
    }

    /** The table that this defines. If that is absent, the statement runs whatever the stored version. */
    Optional<String> table() {
        Matcher found = DEFINITION.matcher(sql);
        return found.matches() ? Optional.of(found.group(2)) : Optional.empty();
    }

    /** Version 1 made its tables one by one and recorded its number last, so any of them may be there without it. */
    boolean runsOnlyIfAbsent() {
        return step == 1 && table().isPresent();
    }
}
