package moverwatch.simulation;

import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import moverwatch.change.Lsn;
import moverwatch.state.TrackedTable;

/**
 * Where the gaps really lay: the commits that CDC no longer held, and had not supplied, when a table's checkpoint passed
 * them. It looks at neither baseline nor journal. A commit that CDC still held is owed by itself, whatever the daemon thinks.
 */
final class Gaps {
    /**
     * The writes to one table that were lost together.
     *
     * @param end the commit time that their net gets
     */
    private record Gap(List<Write> lost, Instant end) {}

    private final World world;
    private final Map<SiteTable, Lsn> passed = new EnumMap<>(SiteTable.class);
    private final List<Gap> gaps = new ArrayList<>();

    Gaps(World world) {
        this.world = world;
    }

    /** Call this after each commit that may have moved a checkpoint, with the config of the process that made it. */
    void watch(Edition edition) {
        List<TrackedTable> tracked = world.operator.tracked();
        for (SiteTable table : List.of(SiteTable.PERSON, SiteTable.CONTRACT)) {
            Lsn from = passed.getOrDefault(table, Lsn.ZERO);
            TrackedTable.named(table.tableName(), tracked)
                    .filter(now -> now.checkpoint().isAfter(from))
                    .ifPresent(now -> pass(table, from, now, edition));
        }
    }

    private void pass(SiteTable table, Lsn from, TrackedTable now, Edition edition) {
        passed.put(table, now.checkpoint());
        if (!world.dba.hasLostChanges()) {
            return;
        }
        Lsn oldest = world.dba.oldestHeld(table);
        List<Write> lost = world.workload.ledger().writes().stream()
                .filter(write -> write.table() == table)
                .filter(write -> {
                    Lsn lsn = world.workload.lsnOf(write);
                    return lsn.isAfter(from)
                            && !lsn.isAfter(now.checkpoint())
                            && oldest.isAfter(lsn)
                            && !wasSupplied(now, lsn);
                })
                .toList();
        if (lost.isEmpty()) {
            return;
        }
        var gap = new Gap(lost, now.checkpointTime());
        gaps.add(gap);
        world.dice.note("gap " + gap);
        if (lost.getLast().committed().isAfter(gap.end())
                || gap.end().isAfter(world.clock.now().plusMillis(2))) {
            // An idle checkpoint may pass writes that changed nothing, at any time.
            if (net(gap).stream().anyMatch(write -> !write.from().equals(write.to()))) {
                world.complain(Breach.MISDATED_GAP, gap.toString());
            }
        }
        world.duties.uploading(edition, gap.end());
        noteKinds(gap);
    }

    /** A process may have read it just before it went. */
    private boolean wasSupplied(TrackedTable table, Lsn commit) {
        return world.sql
                        .select(
                                "SELECT COUNT(*) FROM dbo.ChangeStreaming_Shipments WHERE TableId = ?"
                                        + " AND ? BETWEEN FromLsn AND ToLsn AND Recovered = 0 AND Sends > 0",
                                table.id(),
                                commit.bytes())
                        .mapTo(int.class)
                        .one()
                > 0;
    }

    private void noteKinds(Gap gap) {
        for (Write net : net(gap)) {
            boolean moved = gap.lost().stream().anyMatch(write -> write.row() == net.row() && write.isMove());
            if (net.kind() != Write.Kind.UPDATE) {
                world.dice.met(net.kind() == Write.Kind.INSERT ? Mishap.INSERT_IN_GAP : Mishap.DELETE_IN_GAP);
            } else if (net.isMove()) {
                world.dice.met(Mishap.MOVE_IN_GAP);
            } else if (net.from().equals(net.to()) && moved) {
                world.dice.met(Mishap.THERE_AND_BACK_IN_GAP);
            } else if (!net.from().equals(net.to()) && net.from().equalsIgnoreCase(net.to())) {
                world.dice.met(Mishap.CHANGE_OF_CASE_IN_GAP);
            }
        }
    }

    /** The committed writes, with each gap's replaced by their net. Each table's stay in order. */
    List<Write> netted(List<Write> committed) {
        List<Write> writes = new ArrayList<>(committed);
        for (Gap gap : gaps) {
            int place = writes.indexOf(gap.lost().getFirst());
            writes.removeAll(gap.lost());
            writes.addAll(place, net(gap));
        }
        return writes;
    }

    private List<Write> net(Gap gap) {
        return gap.lost().stream()
                .collect(Collectors.groupingBy(Write::row, LinkedHashMap::new, Collectors.toList()))
                .values()
                .stream()
                .flatMap(ofRow -> ofRow.getFirst().through(ofRow.getLast()).stream())
                .map(net -> net.inGap(gaps.indexOf(gap) + 1, gap.end()))
                .toList();
    }
}
