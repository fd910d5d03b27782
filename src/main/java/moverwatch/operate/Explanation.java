package moverwatch.operate;

import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import moverwatch.base.Code;
import moverwatch.base.Problem;
import moverwatch.config.Config;
import moverwatch.config.TableConfig;
import moverwatch.config.TableName;
import moverwatch.record.Records;
import moverwatch.run.Wiring;
import moverwatch.state.EventFilter;
import moverwatch.state.EventReports;
import moverwatch.state.TrackedTable;
import org.jspecify.annotations.Nullable;

/**
 * {@code explain}: a person's changes, what each rule made of them, and what became of each event.
 *
 * @param remarks why a change or an event of this person may be missing
 * @param shippedUntil for each configured table, where it has a checkpoint
 * @param waitsOn for each table whose changes are held up, the cause
 * @param problem why the changes are missing; the events are worth showing even while the workspace is out of reach
 */
public record Explanation(
        List<JudgedChange> changes,
        List<EventReports.Event> events,
        List<Remark> remarks,
        Map<TableName, @Nullable Instant> shippedUntil,
        Map<TableName, String> waitsOn,
        Optional<Problem> problem) {
    public static final int MOST_ROWS = 200;

    private static final Set<Remark.Kind> DOUBTS =
            Set.of(Remark.Kind.BLOCKED, Remark.Kind.MISSING, Remark.Kind.PURGED, Remark.Kind.GAP, Remark.Kind.RESTORE);

    public static Explanation of(String person, Config config, Wiring wiring) {
        String subject = person.strip();
        List<TrackedTable> tracked = wiring.tables().all();
        var subjects = Subjects.of(config, tracked);
        var verdicts = new Verdicts(config, wiring);
        List<EventReports.Event> events = wiring.reports().events(EventFilter.ofSubject(subject), MOST_ROWS);
        var source =
                Remarks.of(config, wiring, verdicts.chronicle(), List.of(), new Period(Instant.EPOCH, Instant.MAX));
        Map<TableName, String> waitsOn = new HashMap<>();
        Map<TableName, @Nullable Instant> shippedUntil = new LinkedHashMap<>();
        List<Remark> remarks = new ArrayList<>();
        for (TableConfig configured : config.tables()) {
            TableName name = configured.name();
            Optional<TrackedTable> table = TrackedTable.named(name, tracked);
            shippedUntil.put(name, table.map(TrackedTable::checkpointTime).orElse(null));
            source.holdups().cause(name).ifPresent(cause -> waitsOn.put(name, cause));
            if (table.isPresent() && !subjects.knows(table.get())) {
                remarks.add(
                        new Remark(
                                Remark.Kind.COVERAGE,
                                null,
                                null,
                                name.toString(),
                                "No tracked column of " + name
                                        + " is known to hold the person, so its changes are shown only where they made an event."));
            }
        }
        List<JudgedChange> changes = List.of();
        Optional<Problem> problem = Optional.empty();
        Stream<Remark> onWorkspace = Stream.of();
        try {
            var archive = Archive.of(wiring, verdicts.chronicle());
            changes = verdicts.on(changes(subject, archive, subjects, events));
            onWorkspace = source.onWorkspace(archive.oldest()).stream();
        } catch (Problem e) {
            problem = Optional.of(e);
        }
        // A list that was cut short does not show how the person began.
        Optional<Beginning> beginning = changes.size() == MOST_ROWS
                ? Optional.empty()
                : Beginning.of(
                        subject,
                        changes.stream().map(JudgedChange::change).toList(),
                        events,
                        subjects,
                        tracked,
                        verdicts.chronicle());
        // A gap may hide the very change that would have shown a row to be this person's.
        remarks.addAll(
                0,
                Stream.concat(onWorkspace, source.fromDatabase().stream())
                        .filter(remark -> DOUBTS.contains(remark.kind()))
                        .filter(remark -> beginning
                                .filter(insert -> insert.rulesOut(remark))
                                .isEmpty())
                        .toList());
        return new Explanation(changes, events, remarks, shippedUntil, waitsOn, problem);
    }

    /** The PersonID of the one person with this login. */
    public static String subjectOf(String login, Wiring wiring) {
        List<String> found;
        try {
            found = wiring.database()
                    .with(handle -> handle.select(
                                    "SELECT TOP 10 PersonID FROM " + Subjects.PEOPLE.quoted()
                                            + " WHERE Login = ? ORDER BY PersonID",
                                    login.strip())
                            .mapTo(String.class)
                            .list());
        } catch (Problem e) {
            throw e.isPassing()
                    ? e
                    : new Problem(
                            e.code(),
                            "--login reads PersonID and Login of dbo.Person. Have a DBA grant SELECT on them, or give the PersonID. "
                                    + e.getMessage(),
                            e);
        }
        if (found.size() != 1) {
            throw new Problem(
                    Code.USAGE,
                    found.isEmpty()
                            ? "Nobody in dbo.Person has the login '" + login
                                    + "'. Check its spelling, or give the PersonID of someone who was deleted or renamed."
                            : "Several people have the login '" + login + "'. Give one PersonID: "
                                    + String.join(", ", found) + ".");
        }
        return found.getFirst();
    }

    /** The subject's own rows, and whatever else triggered one of its events. */
    static List<ShippedChange> changes(
            String subject, Archive archive, Subjects subjects, List<EventReports.Event> events) {
        String triggers =
                Records.list(Stream.concat(Stream.of(""), events.stream().map(EventReports.Event::changeId)));
        return archive.last(MOST_ROWS, subjects.condition(subject) + " or ChangeId in " + triggers);
    }
}
