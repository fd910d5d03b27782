package moverwatch.contract;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import moverwatch.schema.Installer;

/** Holds the sandbox's capture to what SQL Server records. */
class CaptureContractTest {
    @OnEveryTarget
    void anUpdateOfAUniqueColumnIsAllDeletesAndThenAllInserts(Target target) throws SQLException {
        target.assume(Capability.DEFERRED_UPDATES);
        target.execute(
                "CREATE TABLE dbo.Seat (Id int PRIMARY KEY, Desk int UNIQUE); INSERT INTO dbo.Seat VALUES (1, 1), (2, 2)");
        target.track("dbo.Seat", "Desk");
        target.execute("UPDATE dbo.Seat SET Desk = Desk + 10");
        target.awaitCapture();

        assertThat(target.call("ChangeStreaming_Changes", "dbo.Seat"))
                .extracting(row -> row.show("__$operation", "Id", "Desk"))
                .containsExactly("1 1 1", "1 2 2", "2 1 11", "2 2 12");
    }

    @OnEveryTarget
    void largeValuesAreLeftOutOfBeforeImagesAndComputedOnesAlways(Target target) throws SQLException {
        target.assume(Capability.NULL_BEFORE_IMAGES);
        new Installer(target.database()).install();
        target.execute("""
                CREATE TABLE dbo.Notes (Id int PRIMARY KEY, Size int, Body nvarchar(max), Old ntext, Twice AS (Id * 2));
                EXEC sys.sp_cdc_enable_table @source_schema = N'dbo', @source_name = N'Notes', @role_name = NULL
                GO
                INSERT INTO dbo.Notes (Id, Size, Body, Old) VALUES (1, 1, N'a', N'old');
                UPDATE dbo.Notes SET Size = 2;
                UPDATE dbo.Notes SET Body = N'b';
                DELETE FROM dbo.Notes""");
        target.awaitCapture();

        assertThat(target.call("ChangeStreaming_Changes", "dbo.Notes"))
                .extracting(row -> row.show("__$operation", "Body", "Old", "Twice"))
                .containsExactly(
                        "2 a old null",
                        "3 null null null",
                        "4 a old null",
                        "3 a null null",
                        "4 b old null",
                        "1 b null null");
    }

    @OnEveryTarget
    void lsnsFollowCommitOrder(Target target) throws SQLException {
        target.track("dbo.Person", "Department");
        try (Connection slow = target.dataSource().getConnection();
                Statement statement = slow.createStatement()) {
            slow.setAutoCommit(false);
            statement.execute("UPDATE dbo.Person SET Department = 'began first' WHERE PersonID = 1");
            target.execute("UPDATE dbo.Person SET Department = 'ended first' WHERE PersonID = 2");
            slow.commit();
        }
        target.awaitCapture();

        assertThat(target.call("ChangeStreaming_Changes", "dbo.Person"))
                .extracting(row -> row.get("PersonID"))
                .containsExactly(2, 2, 1, 1);
    }

    @OnEveryTarget
    void valuesKeepTheirTypes(Target target) throws SQLException {
        target.execute("""
                CREATE TABLE dbo.Kinds (Id int PRIMARY KEY, A bit, B bigint, C decimal(38, 10), D float, E money, F date,
                    G time(3), H datetime2(6), I datetimeoffset(3), J uniqueidentifier, K varbinary(4), L nchar(3), M real)""");
        target.track("dbo.Kinds", "A", "B", "C", "D", "E", "F", "G", "H", "I", "J", "K", "L", "M");
        target.execute("""
                INSERT INTO dbo.Kinds VALUES (1, 1, -9007199254740993, 0.0000000001, 0.1, 12.3456, '0001-01-01', '10:00:00',
                    '2027-03-14 02:30:00.123456', '2027-01-01 10:00:00+05:45', '6F9619FF-8B86-D011-B42D-00C04FC964FF', 0x00FF80, N'é', 0.1)""");
        target.awaitCapture();

        List<Object> captured =
                target.call("ChangeStreaming_Changes", "dbo.Kinds").getFirst().values();
        assertThat(captured.subList(5, captured.size()))
                .containsExactlyElementsOf(
                        target.query("SELECT * FROM dbo.Kinds").getFirst().values());
    }

    @OnEveryTarget
    void clrTypesComeAsText(Target target) throws SQLException {
        target.assume(Capability.CLR_TYPES);
        target.execute("CREATE TABLE dbo.Org (Id int PRIMARY KEY, Node hierarchyid)");
        target.track("dbo.Org", "Node");
        target.execute("INSERT INTO dbo.Org VALUES (1, '/1/2/')");
        target.awaitCapture();

        assertThat(target.call("ChangeStreaming_Changes", "dbo.Org").getFirst().get("Node"))
                .isEqualTo("/1/2/");
    }
}
