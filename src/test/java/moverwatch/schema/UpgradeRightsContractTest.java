package moverwatch.schema;

import static moverwatch.contract.Errors.assertProblem;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import moverwatch.base.Code;
import moverwatch.contract.Capability;
import moverwatch.contract.OnEveryTarget;
import moverwatch.contract.ServerTarget;
import moverwatch.contract.Target;
import moverwatch.db.Database;
import moverwatch.testing.Job;
import org.junit.jupiter.api.io.TempDir;

/** Upgrades on a site whose daemon has only the role's rights. */
class UpgradeRightsContractTest {
    @TempDir
    Path dir;

    @OnEveryTarget
    void theDaemonWaitsForTheScriptWhichMayRunTwiceAndThenNoMoverIsLost(Target target) throws Exception {
        target.assume(Capability.T_SQL);
        VersionOne stored = VersionOne.storedOn(target);
        ServerTarget.Login login = memberOfTheRole(target);
        Job job = stored.job(dir);
        job.connectThrough(login.dataSource());
        List<Object> before = stored.contents();

        assertProblem(Code.SCHEMA_TOO_OLD, new Installer(new Database(login.dataSource()))::install)
                .hasMessageContaining("run `setup-sql` again");
        job.cycle();
        assertThat(stored.contents()).isEqualTo(before);

        String script = SetupScript.of(job.config(), login.name());
        target.execute(script);
        target.execute(script);
        target.execute("UPDATE dbo.ChangeStreaming_Install SET Paused = 0");
        UpgradeContractTest.settle(job);

        assertThat(job.inbox()).containsExactlyInAnyOrder(11, 12, 15, 16, 17, 18, 19);
        assertOnlyTodaysProcedures(target);
    }

    @OnEveryTarget
    void anUpgradeByAnOwnerKeepsGrantsAndGivesTheRoleTheNewObjects(Target target) throws Exception {
        target.assume(Capability.T_SQL);
        VersionOne.storedOn(target);
        var member = new Installer(new Database(memberOfTheRole(target).dataSource()));
        ServerTarget.Login reader = ((ServerTarget) target).newLogin();
        target.execute("CREATE USER %1$s FOR LOGIN %1$s; GRANT EXECUTE ON dbo.ChangeStreaming TO %1$s"
                .formatted(reader.name()));

        new Installer(target.database()).install();

        member.requireCurrent();
        member.tryRights();
        assertThat(new Database(reader.dataSource())
                        .<Integer>with(handle -> handle.select(
                                        "SELECT HAS_PERMS_BY_NAME('dbo.ChangeStreaming', 'OBJECT', 'EXECUTE')")
                                .mapTo(int.class)
                                .one()))
                .isOne();
        assertOnlyTodaysProcedures(target);
    }

    @OnEveryTarget
    void aProcedureIsReplacedWhenItsDigestDiffers(Target target) throws Exception {
        target.assume(Capability.T_SQL);
        target.track("dbo.Person", "Department");
        target.execute("""
                ALTER PROCEDURE dbo.ChangeStreaming_Changes @table nvarchar(600) AS SELECT 1 AS Stale
                GO
                UPDATE dbo.ChangeStreaming_Procedures SET Digest = N'other' WHERE ProcedureName = N'ChangeStreaming_Changes'""");
        assertThat(target.call("ChangeStreaming_Changes", "dbo.Person")).hasSize(1);

        new Installer(target.database()).install();

        assertThat(target.call("ChangeStreaming_Changes", "dbo.Person")).isEmpty();
    }

    @OnEveryTarget
    void theScriptFinishesAHalfDoneInstallAndRefusesANewerSchema(Target target) throws Exception {
        target.assume(Capability.T_SQL);
        String tables = VersionOne.file("tables.sql");
        target.execute(tables.substring(0, tables.indexOf("-- One table's changes")));
        String script = SetupScript.of(new Job(target, dir).config(), null);

        target.execute(script);
        new Installer(target.database()).requireCurrent();

        target.execute("INSERT INTO dbo.ChangeStreaming_Schema VALUES (999)");
        // The refusal turns its session off, so it gets one of its own.
        Map<String, String> own = target.environment();
        try (Connection session = DriverManager.getConnection(
                        own.get("MOVERWATCH_SQL_URL"),
                        own.get("MOVERWATCH_SQL_USER"),
                        own.get("MOVERWATCH_SQL_PASSWORD"));
                Statement statement = session.createStatement()) {
            assertThatThrownBy(() -> {
                        statement.execute(script.substring(0, script.indexOf("\nGO\n")));
                        while (statement.getMoreResults() || statement.getUpdateCount() != -1) {
                            statement.clearWarnings();
                        }
                    })
                    .hasMessageContaining("Run the newer moverwatch");
        }
        assertThatThrownBy(() -> target.execute(UpgradeScript.upgrade()))
                .hasMessageContaining("Run the newer moverwatch");
    }

    @OnEveryTarget
    void aScriptWithABatchThatDoesNotCompileLeavesAllAsItWas(Target target) throws Exception {
        target.assume(Capability.T_SQL);
        VersionOne stored = VersionOne.storedOn(target);
        List<Object> before = stored.contents();
        String broken = UpgradeScript.upgrade().replace("\nCOMMIT;", "\n" + TSql.batch("SELECT FROM") + "\nCOMMIT;");

        assertThatThrownBy(() -> target.execute(broken)).hasMessageContaining("syntax");

        assertThat(stored.contents()).isEqualTo(before);
    }

    /** With the rights on our objects that version 1's script gave. */
    private static ServerTarget.Login memberOfTheRole(Target target) throws IOException, SQLException {
        ServerTarget.Login login = ((ServerTarget) target).newLogin();
        target.execute("CREATE ROLE moverwatch; CREATE USER %1$s FOR LOGIN %1$s; ALTER ROLE moverwatch ADD MEMBER %1$s"
                .formatted(login.name()));
        for (String table : created("tables.sql")) {
            String rights = table.equals(SchemaObject.VERSIONS) ? "SELECT" : "SELECT, INSERT, UPDATE, DELETE";
            target.execute(new SchemaObject(table, rights).grant());
        }
        for (String procedure : created("procedures.sql")) {
            target.execute(new SchemaObject(procedure, "EXECUTE").grant());
        }
        return login;
    }

    private static void assertOnlyTodaysProcedures(Target target) throws SQLException {
        assertThat(target.query("SELECT LOWER(name) AS name FROM sys.procedures WHERE name LIKE 'ChangeStreaming%'"))
                .extracting(row -> row.show("name"))
                .containsExactlyInAnyOrderElementsOf(ProcedureFile.ALL.stream()
                        .map(file -> file.name().toLowerCase(Locale.ROOT))
                        .toList());
    }

    private static List<String> created(String file) throws IOException {
        return Pattern.compile("(?m)^CREATE (?:TABLE|PROCEDURE) dbo\\.(\\w+)")
                .matcher(VersionOne.file(file))
                .results()
                .map(found -> found.group(1))
                .toList();
    }
}
