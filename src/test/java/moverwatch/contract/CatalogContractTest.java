package moverwatch.contract;

import static moverwatch.contract.Errors.assertError;
import static org.assertj.core.api.Assertions.assertThat;

import java.sql.SQLException;
import java.time.Duration;
import java.time.LocalDateTime;
import java.util.List;
import moverwatch.change.Lsn;
import moverwatch.schema.Installer;

class CatalogContractTest {
    private static final String PACIFIC = "Pacific Standard Time";

    @OnEveryTarget
    void describesColumnsAndInstancesOfTablesNamedInAnyCase(Target target) throws SQLException {
        target.execute("""
                CREATE TABLE dbo.Job (Site nvarchar(5) NOT NULL, JobID int NOT NULL, Notes nvarchar(max), Next AS (JobID + 1),
                    PRIMARY KEY (JobID, Site))""");
        String instance = target.track("dbo.Person", "Department");
        assertThat(target.call("ChangeStreaming_Catalog", "[dbo].[Person]"))
                .allMatch(row -> row.get("NewestLsn") == null);
        target.execute("UPDATE dbo.Person SET Department = N'Legal' WHERE PersonID = 1");
        target.awaitCapture();

        List<SqlRow> rows = target.call("ChangeStreaming_Catalog", "[DBO].[person],[dbo].[Nobody],[dbo].[JOB]");

        assertThat(rows)
                .filteredOn(row -> row.get("TableName").equals("Job")
                        && row.get("IsComputed").equals(false))
                .extracting(row -> row.show(
                        "SchemaName", "Instance", "ColumnName", "ColumnId", "TypeName", "MaxLength", "KeyOrdinal"))
                .containsExactly(
                        "dbo null Site 1 nvarchar 10 2",
                        "dbo null JobID 2 int 4 1",
                        "dbo null Notes 3 nvarchar -1 null");
        assertThat(rows)
                .filteredOn(row -> row.get("IsComputed").equals(true))
                .extracting(row -> row.get("ColumnName"))
                .containsExactly("Next");
        List<SqlRow> captured = rows.stream()
                .filter(row -> instance.equals(row.get("Instance")))
                .toList();
        assertThat(captured)
                .extracting(row -> row.show(
                        "TableName", "ColumnName", "ColumnId", "ColumnOrdinal", "TypeName", "MaxLength", "Readable"))
                .containsExactly("Person PersonID 1 1 int 4 true", "Person Department 6 2 nvarchar 512 true");
        SqlRow first = captured.get(0);
        assertThat(first.lsn("NewestLsn"))
                .isGreaterThan(first.lsn("StartLsn"))
                .isEqualTo(target.call("ChangeStreaming_Changes", "dbo.Person")
                        .get(0)
                        .lsn("__$start_lsn"));
        assertThat(first.get("InstanceCreated")).isInstanceOf(LocalDateTime.class);
    }

    @OnEveryTarget
    void aColumnThatIsDroppedAndAddedAgainHasANewIdAndReadsNull(Target target) throws SQLException {
        target.assume(Capability.SCHEMA_CHANGES);
        target.track("dbo.Person", "Department", "Title");
        target.execute("""
                ALTER TABLE dbo.Person DROP COLUMN Title
                ALTER TABLE dbo.Person ADD Title nvarchar(20)
                ALTER TABLE dbo.Person ALTER COLUMN Department nvarchar(400) NULL
                GO
                UPDATE dbo.Person SET Department = N'%s', Title = N'Head' WHERE PersonID = 1""".formatted("x".repeat(300)));
        target.awaitCapture();

        assertThat(target.call("ChangeStreaming_Catalog", "[dbo].[Person]"))
                .filteredOn(row -> row.get("ColumnName").equals("Title"))
                .extracting(row -> row.get("ColumnId"))
                .containsExactly(10, 7);
        assertThat(target.call("ChangeStreaming_Changes", "dbo.Person"))
                .extracting(row -> row.show("Department", "Title"))
                .containsExactly("Sales null", "x".repeat(300) + " null");
    }

    @OnEveryTarget
    void reportsOnTheDatabase(Target target) throws SQLException {
        target.track("dbo.Person", "Department");

        SqlRow row = target.call("ChangeStreaming_Database", (Object) null).get(0);

        assertThat(row.lsn("MaxLsn")).isEqualTo(target.maxLsn()).isGreaterThanOrEqualTo(row.lsn("MinLsn"));
        LocalDateTime newest =
                ((LocalDateTime) row.get("MaxLsnTime")).minusMinutes((Integer) row.get("UtcOffsetMinutes"));
        assertThat(Duration.between(newest, (LocalDateTime) row.get("UtcNow")).abs())
                .isLessThan(Duration.ofMinutes(5));
        assertThat(row.show("CanManage", "RetentionMinutes")).isEqualTo("true 4320");
        assertThat(row.show("RecoveryFork")).hasSize(36);
        assertThat(target.call("ChangeStreaming_Database", "India Standard Time")
                        .get(0)
                        .show("ZoneKnown", "UtcOffsetMinutes"))
                .isEqualTo("true 330");
    }

    @OnEveryTarget
    void anUnknownZoneIsNamedAsSuch(Target target) {
        target.assume(Capability.CATCHES_ALL_ERRORS);
        new Installer(target.database()).install();
        assertError(50012, () -> target.call("ChangeStreaming_Database", "Atlantis"))
                .hasMessageContaining("time zone");
    }

    @OnEveryTarget
    void timesFollowDaylightSaving(Target target) throws SQLException {
        String instance = target.track("dbo.Person");
        LocalDateTime winter = LocalDateTime.parse("2037-01-15T12:00");
        LocalDateTime summer = LocalDateTime.parse("2037-07-15T12:00");
        Lsn first = target.writeRaw(instance, winter, List.of());
        Lsn second = target.writeRaw(instance, summer, List.of());

        assertThat(target.call("ChangeStreaming_UtcOffset", winter, PACIFIC)
                        .get(0)
                        .values())
                .containsExactly(-480);
        assertThat(target.call("ChangeStreaming_UtcOffset", summer, PACIFIC)
                        .get(0)
                        .values())
                .containsExactly(-420);
        assertThat(lsnAt(target, summer.plusHours(7))).containsExactly(second, second);
        assertThat(lsnAt(target, summer.plusHours(7).plusSeconds(1))).containsExactly(null, second);
        assertThat(lsnAt(target, winter.plusHours(8))).startsWith(first);
        assertThat(lsnAt(target, winter.plusHours(8).plusSeconds(1))).startsWith(second);
        assertThat(lsnAt(target, winter.minusYears(30))).element(1).isNull();
    }

    private static List<Object> lsnAt(Target target, LocalDateTime utc) throws SQLException {
        return target.call("ChangeStreaming_LsnAt", utc, PACIFIC).get(0).values();
    }
}
