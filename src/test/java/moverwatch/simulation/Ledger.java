package moverwatch.simulation;

import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;

/** The rows as the workload has written them, and its writes to those that CDC was capturing. */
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

    void set(SiteTable table, int row, String subject, String department) {
        var after = new Holding(subject, Objects.requireNonNullElse(department, ""));
        Holding before = rows.computeIfAbsent(table, any -> new TreeMap<>()).put(row, after);
        if (before != null) {
            note(new Write(table, row, subject, before.department(), after.department(), false, committed));
        }
    }

    void remove(SiteTable table, int row) {
        Holding before = rows.get(table).remove(row);
        note(new Write(table, row, before.subject(), before.department(), "", true, committed));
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
