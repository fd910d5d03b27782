package moverwatch.detect;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import moverwatch.base.Code;
import moverwatch.contract.OnEveryTarget;
import moverwatch.operate.Overview;
import moverwatch.testing.Job;
import moverwatch.testing.OnSite;
import org.junit.jupiter.api.BeforeEach;

/** No edit of the config lets a change pass unjudged. */
class ConfigEditsContractTest extends OnSite {
    private static final String PERSON = table("dbo.Person", "Department");
    private static final String CONTRACT = table("dbo.Contract", "Department");
    private static final String MOVERS = "{'name': 'movers'}";

    @BeforeEach
    void addASecondTable() throws Exception {
        job.sql("CREATE TABLE dbo.Contract (ContractID int PRIMARY KEY, Department nvarchar(50))")
                .sql("INSERT INTO dbo.Contract VALUES (101, 'Sales'), (102, 'Sales')")
                .write("rules/movers.kql", "Changes | where Operation == 'update' | project ChangeId, Subject = RowKey")
                .write(
                        "rules/leavers.kql",
                        "Changes | where Operation == 'delete' | project ChangeId, Subject = RowKey");
    }

    private Job configure(String tables, String... rules) throws IOException {
        return job.configure(tables + ", \"startAt\": \"earliest\", \"interval\": \"1s\", \"rules\": ["
                + String.join(",", rules).replace('\'', '"') + "]");
    }

    private Job moveContract(int id) throws SQLException {
        return job.sql("UPDATE dbo.Contract SET Department = 'Legal' WHERE ContractID = " + id);
    }

    @OnEveryTarget
    void aTableThatWasTakenOutAndPutBackIsJudgedForTheTimeBetween() throws Exception {
        configure(tables(PERSON, CONTRACT), MOVERS).start();
        configure(tables(PERSON), MOVERS).run();
        assertThat(moveContract(101).move(2, "Legal").run().inbox()).containsExactly(2);

        configure(tables(PERSON, CONTRACT), MOVERS);

        assertThat(job.move(4, "Legal").run().run().inbox()).containsExactlyInAnyOrder(2, 101, 4);
        assertThat(job.attention()).isEmpty();
    }

    @OnEveryTarget
    void aTableThatIsAddedWithHistoryHasAllOfItJudged() throws Exception {
        configure(tables(PERSON), MOVERS).start();
        job.sql("EXEC sys.sp_cdc_enable_table @source_schema = N'dbo', @source_name = N'Contract', @role_name = NULL");
        moveContract(101).move(2, "Legal").run();

        configure(tables(PERSON, CONTRACT), MOVERS);

        assertThat(job.start().inbox()).containsExactly(2, 101);
    }

    @OnEveryTarget
    void aRuleThatIsAddedWhileATableLagsJudgesWhatThatHasYetToShip() throws Exception {
        configure(tables(PERSON, CONTRACT)).start();
        configure(tables(PERSON, table("dbo.Contract", "Departmnet")));
        assertThat(moveContract(101).move(2, "Legal").cycle().codes()).contains(Code.COLUMN_UNKNOWN);

        configure(tables(PERSON, CONTRACT), MOVERS);

        assertThat(job.run().inbox()).containsExactly(101);
    }

    @OnEveryTarget
    void aBrokenRuleThatMadeWayForAnotherGoesOnFromWhereItStoodWhenItReturns() throws Exception {
        String leavers = "{'name': 'leavers', 'eventType': 'Person Leaver'}";
        configure(tables(PERSON), MOVERS).start();
        job.write("rules/broken.kql", "Changes | wher true");
        configure(tables(PERSON), "{'name': 'movers', 'query': 'rules/broken.kql'}");
        job.move(2, "Legal").sql("DELETE FROM dbo.Person WHERE PersonID = 5").cycle();
        assertThat(job.attention()).containsExactly("Rule movers: blocked RULE_INVALID");

        configure(tables(PERSON), leavers).move(4, "Legal").run();
        job.clock.advance(Duration.ofDays(2));
        assertThat(job.run().inbox())
                .as("the new rule is not the old one renamed")
                .isEmpty();
        assertThat(Overview.of(job.config(), job.wiring())
                        .figures()
                        .orElseThrow()
                        .parked())
                .map(Overview.Parked::rule)
                .containsExactly("movers");

        assertThat(configure(tables(PERSON), leavers, MOVERS).run().inbox()).containsExactly(2, 4);
    }

    @OnEveryTarget
    void aRuleThatIsRenamedWhileOneOfItsTablesIsOutKeepsItsBacklogThere() throws Exception {
        configure(tables(PERSON, CONTRACT), MOVERS).start();
        job.write("rules/broken.kql", "Changes | wher true");
        configure(tables(PERSON, CONTRACT), "{'name': 'movers', 'query': 'rules/broken.kql'}");
        moveContract(101).cycle();
        String renamed = "{'name': 'renamed', 'query': 'rules/movers.kql'}";
        configure(tables(PERSON), renamed).run();

        assertThat(configure(tables(PERSON, CONTRACT), renamed).run().inbox()).containsExactly(101);
    }

    @OnEveryTarget
    void aRuleWhoseNameChangesOnlyInCaseIsTheSameRule() throws Exception {
        configure(tables(PERSON), MOVERS).start();
        configure(tables(PERSON), "{'name': 'MOVERS', 'query': 'rules/movers.kql'}");

        assertThat(job.move(2, "Legal").run().move(4, "Legal").run().inbox()).containsExactly(2, 4);
    }

    @OnEveryTarget
    void aRuleGoesOnWithoutANewTableThatIsMistyped() throws Exception {
        configure(tables(PERSON), MOVERS).start();
        configure(tables(PERSON, table("dbo.Contrakt", "Department")), MOVERS).move(2, "Legal");

        stoppedBy(Code.TABLE_UNKNOWN);

        assertThat(job.inbox()).containsExactly(2);
        assertThat(job.attention())
                .containsExactly("Table dbo.Contrakt: blocked TABLE_UNKNOWN", "Rule movers: waiting START");
        configure(tables(PERSON, CONTRACT), MOVERS).start();
        assertThat(moveContract(101).run().inbox()).containsExactly(2, 101);
        assertThat(job.attention()).isEmpty();
    }

    @OnEveryTarget
    void aRuleGoesOnWithoutANewTableThatWaitsForTheDba() throws Exception {
        configure(tables(PERSON), MOVERS).start().move(2, "Legal");
        target.controls().leastPrivilege(true);
        configure(tables(PERSON, CONTRACT), MOVERS).cycle();

        assertThat(job.inbox()).containsExactly(2);
        assertThat(job.attention()).hasSize(2).anyMatch(line -> line.startsWith("Table dbo.Contract: blocked"));
    }

    @OnEveryTarget
    void aRuleWaitsForATableThatStopsAfterItHasStartedAndSaysWhich() throws Exception {
        configure(tables(PERSON, CONTRACT), MOVERS).start();
        configure(tables(PERSON, table("dbo.Contract", "Departmnet")), MOVERS);
        moveContract(101).move(2, "Legal").cycle();

        assertThat(job.attention())
                .containsExactly("Table dbo.Contract: blocked COLUMN_UNKNOWN", "Rule movers: waiting TABLE");
        assertThat(configure(tables(PERSON, CONTRACT), MOVERS).run().inbox()).containsExactlyInAnyOrder(2, 101);
    }
}
