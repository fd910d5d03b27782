package moverwatch.detect;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import moverwatch.base.Code;
import moverwatch.config.BuiltIns;
import moverwatch.contract.OnEveryTarget;
import moverwatch.contract.Target;
import moverwatch.sandbox.workspace.Fault;
import moverwatch.state.EventFilter;
import moverwatch.testing.Job;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Rules as they come, change and break, through the daemon. */
class RulesContractTest {
    private static final String TABLES =
            "\"tables\": [{\"name\": \"dbo.Person\", \"columns\": [\"Department\", \"Title\"]}]";
    private static final String EVERY_CHANGE = "Changes\n| project ChangeId, Subject = RowKey";
    private static final String MOVER = "{'name': 'department-change'}";

    private Job job;

    @BeforeEach
    void start(Target target, @TempDir Path dir) throws Exception {
        job = new Job(target, dir)
                .write("rules/r.kql", EVERY_CHANGE)
                .write(BuiltIns.RULE, BuiltIns.DIRECTIVE + BuiltIns.RULE)
                .configure(TABLES)
                .start();
    }

    private Job rules(String... entries) throws IOException {
        return job.configure(
                TABLES + ", \"rules\": [" + String.join(",", entries).replace('\'', '"') + "]");
    }

    private List<String> events(int person) {
        return job.wiring().reports().events(EventFilter.ofSubject("" + person), 10).stream()
                .map(event -> event.rule() + " " + event.eventType() + " " + event.state())
                .toList();
    }

    @OnEveryTarget
    void eachTypeIsRaisedOnceHoweverManyRulesMatch() throws Exception {
        rules(MOVER, "{'name': 'r'}", "{'name': 'other', 'query': 'rules/r.kql', 'eventType': 'Person Leaver'}");

        assertThat(job.move(2, "Legal").run().inbox()).containsExactly(2, 2);
        assertThat(events(2))
                .containsExactlyInAnyOrder("department-change Person Mover raised", "other Person Leaver raised");
    }

    @OnEveryTarget
    void aRuleAddedLaterFiresOnHistoryOnlyInAReplayThatDetects() throws Exception {
        job.move(6, "Legal").run();
        assertThat(rules(MOVER, "{'name': 'r', 'lookback': '1h'}")
                        .move(2, "Legal")
                        .run()
                        .inbox())
                .containsExactly(2);

        assertThat(job.replay(false)).containsExactly(2L, 0L, 0L);
        assertThat(job.run().inbox()).containsExactly(2);
        assertThat(job.replay(true)).containsExactly(2L, 1L, 1L);
        assertThat(job.replay(true)).containsExactly(2L, 0L, 0L);
        assertThat(job.run().inbox()).containsExactly(2, 6);
    }

    @OnEveryTarget
    void aBrokenRuleStopsAloneNamesItsLineAndCatchesUpEvenUnderANewName() throws Exception {
        rules(MOVER, "{'name': 'r', 'eventType': 'Person Leaver'}")
                .move(1, "Legal")
                .run();
        Map<String, String> mistakes = Map.of(
                "// A comment.\nChanges\n| wher true\n| project ChangeId, Subject = RowKey", "r.kql, line 3: ",
                "Changes\n| where Operaton == 'update'\n| project ChangeId, Subject = RowKey", "r.kql, line 2: ",
                "Changes\n| project ChangeId", "r.kql, line 2: its result has no column Subject",
                "Changes\n| project Subject = RowKey", "r.kql, line 2: its result has no column ChangeId",
                "Changes\n| where Lookback > 0s\n| extend Subject = RowKey", "r.kql, line 2: the rule uses Lookback",
                "Changes\n| extend Subject = After.title", "r.kql, line 2: the database spells title as Title");
        job.move(2, "Legal");
        for (Map.Entry<String, String> mistake : mistakes.entrySet()) {
            assertThat(job.write("rules/r.kql", mistake.getKey()).cycle().errors())
                    .singleElement()
                    .satisfies(problem -> {
                        assertThat(problem.code()).isEqualTo(Code.RULE_INVALID);
                        assertThat(problem.getMessage()).contains(mistake.getValue());
                    });
        }
        assertThat(job.inbox()).containsExactly(1, 1, 2);

        job.write("rules/r.kql", EVERY_CHANGE);
        rules(
                "{'name': 'a', 'query': 'rules/department-change.kql'}",
                "{'name': 'b', 'query': 'rules/r.kql', 'eventType': 'Person Leaver'}");

        assertThat(job.run().inbox()).containsExactly(1, 1, 2, 2);
        assertThat(events(2)).containsExactly("b Person Leaver raised", "department-change Person Mover raised");
    }

    @OnEveryTarget
    void aRuleThatCouldNeverFireStopsEvenBesideAMistypedTableAndThenCatchesUp() throws Exception {
        job.configure(TABLES.replace("}]", "}, {\"name\": \"Bagde\", \"columns\": []}]")
                + ", \"rules\": [{\"name\": \"r\"}]");
        job.cycle();
        job.move(2, "Legal");
        for (String test : List.of(
                "isnotempty(Before.Departmnet)",
                "Operation == 'Update'",
                "SourceTable == 'Person'",
                "set_has_element(ChangedColumns, 'Departmnet')",
                "CommitTime < ago(1h)")) {
            job.write("rules/r.kql", "Changes\n| where " + test + "\n| project ChangeId, Subject = RowKey");
            assertThat(job.cycle().errors())
                    .filteredOn(problem -> problem.code() == Code.RULE_INVALID)
                    .singleElement()
                    .satisfies(problem -> assertThat(problem).hasMessageContaining("r.kql, line 2: "));
            assertThat(job.attention()).contains("Rule r: blocked RULE_INVALID");
        }
        assertThat(job.inbox()).isEmpty();

        job.write("rules/r.kql", EVERY_CHANGE).cycle();
        assertThat(job.inbox()).containsExactly(2);
    }

    @OnEveryTarget
    void anEditedRuleGoesOnFromWhereItStands() throws Exception {
        job.write("rules/r.kql", EVERY_CHANGE + " | where Subject == '1'");
        rules("{'name': 'r'}").move(1, "Legal").move(2, "Legal").run();

        assertThat(job.move(4, "Legal").write("rules/r.kql", EVERY_CHANGE).run().inbox())
                .containsExactly(1, 4);
    }

    @OnEveryTarget
    void aShadowRuleInsertsNothingAndKeepsNoLiveRuleFromRaising() throws Exception {
        rules("{'name': 'r', 'shadow': true}", MOVER)
                .move(2, "Legal")
                .move(6, "Legal")
                .run();
        assertThat(job.inbox()).containsExactly(2);
        assertThat(events(6)).containsExactly("r Person Mover shadow");

        assertThat(rules("{'name': 'r'}").move(4, "Legal").run().inbox()).containsExactly(2, 4);
        assertThat(job.replay(true).get(2)).isEqualTo(1);
        assertThat(job.inbox()).containsExactly(2, 4, 6);
    }

    @OnEveryTarget
    void aRuleOverTwoTablesWaitsForBothAndLooksBackAcrossCycles() throws Exception {
        job.sql("CREATE TABLE dbo.Badge (BadgeID int PRIMARY KEY, Holder int)");
        job.write("rules/r.kql", """
                Changes | where SourceTable == "dbo.Person"
                | join kind=inner (Changes | where SourceTable == "dbo.Badge" | extend RowKey = tostring(After.Holder)) on RowKey
                | where strcmp(CommitLsn1, CommitLsn) < 0 and CommitTime - CommitTime1 <= Lookback
                | project ChangeId, Subject = toint(RowKey)""");
        job.configure("""
                "tables": [{"name": "Badge", "columns": ["Holder"]}, {"name": "Person", "columns": ["Department", "Title"]}],
                "rules": [{"name": "r", "lookback": "24h"}], "resendAfter": "1s\"""").start();
        job.sql("INSERT INTO dbo.Badge VALUES (1, 1)").run();

        job.faults.next(Fault.LOST, 1);
        job.sql("INSERT INTO dbo.Badge VALUES (2, 2)")
                .move(1, "Legal")
                .move(2, "Legal")
                .move(4, "Legal")
                .run();

        assertThat(job.faults.count(Fault.LOST)).isEqualTo(1);
        assertThat(job.inbox()).containsExactly(1, 2);
    }

    @OnEveryTarget
    void matchesThatSpanManyPagesAreEachRaisedOnce() throws Exception {
        job.write("rules/r.kql", "union Changes, Changes | extend Subject = After.PersonID;");
        job.configure(Job.PERSON + ", \"rules\": [{\"name\": \"r\"}], \"brake\": {\"maxEventsPerHour\": 1000}")
                .faults
                .resultLimits(100, 64_000_000);
        job.sql("INSERT INTO dbo.Person (PersonID) VALUES "
                + IntStream.range(1000, 1130).mapToObj(id -> "(" + id + ")").collect(joining(", ")));

        assertThat(job.run().inbox())
                .containsExactlyInAnyOrderElementsOf(
                        IntStream.range(1000, 1130).boxed().toList());
    }

    @OnEveryTarget
    void hostileValuesStayText(Target target) throws Exception {
        String value = "'); DROP TABLE dbo.Person; --\" | take 0 // \\ \r\n\u001b[2J <State> :subject %s {} 😀";

        assertThat(job.move(2, value).run().inbox()).containsExactly(2);
        String json = target.query("SELECT EventJsonData FROM dbo.BusinessRequestFlowEventInbox")
                .getFirst()
                .show("EventJsonData");
        assertThat(new ObjectMapper().readTree(json).get("NewDepartment").asText())
                .isEqualTo(value);
        assertThat(job.wiring()
                        .reports()
                        .events(EventFilter.ofSubject("2"), 1)
                        .getFirst()
                        .newValue())
                .isEqualTo(value);
        assertThat(job.wiring().reports().events(EventFilter.ofSubject("2' OR ''='"), 1))
                .isEmpty();
    }

    @OnEveryTarget
    void aHashedColumnLeavesOnlyAsAKeyedHashThatStillShowsAChange() throws Exception {
        job.configure("\"tables\": [{\"name\": \"dbo.Person\", \"columns\": [\"Title\"], \"hash\": [\"Department\"]}]");
        job.move(1, " SALES ").move(2, "Legal").move(3, " ").move(6, "Legal").run();
        job.hashKey("another-key-for-tests-only");
        job.move(4, "Legal").run();

        assertThat(job.inbox()).containsExactly(2, 3, 4);
        assertThat(job.records())
                .allSatisfy(record -> assertThat(record.text("Before") + record.text("After"))
                        .doesNotContainIgnoringCase("Sales")
                        .doesNotContainIgnoringCase("Legal"));
        List<String> hashes = job.records().stream()
                .map(record -> record.json("After").get("Department").asText())
                .toList();
        assertThat(hashes.get(1))
                .matches("\\p{XDigit}{32}")
                .isEqualTo(hashes.get(3))
                .isNotEqualTo(hashes.get(4));
    }
}
