package moverwatch.simulation;

import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** The rows as the workload has written them, and its writes to the tables that CDC has ever captured. */
final class Ledger {
    private record Holding(String subject, String department) {}

    private final Map<SiteTable, TreeMap<Integer, Holding>> rows = new EnumMap<>(SiteTable.class);
    private final List<Write> writes = new ArrayList<>();
    private Set<SiteTable> captured = Set.of();
    private Instant committed = Instant.MIN;

    /** A copy for a transaction to work on, which is kept only if that commits. */
    Ledger fork(Instant commitTime, Set<SiteTable> capturedTables) {
        var next = new Ledger();
        rows.forEach((table, held) -> next.rows.put(table, new TreeMap<>(held)));
        next.writes.addAll(writes);
        next.captured = capturedTables;
        next.committed = commitTime;
        return next;
    }

    List<Integer> rows(SiteTable table) {
        return List.copyOf(rows.get(table).keySet());
    }

    String departmentOf(SiteTable table, int row) {
        return rows.get(table).get(row).department();
    }

    String subjectOf(SiteTable table, int row) {
        return rows.get(table).get(row).subject();
    }

    /** The department that the row had before its last move, or else its present one. */
    String formerDepartmentOf(SiteTable table, int row) {
        return writes.stream()
                .filter(write -> write.table() == table && write.row() == row && write.isMove())
                .map(Write::from)
                .reduce(departmentOf(table, row), (earlier, later) -> later);
    }

    /** A delete of a row that has not come back. */
    Optional<Write> deleted(SiteTable table) {
        return writes.stream()
                .filter(write -> write.table() == table && write.kind() == Write.Kind.DELETE)
                .filter(write -> !rows.get(table).containsKey(write.row()))
                .findFirst();
    }

    void set(SiteTable table, int row, String subject, String department) {
        var after = new Holding(subject, Objects.requireNonNullElse(department, ""));
        Holding before = rows.computeIfAbsent(table, any -> new TreeMap<>()).put(row, after);
        note(
                before == null
                        ? new Write(table, row, subject, "", after.department(), Write.Kind.INSERT, committed, 0)
                        : new Write(
                                table,
                                row,
                                subject,
                                before.department(),
                                after.department(),
                                Write.Kind.UPDATE,
                                committed,
                                0));
    }

    void remove(SiteTable table, int row) {
        Holding before = rows.get(table).remove(row);
        note(new Write(table, row, before.subject(), before.department(), "", Write.Kind.DELETE, committed, 0));
    }

    /** What is written before CDC is enabled is no part of the promise. */
    private void note(Write write) {
        if (captured.contains(write.table())) {
            writes.add(write);
        }
    }

    /** In the order of their commits. */
    List<Write> writes() {
        return writes;
    }

    Instant lastCommit() {
        return committed;
    }
}
