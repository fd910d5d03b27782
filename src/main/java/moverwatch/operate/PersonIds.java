package moverwatch.operate;

import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Gatherers;
import moverwatch.base.Clock;
import moverwatch.base.Code;
import moverwatch.base.Problem;
import moverwatch.base.Progress;
import moverwatch.config.SubjectList;
import moverwatch.db.Database;

/** PersonIDs as people type them. An event for 007 would not be known for the one that a rule makes for 7. */
public final class PersonIds {
    private static final Pattern ZEROS = Pattern.compile("^0+(?=\\d+$)");
    private static final Pattern NUMBER = Pattern.compile("\\d{1,18}");
    private static final int IDS_PER_QUERY = 1000;

    private PersonIds() {}

    /** Each person once, as a rule would name them. Most databases ignore letter case. */
    public static List<String> distinct(List<String> typed, Database database) {
        Optional<String> odd =
                typed.stream().filter(text -> !SubjectList.isId(text)).findFirst();
        if (odd.isPresent() && keyType(database).filter(type -> !isText(type)).isPresent()) {
            throw new Problem(
                    Code.USAGE,
                    "'" + odd.get() + "' is no PersonID. Give a whole number or a GUID."
                            + " `moverwatch explain --login NAME` shows the PersonID of a login.");
        }
        boolean padded = typed.stream().anyMatch(ZEROS.asPredicate())
                && keyType(database).filter(PersonIds::isText).isEmpty();
        Map<String, String> distinct = new LinkedHashMap<>();
        for (String text : typed) {
            String id = padded ? ZEROS.matcher(text).replaceFirst("") : text;
            distinct.putIfAbsent(id.toUpperCase(Locale.ROOT), id);
        }
        return List.copyOf(distinct.values());
    }

    /** The numbers among these that dbo.Person lacks. They are only pointed out, because a leaver's row may be gone. */
    public static Set<String> absent(List<String> ids, Database database, Clock clock) {
        String type = keyType(database).orElse("");
        if (!type.equals("int") && !type.equals("bigint")) {
            return Set.of();
        }
        List<String> numbers = ids.stream().filter(NUMBER.asMatchPredicate()).toList();
        Set<String> absent = new HashSet<>(numbers);
        var progress = new Progress("Looking up", "PersonID", numbers.size(), clock);
        try {
            numbers.stream()
                    .map(Long::valueOf)
                    .filter(id -> type.equals("bigint") || id <= Integer.MAX_VALUE)
                    .gather(Gatherers.windowFixed(IDS_PER_QUERY))
                    .forEach(some -> {
                        database.use(handle -> handle.createQuery(
                                        "SELECT PersonID FROM dbo.Person WHERE PersonID IN (<ids>)")
                                .bindList("ids", some)
                                .mapTo(String.class)
                                .forEach(absent::remove));
                        progress.add(some.size(), some.size());
                    });
        } catch (Problem e) {
            // The role may read dbo.Person only where the config needs it.
            if (e.code() == Code.SQL_PERMISSION_MISSING) {
                return Set.of();
            }
            throw e;
        }
        return Set.copyOf(absent);
    }

    private static boolean isText(String type) {
        return type.toLowerCase(Locale.ROOT).endsWith("char");
    }

    private static Optional<String> keyType(Database database) {
        return database.with(handle -> handle.select(
                        "SELECT TYPE_NAME(system_type_id) FROM sys.columns WHERE object_id = OBJECT_ID(?) AND name = 'PersonID'",
                        Subjects.PEOPLE.quoted())
                .mapTo(String.class)
                .findOne());
    }
}
