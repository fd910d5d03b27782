package moverwatch.cdc;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import java.util.stream.Stream;
import moverwatch.base.Code;
import moverwatch.config.TableName;
import moverwatch.contract.Capability;
import moverwatch.contract.OnEveryTarget;
import moverwatch.testing.OnSite;
import org.junit.jupiter.api.Tag;

/** Keys, names and widths. */
class AnyTableTest extends OnSite {
    @OnEveryTarget
    void aCompositeKeyOfTextAndNumbersNamesItsRowWithoutDoubt() throws Exception {
        job.sql(
                "CREATE TABLE dbo.Seat (Desk int NOT NULL, Site nvarchar(20) NOT NULL, Holder int, PRIMARY KEY (Site, Desk))");
        job.sql("INSERT INTO dbo.Seat VALUES (1, N'a\",2', 5)");
        track("dbo.Seat", "Holder")
                .start()
                .sql("UPDATE dbo.Seat SET Holder = 6")
                .sql("UPDATE dbo.Seat SET Desk = 2")
                .run();
        assertThat(shipped("Holder")).containsExactly("update [\"a\\\",2\",1] 5>6", "update [\"a\\\",2\",2] 6>6");
    }

    @OnEveryTarget
    void namesWithPunctuationAndAnyLettersStayNames() throws Exception {
        assertShipped(
                new TableName("HR data", "Jobs: v1.2, 100% ?"),
                "Cost. centre",
                ":subject",
                "why?",
                "50%s",
                "Größe 部门",
                "a;--b",
                "{x}");
    }

    @OnEveryTarget
    void namesWithBracketsQuotesAnd128CharactersStayNames() throws Exception {
        target.assume(Capability.ANY_NAME);
        assertShipped(
                new TableName("a]'" + "s".repeat(125), "]".repeat(64) + "\"".repeat(64)),
                "x],[y",
                "it's",
                "\"q\"\\",
                "]".repeat(128),
                "ü".repeat(128),
                "'); DROP TABLE dbo.Person; --");
    }

    @OnEveryTarget
    @Tag("long")
    void aTableOfAThousandColumnsIsShippedWhole() throws Exception {
        String[] columns = IntStream.range(1, 1000).mapToObj(i -> "Column" + i).toArray(String[]::new);
        job.sql(Stream.of(columns)
                .map(name -> name + " smallint")
                .collect(joining(", ", "CREATE TABLE dbo.Wide (Id int PRIMARY KEY, ", ")")));
        track("dbo.Wide", columns).start();
        job.sql("INSERT INTO dbo.Wide (Id, Column1) VALUES (1, 1)")
                .sql("UPDATE dbo.Wide SET Column8 = 8, Column999 = 9")
                .run();

        var update = job.records().get(1);
        assertThat(update.json("After")).hasSize(1000);
        assertThat(update.json("ChangedColumns")).hasToString("[\"Column8\",\"Column999\"]");
        assertThat(update.json("Before").get("Column999").isNull()).isTrue();
    }

    @OnEveryTarget
    void aTableWithoutAKeyOrWithAHashedKeyIsRefusedAndLeftAlone() throws Exception {
        job.sql("CREATE TABLE dbo.Heap (Desk int)");
        track("dbo.Heap", "Desk");
        assertThat(stoppedBy(Code.TABLE_UNSUPPORTED)).contains("dbo.Heap has no primary key");

        job.configure(
                "\"tables\": [{\"name\": \"dbo.Person\", \"columns\": [\"Department\"], \"hash\": [\"PersonID\"]}]");
        assertThat(stoppedBy(Code.TABLE_UNSUPPORTED)).contains("PersonID of dbo.Person cannot be hashed");
        assertThat(instances()).isEmpty();
    }

    @OnEveryTarget
    void columnsWhoseNamesAloneWouldFillARecordAreRefused() throws Exception {
        String[] columns =
                IntStream.range(0, 700).mapToObj(i -> "c".repeat(58) + i).toArray(String[]::new);
        job.sql(Stream.of(columns)
                .map(name -> name + " bit")
                .collect(joining(", ", "CREATE TABLE dbo.Wide (Id int PRIMARY KEY, ", ")")));
        track("dbo.Wide", columns);
        assertThat(stoppedBy(Code.TABLE_UNSUPPORTED)).contains("64 KB", "List fewer columns");
    }

    /** Through a rule too, and into a message. */
    private void assertShipped(TableName name, String... columns) throws Exception {
        job.sql("CREATE SCHEMA " + TableName.quote(name.schema()));
        job.sql(Stream.of(columns)
                .map(column -> TableName.quote(column) + " int")
                .collect(joining(", ", "CREATE TABLE " + name.quoted() + " (Id int PRIMARY KEY, ", ")")));
        job.write("any.kql", "Changes | project ChangeId, Subject = RowKey");
        String rule = ", \"rules\": [{\"name\": \"any\", \"query\": \"any.kql\", \"eventType\": \"Person Mover\"}]";
        job.configure(tables(table(name.quoted(), columns)) + rule).start();
        job.sql("INSERT INTO " + name.quoted() + " VALUES (3" + ", 7".repeat(columns.length) + ")");

        assertThat(job.run().inbox()).containsExactly(3);
        var record = job.records().getFirst();
        assertThat(record.text("SourceTable")).isEqualTo(name.toString());
        assertThat(record.json("After").fieldNames())
                .toIterable()
                .hasSize(columns.length + 1)
                .contains(columns);

        job.configure(tables(table(name.quoted(), "no %s ?")) + rule);
        assertThat(stoppedBy(Code.COLUMN_UNKNOWN)).contains(name + " has no column no %s ?", columns[0]);
    }
}
