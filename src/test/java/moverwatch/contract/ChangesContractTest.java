package moverwatch.contract;

import static java.util.stream.Collectors.joining;
import static moverwatch.contract.Errors.assertError;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.sql.SQLException;
import java.time.LocalDateTime;
import java.util.List;
import java.util.stream.Stream;
import moverwatch.change.Lsn;
import org.junit.jupiter.api.BeforeEach;

class ChangesContractTest {
    private static final Object NONE = Target.Null.LSN;

    private Target target;
    private String instance;

    @BeforeEach
    void track(Target fresh) throws SQLException {
        target = fresh;
        instance = target.track("dbo.Person", "Department", "Title");
    }

    @OnEveryTarget
    void givesTypedRowsInOrderWithMasksAndCommitTimes() throws SQLException {
        target.execute("""
                BEGIN TRAN; UPDATE dbo.Person SET Title = N'Never' WHERE PersonID = 1; ROLLBACK;
                BEGIN TRAN;
                INSERT INTO dbo.Person (PersonID, Department) VALUES (50, N'Sales');
                UPDATE dbo.Person SET Department = N'Légal' WHERE PersonID = 50;
                UPDATE dbo.Person SET Email = N'uncaptured' WHERE PersonID = 50;
                DELETE FROM dbo.Person WHERE PersonID = 50;
                COMMIT""");
        target.awaitCapture();

        List<SqlRow> rows = changes();

        assertThat(rows.get(0).columns())
                .containsExactly(
                        "__$start_lsn",
                        "__$seqval",
                        "__$operation",
                        "__$update_mask",
                        "__$commit_time",
                        "PersonID",
                        "Department",
                        "Title");
        assertThat(rows)
                .extracting(row -> row.show("__$operation", "PersonID", "Department") + " "
                        + ((byte[]) row.get("__$update_mask"))[0])
                .containsExactly("2 50 Sales 7", "3 50 Sales 2", "4 50 Légal 2", "1 50 Légal 7");
        assertThat(rows)
                .extracting(row -> row.lsn("__$start_lsn"))
                .containsOnly(rows.get(0).lsn("__$start_lsn"));
        assertThat(rows.get(0).get("__$commit_time")).isInstanceOf(LocalDateTime.class);
        assertThat(changes(1, NONE, NONE, instance, "[title],[PersonID]").get(0).columns())
                .endsWith("__$commit_time", "PersonID", "Title");
    }

    @OnEveryTarget
    void ordersByCommandIdAndNotBySeqval() throws SQLException {
        target.writeRaw(
                instance,
                LocalDateTime.parse("2027-01-01T00:00"),
                List.of(
                        RawRow.of(4, 2, 2, 7, 2, "D", null),
                        RawRow.of(3, 1, 2, 7, 1, "C", null),
                        RawRow.of(2, 2, 1, 7, 2, "B", null),
                        RawRow.of(1, 1, 1, 7, 1, "A", null)));

        assertThat(changes()).extracting(row -> row.get("Department")).containsExactly("A", "B", "C", "D");
    }

    @OnEveryTarget
    void theThreeModesReadTheirRangesAndMoveNothing() throws SQLException {
        List<Lsn> lsn = move("A", "B", "C", "D", "E");
        target.execute("""
                INSERT INTO dbo.ChangeStreaming_Tables (ObjectId, SchemaName, TableName, CheckpointLsn, Started, ColumnIds, Revision)
                VALUES (OBJECT_ID('dbo.Person'), 'dbo', 'Person', %s, 0, '', 0)""".formatted(lsn.get(2)));
        assertThat(departments(1)).isEqualTo("ABCDE");
        target.execute("UPDATE dbo.ChangeStreaming_Tables SET Started = 1");
        shipment(lsn.get(0), "confirmed");
        shipment(lsn.get(1), "sent");
        shipment(lsn.get(2), "confirmed");
        List<SqlRow> state = target.query("SELECT * FROM dbo.ChangeStreaming_Tables");

        assertThat(departments(1)).isEqualTo("DE");
        assertThat(departments(1, lsn.get(0), lsn.get(3))).isEqualTo("D");
        assertThat(departments(2)).isEqualTo("BDE");
        assertThat(departments(2, lsn.get(2), NONE)).isEqualTo("DE");
        assertThat(departments(3, lsn.get(0), lsn.get(1))).isEqualTo("AB");
        assertThat(departments(3, lsn.get(4), Lsn.MAX)).isEqualTo("E");
        assertThat(departments(3, lsn.get(3), lsn.get(2))).isEmpty();
        assertThat(target.query("SELECT * FROM dbo.ChangeStreaming_Tables")).isEqualTo(state);
    }

    @OnEveryTarget
    void neverReadsAboveMaxLsn() throws SQLException {
        Lsn unmapped = target.writeRaw(
                instance, LocalDateTime.parse("2027-01-01T00:00"), List.of(RawRow.of(1, 1, 2, 7, 1, "A", null)));
        target.query("DELETE FROM cdc.lsn_time_mapping WHERE start_lsn = ?", unmapped);
        assertThat(changes(3, target.maxLsn(), Lsn.MAX)).isEmpty();

        move("B");
        assertThat(changes().get(0).show("Department", "__$commit_time")).isEqualTo("A null");
    }

    @OnEveryTarget
    void aStartBelowTheLowWaterMarkIsAnErrorAndNeverClamped() throws SQLException {
        List<Lsn> lsn = move("A", "B");
        target.cleanUp(instance, lsn.get(1));

        assertError(50010, () -> changes(3, lsn.get(0), lsn.get(1)));
        assertThat(departments(3, lsn.get(1), lsn.get(1))).isEqualTo("B");
        assertError(50010, () -> changes(3, lsn.get(1), lsn.get(1), "moverwatch_gone"));
    }

    @OnEveryTarget
    void takesTheNewestInstanceThatCoversTheStart() throws SQLException {
        Lsn early = move("A").get(0);
        target.track("dbo.Person", "Department", "Email");
        Lsn late = move("B").get(0);

        assertThat(changes(3, early, late).get(0).columns()).endsWith("Title");
        assertThat(changes(3, late, late).get(0).columns()).endsWith("Email", "Department");
        assertThat(departments(1)).isEqualTo("AB");
    }

    @OnEveryTarget
    void anInstanceWithoutALowWaterMarkGivesNothing() throws SQLException {
        Lsn lsn = move("A").get(0);
        for (Object mark : List.of(NONE, Lsn.ZERO)) {
            target.query("UPDATE cdc.change_tables SET start_lsn = ? WHERE capture_instance = ?", mark, instance);
            assertThat(changes()).isEmpty();
            assertThat(changes(3, lsn, lsn, instance)).isEmpty();
        }
    }

    @OnEveryTarget
    void badArgumentsAndUntrackedTablesAreNamed() {
        assertError(50012, () -> changes(4));
        assertError(50012, () -> changes(3, Lsn.ZERO));
        assertError(50011, () -> target.call("ChangeStreaming_Changes", "dbo.BusinessRequestFlowEventType"));
        assertError(50011, () -> target.call("ChangeStreaming_Changes", "dbo.Nobody"));
        assertError(50012, () -> target.call("ChangeStreaming_Cuts", instance, Lsn.ZERO, Lsn.MAX, 0));
        assertError(50010, () -> target.call("ChangeStreaming_Cuts", "gone", Lsn.ZERO, Lsn.MAX, 1));
    }

    @OnEveryTarget
    void cutsHoldWholeTransactions() throws SQLException {
        List<Lsn> lsn = move("A", "B", "C", "D", "E");

        assertThat(cuts(Lsn.ZERO, Lsn.MAX, 3)).containsExactly(lsn.get(1) + " 4", lsn.get(3) + " 4", lsn.get(4) + " 2");
        assertThat(cuts(lsn.get(1), lsn.get(2), 1)).containsExactly(lsn.get(1) + " 2", lsn.get(2) + " 2");
        assertThat(cuts(lsn.get(4).next(), Lsn.MAX, 3)).isEmpty();
    }

    @OnEveryTarget
    void theJsonFormHasOneObjectForEachRow() throws SQLException, IOException {
        target.execute("UPDATE dbo.Person SET Department = N'R&D \"East\"' WHERE PersonID = 6");
        target.awaitCapture();

        List<SqlRow> rows = target.call("ChangeStreaming", "dbo.Person");

        assertThat(rows).hasSize(2);
        ObjectNode after = (ObjectNode) new ObjectMapper().readTree(rows.get(1).show("Json"));
        assertThat(after.remove("__$commit_time").asText()).matches("\\d{4}-\\d\\d-\\d\\dT.*");
        assertThat(after).hasToString("""
                {"__$operation":"after update","PersonID":6,"Department":"R&D \\"East\\"","Title":null}""");
    }

    /** Moves one person through departments, a transaction each, and gives the commit LSNs. */
    private List<Lsn> move(String... departments) throws SQLException {
        for (String department : departments) {
            target.query("UPDATE dbo.Person SET Department = ? WHERE PersonID = 1", department);
        }
        target.awaitCapture();
        List<Lsn> all = changes().stream()
                .map(row -> row.lsn("__$start_lsn"))
                .distinct()
                .toList();
        return all.subList(all.size() - departments.length, all.size());
    }

    private void shipment(Lsn lsn, String state) throws SQLException {
        target.execute("""
                INSERT INTO dbo.ChangeStreaming_Shipments (TableId, FromLsn, ToLsn, ShipmentId, Shape, State, ChangeCount,
                    FirstCommit, LastCommit, Sends, CreatedAt, SentAt, Revision)
                SELECT TableId, %s, %<s, '%<s', '', '%s', 1, '2027-01-01', '2027-01-01', 1, '2027-01-01', '2027-01-01', 0
                FROM dbo.ChangeStreaming_Tables""".formatted(lsn, state));
    }

    private List<SqlRow> changes(Object... rest) throws SQLException {
        return target.call(
                "ChangeStreaming_Changes",
                Stream.concat(Stream.of("dbo.Person"), Stream.of(rest)).toArray());
    }

    private String departments(Object... rest) throws SQLException {
        return changes(rest).stream()
                .filter(row -> row.get("__$operation").equals(4))
                .map(row -> row.show("Department"))
                .collect(joining());
    }

    private List<String> cuts(Lsn from, Lsn to, int rows) throws SQLException {
        return target.call("ChangeStreaming_Cuts", instance, from, to, rows).stream()
                .map(row -> row.show("LastLsn", "ChangeRows"))
                .toList();
    }
}
