package moverwatch.sandbox.db;

import static moverwatch.contract.Errors.assertError;
import static org.assertj.core.api.Assertions.assertThat;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import moverwatch.cdc.Cdc;
import moverwatch.cdc.ServerFacts;
import moverwatch.change.Lsn;
import moverwatch.db.Database;
import moverwatch.schema.Installer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ControlsTest {
    private Instant now = Instant.parse("2027-03-14T09:00:00Z");
    private final SandboxDatabase database = SandboxDatabase.inMemory(() -> now);

    @BeforeEach
    void track() throws SQLException {
        new Installer(new Database(database.dataSource())).install();
        sql("EXEC ChangeStreaming_Enable 'Person', '[Department]'");
    }

    @AfterEach
    void close() {
        database.close();
    }

    @Test
    void aLaggingJobTakesOnlyWhatIsOldEnoughAndAStoppedOneNothing() throws SQLException {
        sql("EXEC sandbox.capture_lag 20");
        move("A");
        assertThat(changeRowsAfter(Duration.ofSeconds(19))).isZero();
        assertThat(changeRowsAfter(Duration.ofSeconds(1))).isEqualTo(2);

        sql("EXEC sys.sp_cdc_stop_job @job_type = N'capture'");
        String max = facts().maxLsn().toString();
        move("B");
        assertThat(changeRowsAfter(Duration.ofHours(1))).isEqualTo(2);
        assertThat(facts().maxLsn().toString()).isEqualTo(max);
        sql("EXEC sys.sp_cdc_start_job");
        assertThat(changeRowsAfter(Duration.ZERO)).isEqualTo(4);
    }

    @Test
    void markerRowsComeEveryFiveIdleMinutesAndOnDemand() throws SQLException {
        for (int minute = 0; minute <= 11; minute++) {
            changeRowsAfter(Duration.ofMinutes(minute == 0 ? 0 : 1));
        }
        sql("EXEC sandbox.idle_marker");
        database.capture();

        assertThat(sql("SELECT MINUTE(tran_end_time) FROM cdc.lsn_time_mapping WHERE tran_id = 0x00 ORDER BY start_lsn")
                        .rows())
                .hasToString("[[0], [5], [10], [11]]");
    }

    @Test
    void cleanupKeepsTheRetentionCountedFromTheNewestCommit() throws SQLException {
        sql("EXEC sandbox.retention 60");
        move("A");
        changeRowsAfter(Duration.ofMinutes(61));
        move("B");
        assertThat(changeRowsAfter(Duration.ofDays(9))).isEqualTo(4);

        sql("EXEC sandbox.cleanup");

        assertThat(sql("EXEC ChangeStreaming_Changes 'Person'").rows())
                .extracting(row -> row.get(6))
                .containsExactly("A", "B");
        assertThat(facts().minLsn().toString()).isEqualTo(facts().maxLsn().toString());
    }

    @Test
    void aNewInstanceShowsNullZeroOrAFutureStartUntilTheNextScan() throws SQLException {
        database.capture();
        String start = "SELECT sys.fn_cdc_get_min_lsn('hr')";
        List<String> shown = new ArrayList<>();
        for (String mode : List.of("null", "zero", "ahead")) {
            sql("EXEC sandbox.fresh_start '" + mode + "' EXEC sp_cdc_enable_table dbo, Person, hr");
            String early = sql(start).rows().getFirst().getFirst();
            shown.add(early != null && early.compareTo(facts().maxLsn().toString()) > 0 ? "ahead" : early);
            database.capture();
            assertThat(sql(start).rows().getFirst())
                    .containsExactly(facts().maxLsn().toString());
            sql("EXEC sp_cdc_disable_table dbo, Person, hr");
        }
        assertThat(shown).containsExactly(null, Lsn.ZERO.toString(), "ahead");
    }

    @Test
    void commitTimesAreOnTheServersClockAcrossDaylightSaving() throws SQLException {
        sql("EXEC sandbox.server_zone 'Pacific Standard Time', 0");
        move("A");
        now = now.plus(Duration.ofHours(1));
        move("B");
        database.capture();

        assertThat(sql("EXEC ChangeStreaming_Changes 'Person'").rows().stream()
                        .map(row -> row.get(4))
                        .distinct())
                .containsExactly("2027-03-14 01:00:00", "2027-03-14 03:00:00");
        assertThat(facts().zoneIsGuessed()).isTrue();
        assertThat(sql("SELECT SYSDATETIMEOFFSET()").rows()).hasToString("[[2027-03-14 03:00:00-07]]");
        assertThat(facts().maxLsnTime()).isEqualTo(now);
    }

    @Test
    void aLeastPrivilegeLoginIsCapturedButCannotManageOrReadWithoutAGrant() throws SQLException {
        String instance = sql("SELECT capture_instance FROM cdc.change_tables")
                .rows()
                .getFirst()
                .getFirst();
        sql("EXEC sandbox.least_privilege 1");
        move("A");

        assertThat(changeRowsAfter(Duration.ZERO)).isEqualTo(2);
        assertThat(facts().canManage()).isFalse();
        assertThat(new Installer(new Database(database.dataSource())).missing()).isEmpty();
        assertError(22904, () -> sql("EXEC ChangeStreaming_Enable 'Person', '[Title]'"));
        sql("EXEC sandbox.readable " + instance + ", 0");
        assertError(229, () -> sql("EXEC ChangeStreaming_Changes 'Person'"));
    }

    @Test
    void theRecoveryForkChangesOnRequest() throws SQLException {
        String before = facts().recoveryFork();
        sql("EXEC sandbox.new_recovery_fork");
        assertThat(facts().recoveryFork()).isNotEqualTo(before);
    }

    @Test
    void theTextLimitRejectsTheApplicationsLargeWrite() throws SQLException {
        sql("""
                EXEC sp_configure 'max text repl size', 10; RECONFIGURE
                CREATE TABLE Notes (Id int PRIMARY KEY, Body nvarchar(max))
                EXEC ChangeStreaming_Enable 'Notes', '[Body]', @accept_text_limit = 1
                INSERT INTO Notes VALUES (1, 'short')""");
        assertError(7139, () -> sql("UPDATE Notes SET Body = 'longer'"));
    }

    private void move(String department) throws SQLException {
        sql("UPDATE Person SET Department = '" + department + "' WHERE PersonID = 1");
    }

    private int changeRowsAfter(Duration wait) throws SQLException {
        now = now.plus(wait);
        database.capture();
        return sql("EXEC ChangeStreaming_Changes 'Person'").rows().size();
    }

    private ServerFacts facts() {
        return new Cdc(new Database(database.dataSource()), null).facts();
    }

    /** The last result, if there is one. */
    private SandboxSql.Result sql(String text) throws SQLException {
        try (Connection connection = database.dataSource().getConnection()) {
            return SandboxSql.run(connection, text).stream()
                    .reduce((earlier, later) -> later)
                    .orElse(null);
        }
    }
}
