package moverwatch.contract;

import static moverwatch.contract.Errors.assertError;
import static org.assertj.core.api.Assertions.assertThat;

import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import moverwatch.config.TableConfig;
import moverwatch.config.TableName;
import moverwatch.schema.Installer;
import moverwatch.schema.NameLists;
import moverwatch.schema.SetupScript;
import moverwatch.state.TrackedTable;
import moverwatch.state.TrackedTables;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.BeforeEach;

class EnableContractTest {
    private static final String THEIRS =
            "EXEC sys.sp_cdc_enable_table @source_schema = N'dbo', @source_name = N'Person',"
                    + " @role_name = NULL, @capture_instance = N'hr', @captured_column_list = N'PersonID, Department, Title'";

    @BeforeEach
    void install(Target target) {
        new Installer(target.database()).install();
    }

    @OnEveryTarget
    void anInstanceIsNotDroppedOnAnOutdatedLookAtItsTable(Target target) throws SQLException {
        String instance = target.track("dbo.Person", "Department");
        TrackedTables tables = new TrackedTables(target.database());
        TrackedTable seen =
                tables.add(new TrackedTable.Identity(new TableName("dbo", "Person"), 1, Map.of(), null), null);
        TrackedTable current = tables.save(seen);

        assertError(
                50024,
                () -> target.call("ChangeStreaming_Disable", "dbo.Person", instance, seen.id(), seen.revision()));
        assertThat(target.query("SELECT capture_instance FROM cdc.change_tables"))
                .hasSize(1);

        target.call("ChangeStreaming_Disable", "dbo.Person", instance, current.id(), current.revision());
        assertThat(target.query("SELECT capture_instance FROM cdc.change_tables"))
                .isEmpty();
    }

    @OnEveryTarget
    void capturesTheKeyAndTheNamedColumnsOnce(Target target) throws SQLException {
        String instance = target.track("dbo.Person", "title", "DEPARTMENT");
        target.call("ChangeStreaming_Enable", "[dbo].[Person]", "[Department],[Title],[PersonID]");

        assertThat(instance).startsWith("moverwatch_");
        assertThat(captured(target))
                .containsExactly(instance + " PersonID", instance + " Department", instance + " Title");
    }

    @OnEveryTarget
    void otherColumnsGetASecondInstanceButNoThird(Target target) throws SQLException {
        String first = target.track("dbo.Person", "Department", "Title");
        String second = target.track("dbo.Person", "Department");

        assertError(50021, () -> target.track("dbo.Person", "Email")).hasMessageContaining("two capture instances");
        target.call("ChangeStreaming_Disable", "dbo.Person", first);
        target.call("ChangeStreaming_Disable", "dbo.Person", first);
        assertThat(captured(target)).containsExactly(second + " PersonID", second + " Department");
    }

    @OnEveryTarget
    void someoneElsesInstanceIsReusedAndNeverDropped(Target target) throws SQLException {
        target.execute(THEIRS);

        assertThat(target.track("dbo.Person", "Department")).isEqualTo("hr");
        assertError(50023, () -> target.call("ChangeStreaming_Disable", "dbo.Person", "hr"));
        assertThat(captured(target)).containsExactly("hr PersonID", "hr Department", "hr Title");
    }

    @OnEveryTarget
    void anInstanceIsOursByItsOwnSpellingAndNotByTheCallers(Target target) throws SQLException {
        target.execute(THEIRS.replace("N'hr'", "N'MoverWatch_hr'"));
        String ours = target.track("dbo.Person", "Email");

        assertError(50023, () -> target.call("ChangeStreaming_Disable", "dbo.Person", "moverwatch_hr"));
        target.call("ChangeStreaming_Disable", "dbo.Person", ours.toUpperCase(Locale.ROOT));

        assertThat(target.query("SELECT capture_instance FROM cdc.change_tables"))
                .extracting(row -> row.get("capture_instance"))
                .containsExactly("MoverWatch_hr");
    }

    @OnEveryTarget
    void anInstancesNameFollowsFromItsTableAndColumns(Target target) throws SQLException {
        // The first 31 bits after the sign of the SHA-256 of "1,6".
        assertThat(target.track("dbo.Person", "Department"))
                .isEqualTo(
                        "moverwatch_" + target.catalog("dbo.Person").getFirst().objectId() + "_969838552");
    }

    @OnEveryTarget
    void whatCdcCannotCaptureIsRefusedWithTheReason(Target target) throws SQLException {
        target.execute("CREATE TABLE dbo.Heap (A int); CREATE TABLE dbo.Sums (Id int PRIMARY KEY, Twice AS (Id * 2))");

        assertError(50022, () -> target.track("dbo.Nobody", "A"))
                .hasMessageContaining("no such table, or this login cannot see it");
        assertError(50022, () -> target.track("dbo.Person", "Departement"))
                .hasMessageContaining("no column [Departement]");
        assertError(50022, () -> target.track("dbo.Person", "a]; DROP TABLE dbo.Person --"));
        assertError(50022, () -> target.track("dbo.Heap", "A")).hasMessageContaining("no primary key");
        assertError(50022, () -> target.track("dbo.Sums", "Twice")).hasMessageContaining("computed");
        assertError(50012, () -> target.call("ChangeStreaming_Enable", "dbo.Person", "Department"));
        assertError(50022, () -> target.call("ChangeStreaming_Enable", "dbo.Person", "Department,[Title]"))
                .hasMessageContaining("no column Department,[Title]");
        assertThat(target.query("SELECT capture_instance FROM cdc.change_tables"))
                .isEmpty();
    }

    @OnEveryTarget
    void aLargeColumnIsRefusedWhileItWouldBreakTheApplicationsWrites(Target target) throws SQLException {
        if (target instanceof SandboxTarget) {
            target.controls().textLimit(65_536);
        } else {
            // The option is the whole server's, so the test does not set it.
            Assumptions.assumeTrue(
                    target.query("SELECT 1 AS lifted FROM sys.configurations"
                                    + " WHERE name = 'max text repl size (B)' AND CAST(value_in_use AS int) = -1")
                            .isEmpty(),
                    "The limit is lifted");
        }
        target.execute("CREATE TABLE dbo.Notes (Id int PRIMARY KEY, Body nvarchar(max), Old ntext, Tree xml)");

        for (String column : List.of("Body", "Old", "Tree")) {
            assertError(50020, () -> target.track("dbo.Notes", column))
                    .hasMessageContaining("'max text repl size', -1");
        }
        target.call("ChangeStreaming_Enable", "dbo.Notes", "[Body]", true);
        assertThat(target.query("SELECT capture_instance FROM cdc.change_tables"))
                .hasSize(1);
    }

    @OnEveryTarget
    void namesWithSpacesDotsAndCommasStayNames(Target target) throws SQLException {
        roundTrip(target, new TableName("HR data", "Jobs, all"), "Cost. centre, 100%");
    }

    @OnEveryTarget
    void namesWithBracketsAndApostrophesStayNames(Target target) throws SQLException {
        target.assume(Capability.ANY_NAME);
        roundTrip(target, new TableName("a]", "b],[c's"), "x],[Other");
    }

    private static void roundTrip(Target target, TableName table, String column) throws SQLException {
        target.execute("CREATE SCHEMA " + TableName.quote(table.schema()) + "\nGO\nCREATE TABLE " + table.quoted()
                + " (Id int PRIMARY KEY, Other int, " + TableName.quote(column) + " int)");
        target.execute(SetupScript.enable(new TableConfig(table, List.of(column), List.of(), false, true)));
        target.execute("INSERT INTO " + table.quoted() + " VALUES (1, 2, 3)");
        target.awaitCapture();

        assertThat(target.captured(table.quoted()))
                .extracting(each -> each.split(" ", 2)[1])
                .containsExactly("Id", column);
        SqlRow row = target.call(
                        "ChangeStreaming_Changes",
                        table.quoted(),
                        1,
                        Target.Null.LSN,
                        Target.Null.LSN,
                        null,
                        NameLists.columns(List.of(column)))
                .getFirst();
        assertThat(row.columns()).hasSize(6);
        assertThat(row.get(column)).isEqualTo(3);
        assertThat(target.call("ChangeStreaming", table.quoted()).getFirst().show("Json"))
                .contains(column.replace('.', '\u2024'));
    }

    private static List<String> captured(Target target) {
        return target.captured("dbo.Person");
    }
}
