package moverwatch.schema;

import java.util.LinkedHashSet;
import java.util.Locale;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import moverwatch.config.TableName;

/** Works out from its text which rights the inbox statement needs. */
final class InboxRights {
    private static final String PART = "(?:\\[(?:[^\\]\\r\\n]|\\]\\])++\\]|[\\p{L}_][\\p{L}\\p{N}_@$#]*+)";
    private static final String NAME = PART + "(?:\\s*\\.\\s*" + PART + ")*+";
    private static final String ALIAS_AND_HINT = "(?:\\s+(?:AS\\s+)?" + PART + ")?(?:\\s+WITH\\s*\\([^)]*\\))?";

    private static final Pattern NOT_CODE =
            Pattern.compile("(" + PART + ")|--[^\\n]*|/\\*.*?\\*/|'[^']*'", Pattern.DOTALL);
    private static final Pattern USE = Pattern.compile(
            "\\b(INSERT(?:\\s+INTO)?|FROM|JOIN|APPLY|EXEC(?:UTE)?)\\b\\s*(" + NAME + ")", Pattern.CASE_INSENSITIVE);
    private static final Pattern NEXT_IN_LIST =
            Pattern.compile(ALIAS_AND_HINT + "\\s*,\\s*(" + NAME + ")", Pattern.CASE_INSENSITIVE);

    /** SQL Server asks for SELECT on the columns that an OUTPUT clause reads. */
    private static final Pattern READS_NEW_ROW = Pattern.compile("(?i)\\binserted\\]?\\s*\\.");

    /** A star that multiplies has a value after it. */
    private static final Pattern WORD =
            Pattern.compile("(?i)\\*(?=\\s*(?:[,)]|(?:FROM|INTO)\\b))|\"[^\"\\r\\n]+\"|" + PART);

    /** The word for a star. SQL Server asks for every column also for COUNT(*) and EXISTS (SELECT *). */
    static final String ALL_COLUMNS = "*";

    /** A right on what may be an object; it may also be the name of a common table expression. */
    record Right(String permission, TableName object) {}

    private InboxRights() {}

    /** Every name in the statement, among which are the columns that it reads. */
    static Set<String> words(String statement) {
        return WORD.matcher(code(statement))
                .results()
                .map(MatchResult::group)
                .map(word -> word.matches("(?s)[\\[\"].*")
                        ? word.substring(1, word.length() - 1).replace("]]", "]")
                        : word)
                .collect(Collectors.toSet());
    }

    private static String code(String statement) {
        return NOT_CODE.matcher(statement).replaceAll(found -> found.group(1) == null ? " " : "$1");
    }

    static Set<Right> of(String statement) {
        String code = code(statement);
        Set<Right> rights = new LinkedHashSet<>();
        Matcher use = USE.matcher(code);
        while (use.find()) {
            String permission = permission(use.group(1).toUpperCase(Locale.ROOT));
            Consumer<String> add =
                    name -> TableName.parse(name).ifPresent(object -> rights.add(new Right(permission, object)));
            add.accept(use.group(2));
            if (permission.equals("INSERT") && READS_NEW_ROW.matcher(code).find()) {
                TableName.parse(use.group(2)).ifPresent(target -> rights.add(new Right("SELECT", target)));
            }
            Matcher next = NEXT_IN_LIST.matcher(code).region(use.end(), code.length());
            while (permission.equals("SELECT") && next.lookingAt()) {
                add.accept(next.group(1));
                next.region(next.end(), code.length());
            }
        }
        return rights;
    }

    private static String permission(String keyword) {
        if (keyword.startsWith("INSERT")) {
            return "INSERT";
        }
        return keyword.startsWith("EXEC") ? "EXECUTE" : "SELECT";
    }
}
