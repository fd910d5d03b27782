package moverwatch.config;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SqlWordsTest {
    private static SqlWords of(String text) {
        return new SqlWords(text.replace("ROW", "INSERT INTO Inbox VALUES (:subject, :eventJson)")
                .replace('~', '\n'));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ROW;",
                "DECLARE @p int; SET @p = :subject; SELECT @p = 1~ROW",
                "WITH t AS (SELECT 1 AS [delete]] update]) INSERT Inbox SELECT 'it''s an INSERT', t.[x] FROM t INNER MERGE JOIN u ON 1 = 1",
                "/* INSERT /* it's */ UPDATE */ -- DELETE~ROW",
                "DECLARE @t TABLE (a int); INSERT INTO @t SELECT 1; SELECT 1 AS a INTO #u; ROW",
                "INSERT INTO Inbox OUTPUT inserted.Id INTO Audit SELECT :subject",
                "IF EXISTS (SELECT 1 FROM Person) ROW",
                "MERGE INTO Inbox USING (SELECT 1 AS a) s ON 1 = 0 WHEN NOT MATCHED THEN INSERT VALUES (:subject);",
                "BEGIN TRANSACTION; ROW; COMMIT",
                "EXEC dbo.Raise :subject, :eventJson",
                "{call dbo.Raise(:subject, :eventJson)}"
            })
    void oneWriteThatComesLastIsAccepted(String text) {
        assertThat(of(text).insertFault()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ROW~insert Audit VALUES (1)",
                "ROW;~ROW",
                "ROW~UPDATE Person SET Seen = 1",
                "~DELETE FROM Inbox~ROW",
                "ROW~SELECT 1 AS a INTO #t",
                "ROW~EXEC dbo.Audit",
                "INSERT @t VALUES (1)~IF 1 = 0 ROW",
                "~WHILE @n < 2 ROW",
                "ROW~COMMIT",
                "BEGIN TRAN; ROW; COMMIT~COMMIT",
                "ROW~IF @@ROWCOUNT = 1 ROLLBACK",
                "~EXEC ('ROW; ROW')",
                "~EXEC sys.sp_executesql N'ROW'",
                "-- ROW~SELECT :subject, :eventJson"
            })
    void anythingElseIsRefusedWithItsLine(String text) {
        assertThat(of(text).insertFault()).map(SqlWords.Fault::line).contains(2L);
    }
}
