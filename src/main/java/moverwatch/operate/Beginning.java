package moverwatch.operate;

import static java.util.Comparator.naturalOrder;

import java.time.Instant;
import java.util.List;
import java.util.Optional;
import moverwatch.state.Chronicle;
import moverwatch.state.EventReports;
import moverwatch.state.Reconciliation;
import moverwatch.state.TrackedTable;

/**
 * The insert of a person into dbo.Person. What was lost before it cannot have been theirs. An insert into another table
 * shows no such thing, because feeds delete rows and insert them again.
 *
 * @param absentAt the last time at which the person is known not to have existed
 */
record Beginning(Instant absentAt) {
    /**
     * Empty unless all that is known of the person came after the insert.
     *
     * @param changes all that the workspace holds of the person, the oldest first
     */
    static Optional<Beginning> of(
            String subject,
            List<ShippedChange> changes,
            List<EventReports.Event> events,
            Subjects subjects,
            List<TrackedTable> tables,
            Chronicle chronicle) {
        return tables.stream()
                .filter(table -> table.name().matches(Subjects.PEOPLE) && subjects.isKeyOf(table))
                .flatMap(people -> changes.stream()
                        .filter(change -> change.tableId() == people.id()
                                && change.rowKey().equalsIgnoreCase(subject)))
                .findFirst()
                .filter(first -> first.operation().equals("insert"))
                .flatMap(insert -> absentAt(insert, chronicle))
                .filter(time -> changes.getFirst().committed().isAfter(time)
                        && events.stream().allMatch(event -> event.since().isAfter(time)))
                .map(Beginning::new);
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

    boolean rulesOut(Remark remark) {
        Instant until = remark.until();
        return until != null && !until.isAfter(absentAt);
    }
}
