package moverwatch.operate;

import static java.util.Comparator.naturalOrder;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import moverwatch.config.TableName;
import moverwatch.state.Chronicle;
import moverwatch.state.EventReports;
import moverwatch.state.Reconciliation;
import moverwatch.state.TrackedTable;

/**
 * The insert of a person's own row. What was lost before it cannot have been theirs.
 *
 * @param absentAt the last time at which the row is known not to have existed
 */
record Beginning(TableName table, Instant absentAt) {
    /**
     * One for each table whose key is the person, if all that is known of them came after the insert.
     *
     * @param changes all that the workspace holds of the person, the oldest first
     */
    static List<Beginning> of(
            String subject,
            List<ShippedChange> changes,
            List<EventReports.Event> events,
            Subjects subjects,
            List<TrackedTable> tables,
            Chronicle chronicle) {
        List<Beginning> found = new ArrayList<>();
        for (TrackedTable table : tables) {
            changes.stream()
                    .filter(change -> change.tableId() == table.id()
                            && subjects.isKeyOf(table)
                            && change.rowKey().equalsIgnoreCase(subject))
                    .findFirst()
                    .filter(first -> first.operation().equals("insert"))
                    .flatMap(insert -> absentAt(insert, chronicle))
                    .filter(time -> changes.getFirst().committed().isAfter(time)
                            && events.stream().allMatch(event -> event.since().isAfter(time)))
                    .ifPresent(time -> found.add(new Beginning(table.name(), time)));
        }
        return found;
    }

    /** A comparison finds a row that was inserted at any time since the comparison before it. */
    private static Optional<Instant> absentAt(ShippedChange insert, Chronicle chronicle) {
        // The workspace and our tables keep times with different precision.
        Instant before = insert.committed().minusMillis(1);
        if (!insert.isNet()) {
            return Optional.of(before);
        }
        return chronicle.comparisons().stream()
                .map(Chronicle.Comparison::done)
                .filter(done -> done.tableId() == insert.tableId())
                .map(Reconciliation::toTime)
                .filter(before::isAfter)
                .max(naturalOrder());
    }

    /** No table can refer to someone who is not yet in dbo.Person. Any other table speaks only for itself. */
    boolean rulesOut(Remark remark) {
        Instant until = remark.until();
        return until != null
                && !until.isAfter(absentAt)
                && (table.matches(Subjects.PEOPLE) || table.toString().equals(remark.table()));
    }
}
