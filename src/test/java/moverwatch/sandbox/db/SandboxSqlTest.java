package moverwatch.sandbox.db;

import static moverwatch.contract.Errors.assertError;
import static org.assertj.core.api.Assertions.assertThat;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.InstantSource;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class SandboxSqlTest {
    private final SandboxDatabase database = SandboxDatabase.inMemory(InstantSource.system());
    private Connection connection;

    @BeforeEach
    void connect() throws SQLException {
        connection = database.dataSource().getConnection();
    }

    @AfterEach
    void close() {
        database.close();
    }

    @Test
    void splitsAtSemicolonsGoAndKeywordsButNotInsideTextOrComments() throws SQLException {
        List<SandboxSql.Result> results = SandboxSql.run(connection, """
                SET NOCOUNT ON; -- a comment; with 'a quote
                BEGIN TRAN
                UPDATE Person SET Title = N'it''s; SELECT
                GO
                x' WHERE PersonID < 3 /* DELETE; */
                INSERT INTO Person (PersonID) SELECT 70 UNION ALL SELECT 71
                COMMIT TRANSACTION\r
                go\r
                SELECT TOP 1 Title AS [a]]b], Active, ManagerPersonID FROM [dbo].[person] ORDER BY PersonID""");

        assertThat(results).extracting(SandboxSql.Result::updateCount).containsExactly(2L, 2L, 0L);
        assertThat(results.get(2).columns()).containsExactly("a]b", "Active", "ManagerPersonID");
        assertThat(results.get(2).rows().getFirst()).containsExactly("it's; SELECT\nGO\nx", "1", null);
    }

    @Test
    void aTransactionThatFailsOrIsLeftOpenIsRolledBack() throws SQLException {
        assertError(266, () -> SandboxSql.run(connection, "BEGIN TRAN; DELETE FROM Person"));
        assertError(2812, () -> SandboxSql.run(connection, "BEGIN TRAN; DELETE FROM Person; EXEC nothing; COMMIT"));

        assertThat(connection.getAutoCommit()).isTrue();
        assertThat(SandboxSql.run(connection, "SELECT * FROM Person").getFirst().rows())
                .hasSize(7);
    }

    @Test
    void takesASeriesAndAnInsertWithoutInto() throws SQLException {
        List<SandboxSql.Result> results = SandboxSql.run(connection, """
                INSERT Person (PersonID, Department)
                SELECT s.value, IIF(value % 2 = 0, N'Sales', N'Legal') FROM GENERATE_SERIES(1001, (1000 + 5)) AS s
                SELECT COUNT_BIG(*) FROM Person WHERE PersonID > 1000 AND Department = 'Legal'""");

        assertThat(results.getFirst().updateCount()).isEqualTo(5);
        assertThat(results.get(1).rows()).containsExactly(List.of("3"));
    }

    @Test
    void whatItLacksIsRefusedWithAnotherWay() {
        for (String text : List.of(
                "DECLARE @i int = 1",
                "WITH n AS (SELECT 70 AS i) INSERT INTO Person (PersonID) SELECT i FROM n",
                "SELECT TOP 9 1 FROM sys.all_objects")) {
            assertError(102, () -> SandboxSql.run(connection, text)).hasMessageContaining("GENERATE_SERIES");
        }
        assertError(102, () -> SandboxSql.run(connection, "UPDATE p SET Title = 'x' FROM Person p"))
                .hasMessageContaining("subquery");
    }

    @Test
    void aMisspeltArgumentIsRefusedWithTheRightNames() {
        assertError(8145, () -> SandboxSql.run(connection, "EXEC dbo.ChangeStreaming @tabel = 'Person'"))
                .hasMessageContaining("@table, @runmode");
    }

    @Test
    void empowerIdsCheckFindsTheNewestRowFirst() throws SQLException {
        List<SandboxSql.Result> results = SandboxSql.run(connection, """
                INSERT INTO dbo.BusinessRequestFlowEventInbox (BusinessRequestFlowEventTypeID, PersonID, InitiatorPersonID, EventJsonData)
                VALUES (1, 1, 999, '{"TimeGenerated":1}'), (1, 2, 999, '{}'), (1, 3, 999, '{"TimeGenerated":2}')
                SELECT * FROM dbo.BusinessRequestFlowEventInbox WHERE EventJsonData LIKE '%TimeGenerated%' ORDER BY 1 DESC""");

        assertThat(results.get(1).rows()).extracting(row -> row.get(2)).containsExactly("3", "1");
    }
}
