package moverwatch.operate;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import moverwatch.base.Text;
import moverwatch.operate.Remark.Kind;
import moverwatch.state.Chronicle;
import moverwatch.state.TableEdits;

/** Puts into words which rules and columns the config had when. */
final class ConfigRemarks {
    private ConfigRemarks() {}

    /** Each version is remarked on for as long as it was in the config, so that a period has those it began with. */
    static Stream<Remark> onRules(List<Chronicle.RuleEdit> edits) {
        List<Remark> remarks = new ArrayList<>();
        Map<String, Instant> next = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        for (Chronicle.RuleEdit edit : edits.reversed()) {
            Instant at = edit.editedAt();
            Instant until = next.put(edit.ruleName(), at);
            String rule = "Rule " + edit.ruleName();
            remarks.add(
                    edit.version() == null
                            ? new Remark(
                                    Kind.RULE,
                                    at,
                                    at,
                                    null,
                                    rule + " left the config at " + Text.time(at) + ".",
                                    null,
                                    edit)
                            : new Remark(
                                    Kind.RULE,
                                    at,
                                    until,
                                    null,
                                    rule + (until == null ? " has been" : " was") + " at version " + edit.version()
                                            + " from " + Text.time(at)
                                            + (until == null ? " on" : " to " + Text.time(until))
                                            + (edit.shadow() ? ", as a shadow rule." : "."),
                                    null,
                                    edit));
        }
        return remarks.reversed().stream();
    }

    /** Likewise each table's columns, and the time for which it was out of the config. */
    static Stream<Remark> onTables(List<TableEdits.TableEdit> edits) {
        List<Remark> remarks = new ArrayList<>();
        Map<String, Instant> next = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        for (TableEdits.TableEdit edit : edits.reversed()) {
            Instant until = next.put(edit.tableName(), edit.editedAt());
            String what = edit.columnList() == null
                    ? "The config did not list " + edit.tableName()
                    : "The config listed " + edit.tableName() + " with the columns " + edit.columnList();
            String when =
                    " from " + Text.time(edit.editedAt()) + (until == null ? " on." : " to " + Text.time(until) + ".");
            remarks.add(new Remark(Kind.TRACKING, edit.editedAt(), until, edit.tableName(), what + when));
        }
        return remarks.reversed().stream();
    }
}
