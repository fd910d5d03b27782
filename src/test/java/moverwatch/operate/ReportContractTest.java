package moverwatch.operate;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import moverwatch.base.Code;
import moverwatch.base.Json;
import moverwatch.change.Lsn;
import moverwatch.config.BuiltIns;
import moverwatch.contract.Capability;
import moverwatch.contract.OnEveryTarget;
import moverwatch.record.RecordColumn;
import moverwatch.state.Decision;
import moverwatch.state.EventState;
import moverwatch.state.Reconciliation;
import moverwatch.state.RuleVersion;
import moverwatch.testing.Job;
import moverwatch.testing.OnSite;
import moverwatch.testing.People;
import moverwatch.testing.QueryTap;
import moverwatch.workspace.Kusto;

/** What {@code report} and {@code explain} say became of a change, and what they say they cannot know. */
class ReportContractTest extends OnSite {
    private static final Period EVER = new Period(Instant.EPOCH, Instant.parse("2200-01-01T00:00:00Z"));
    private static final String TWO_COLUMNS = tables(table("dbo.Person", "Department", "Title"));

    private List<Report.Line> lines(Period period) {
        List<Report.Line> lines = new ArrayList<>();
        Report.Totals totals = new Report(period, job.config(), job.wiring()).write(lines::add);
        assertThat(totals.lines().values().stream().mapToLong(Long::longValue).sum())
                .isEqualTo(lines.size());
        return lines;
    }

    /** Such as "2 Department Sales>Legal raised". */
    private List<String> report() {
        return lines(EVER).stream()
                .map(line -> line.subject() + " " + line.column() + " "
                        + line.oldValue().asText("") + ">" + line.newValue().asText("") + " "
                        + line.ruling().fate())
                .toList();
    }

    private List<String> remarks(Remark.Kind kind, Period period) {
        return new Report(period, job.config(), job.wiring())
                .remarks().stream()
                        .filter(remark -> remark.kind() == kind)
                        .map(Remark::text)
                        .toList();
    }

    private Explanation explain(int person) {
        Explanation explanation = Explanation.of(String.valueOf(person), job.config(), job.wiring());
        assertThat(explanation.problem()).isEmpty();
        return explanation;
    }

    /** For each change, such as "mover raised, other no match". */
    private List<String> rulings(int person) {
        return explain(person).changes().stream()
                .map(judged -> judged.rulings().stream()
                        .map(ruling -> (ruling.rule() + " " + ruling.fate()).strip())
                        .collect(joining(", ")))
                .toList();
    }

    private Decision decision(String reason) {
        return new Decision("tester", reason, job.clock.now());
    }

    private String version() {
        return RuleVersion.of(job.config().rules().getFirst()).id();
    }

    @OnEveryTarget
    void itSaysWhatWasTrackedWhen() throws Exception {
        String types = table("dbo.BusinessRequestFlowEventType", "Name");
        job.configure(tables(table("dbo.Person", "Department"), types))
                .start()
                .clock
                .advance(Duration.ofHours(1));
        job.configure(TWO_COLUMNS).start();

        assertThat(remarks(Remark.Kind.TRACKING, EVER))
                .map(text -> text.replaceAll("\\d\\S+Z", "T"))
                .containsExactly(
                        "The config listed dbo.Person with the columns Department from T to T.",
                        "The config listed dbo.BusinessRequestFlowEventType with the columns Name from T to T.",
                        "The config listed dbo.Person with the columns Department, Title from T on.",
                        "The config did not list dbo.BusinessRequestFlowEventType from T on.");
    }

    @OnEveryTarget
    void thePeriodsComparisonsThatFoundNothingAreCountedAndNotRead() throws Exception {
        job.configure(TWO_COLUMNS).start();
        for (int day = 1; day <= 5; day++) {
            job.sql("""
                    INSERT INTO dbo.ChangeStreaming_Reconciliations
                        (TableId, Cause, FromTime, ToTime, FinishedAt, TableRows, Inserted, Updated, Deleted)
                    VALUES (1, 'routine', '2020-01-0%1$s 00:00:00', '2020-01-0%2$s 00:00:00', '2020-01-0%2$s 00:00:00', 9, 0, %3$s, 0)""".formatted(day, day + 1, day == 3 ? 1 : 0));
        }
        var period = new Period(Instant.parse("2020-01-02T12:00:00Z"), Instant.parse("2020-01-04T12:00:00Z"));

        assertThat(remarks(Remark.Kind.RECONCILIATION, period))
                .satisfiesExactly(
                        quiet -> assertThat(quiet).startsWith("2 comparisons").contains("last at 2020-01-05T00:00:00Z"),
                        other -> assertThat(other).contains("1 row differed"));
        assertThat(job.wiring().chronicle().comparisons())
                .noneMatch(each -> each.done().cause() == Reconciliation.Cause.ROUTINE
                        && each.done().differed() == 0);
    }

    @OnEveryTarget
    void aStoppedCaptureJobIsNamedUntilItRunsAgain() throws Exception {
        target.sandbox();
        job.start();
        target.controls().stopJob();
        job.move(2, "Legal");
        pass(Duration.ofMinutes(16));
        stoppedBy(Code.CAPTURE_STOPPED);

        assertBlocked("Capture", Code.CAPTURE_STOPPED);
        assertThat(remarks(Remark.Kind.BLOCKED, new Period(Instant.EPOCH, Instant.parse("2020-01-01T00:00:00Z"))))
                .isEmpty();

        target.controls().startJob();
        job.cycle();
        assertThat(explain(2).waitsOn()).isEmpty();
        assertThat(remarks(Remark.Kind.BLOCKED, EVER)).isEmpty();
    }

    @OnEveryTarget
    void aBlockOfTheCycleOrOfShippingIsNamedOnce() throws Exception {
        target.sandbox();
        job.start().move(2, "Legal");
        uploadOnly();
        assertBlocked("Shipping dbo.Person", Code.SQL_FAILED);

        job.cycle();
        job.sql("EXEC sys.sp_cdc_disable_db").cycleAtOnce();
        assertBlocked("The cycle", Code.CDC_OFF);
    }

    private void assertBlocked(String task, Code code) {
        List<String> remarks = remarks(Remark.Kind.BLOCKED, EVER);
        assertThat(remarks).singleElement().asString().startsWith(task + " has been blocked by " + code);
        Explanation explanation = explain(2);
        assertThat(explanation.waitsOn().values()).containsExactly(code.name());
        assertThat(explanation.remarks()).map(Remark::text).containsAll(remarks);
    }

    @OnEveryTarget
    void aChangeLeadsToItsInboxRow() throws Exception {
        job.configure(TWO_COLUMNS)
                .write(
                        "inbox.sql",
                        BuiltIns.text(BuiltIns.INBOX)
                                .replace(
                                        "\nSELECT",
                                        "\nOUTPUT :eventId, inserted.BusinessRequestFlowEventInboxID INTO dbo.ChangeStreaming_InboxRows\nSELECT"))
                .start()
                .sql("UPDATE dbo.Person SET Department = 'Legal', Title = 'Counsel' WHERE PersonID = 2")
                .move(3, "LEGAL ")
                .move(4, "Audit")
                .run();

        assertThat(report())
                .containsExactly(
                        "2 Department Sales>Legal raised",
                        "2 Title Analyst>Counsel raised",
                        "3 Department Legal>LEGAL  no match",
                        "4 Department Finance>Audit raised");
        Ruling last = lines(EVER).getLast().ruling();
        assertThat(target.query(
                        "SELECT PersonID FROM dbo.BusinessRequestFlowEventInbox WHERE BusinessRequestFlowEventInboxID = "
                                + last.event().inboxId()))
                .map(row -> row.show("PersonID"))
                .containsExactly("4");
        assertThat(last.versions()).containsExactly(version());
        assertThat(last.raisedAt()).isNotNull();
        assertThat(remarks(Remark.Kind.MISSING, EVER)).isEmpty();
    }

    @OnEveryTarget
    void aBadFeedShowsWhatWasUndoneMergedAndDecided() throws Exception {
        var people = new People(job.configure(Job.PERSON + ", \"brake\": {\"maxEventsPerHour\": 2}")).hire();
        job.start();
        people.move(11, 13, "Oops").run();
        job.move(11, "Sales").move(12, "Legal").run();
        people.release(EventState.HELD);
        job.run();

        assertThat(report())
                .containsExactly(
                        "11 Department Sales>Oops undone",
                        "12 Department Sales>Oops raised",
                        "13 Department Sales>Oops raised",
                        "11 Department Oops>Sales merged",
                        "12 Department Oops>Legal merged");
        Ruling merged = lines(EVER).getLast().ruling();
        assertThat(merged.why()).endsWith("which is raised.");
        assertThat(merged.decisions())
                .map(decided -> decided.decision().reason())
                .containsExactly("real");
        assertThat(remarks(Remark.Kind.DECISION, EVER))
                .singleElement()
                .asString()
                .contains("release", "tester", "real");
    }

    @OnEveryTarget
    void eachChangeNamesTheRulesAndVersionsOfItsTime() throws Exception {
        String rule = ", \"rules\": [{\"name\": \"%s\", \"watch\": {\"columns\": [%s]}}%s]";
        job.configure(TWO_COLUMNS + rule.formatted("mover", "\"Title\"", ""))
                .start()
                .move(2, "Legal")
                .run();
        String first = version();
        job.configure(TWO_COLUMNS
                + rule.formatted(
                        "mover", "\"Department\"", ", {\"name\": \"twin\", \"watch\": {\"columns\": [\"Title\"]}}"));
        job.run().move(2, "Audit").run();

        assertThat(rulings(2)).containsExactly("mover no match, twin not judged", "mover raised, twin no second event");
        assertThat(explain(2).changes())
                .map(judged -> judged.rulings().getFirst().versions())
                .containsExactly(List.of(first), List.of(version()));
        assertThat(explain(2).changes().getFirst().rulings().getFirst().why())
                .as("today's rule did not judge it")
                .isEmpty();

        job.configure(TWO_COLUMNS + ", \"rules\": []").cycle();

        assertThat(rulings(2)).containsExactly("mover no match", "mover raised, twin no second event");
        assertThat(remarks(Remark.Kind.RULE, EVER))
                .hasSize(5)
                .anyMatch(text -> text.startsWith("Rule twin left the config"));
    }

    @OnEveryTarget
    void aBackfillAndARaiseByHandShowWhoAskedAndWhy() throws Exception {
        job.configure(TWO_COLUMNS + ", \"rules\": [{\"name\": \"titles\", \"watch\": {\"columns\": [\"Title\"]}}]")
                .start()
                .move(2, "Legal")
                .move(3, "LEGAL")
                .run();
        job.configure(TWO_COLUMNS).run();
        backfill();
        job.wiring().requests().raise("Person Mover", List.of("5"), decision("HR asked"));
        job.run();

        assertThat(report())
                .containsExactlyInAnyOrder(
                        "2 Department Sales>Legal raised", "3 Department Legal>LEGAL no match", "5  > raised");
        assertThat(lines(EVER))
                .flatMap(line -> line.ruling().decisions())
                .map(decided -> decided.command() + ": " + decided.decision().reason())
                .containsExactlyInAnyOrder("backfill: the wrong rule", "raise: HR asked");
        assertThat(explain(2).changes().getFirst().rulings().getFirst().versions())
                .containsExactly(version());
        assertThat(rulings(3)).singleElement().asString().contains("department-change no match");
    }

    private void backfill() {
        new Backfill(job.wiring(), job.config())
                .run(job.config().rules().getLast(), Bounds.parse(null, null), decision("the wrong rule"), _ -> {});
    }

    @OnEveryTarget
    void aMatchThatABackfillLeftToANetMoveIsNotCalledNoMatch() throws Exception {
        var people = new People(job.configure(Job.PERSON + ", \"brake\": {\"maxEventsPerHour\": 2}")).hire();
        job.start();
        people.move(11, 13, null).run().move(11, "Legal").run();
        people.release(EventState.HELD);
        job.run()
                .write("any.kql", "Changes | where Operation == 'update' | project ChangeId, Subject = RowKey")
                .configure(Job.PERSON + ", \"rules\": [{\"name\": \"any\", \"query\": \"any.kql\"}]");

        backfill();

        assertThat(rulings(11).getLast()).isEqualTo("department-change merged, any no second event");
    }

    @OnEveryTarget
    void aBackfillOfWhatARestoreTookVouchesForNoChangeSince() throws Exception {
        target.assume(Capability.CONTROLS);
        job.configure(Job.PERSON_WITHOUT_BASELINE + ", \"rules\": []")
                .start()
                .move(3, "LEGAL")
                .run();
        Lsn restorePoint = checkpoint();
        // The restored database goes on through LSNs that the lost history had used.
        Lsn reused = commit(2, "Legal");
        job.move(3, "Legal").run();
        target.query("UPDATE dbo.ChangeStreaming_Tables SET CheckpointLsn = ?", restorePoint);
        target.query("DELETE FROM dbo.ChangeStreaming_Shipments WHERE ToLsn > ?", restorePoint);
        newRecoveryFork();
        job.acceptGap(0);
        job.run().configure(Job.PERSON_WITHOUT_BASELINE).run();
        String present = job.wiring().installation().get().source();
        job.answerWith(request -> job.azure.handle(QueryTap.query(request)
                .map(kql -> kql.contains(present) ? kql.replace(present, "later") : kql)
                .map(kql -> kql.replace(RecordColumn.TABLE, RecordColumn.TABLE + " | where RowKey != '2'"))
                .map(kql -> request.copy()
                        .setBody(
                                Json.MAPPER.createObjectNode().put("query", kql).toString()))
                .orElse(request)));

        backfill();

        assertThat(job.wiring().chronicle().judgements()).isNotEmpty().noneMatch(judgement -> judgement.covers(reused));
    }

    @OnEveryTarget
    void whatArrivesAfterItsShipmentWasGivenUpIsNoMatchForNobody() throws Exception {
        target.assume(Capability.CONTROLS);
        job.configure(Job.PERSON + ", \"interval\": \"1s\"").start().faults.swallowAll(true);
        job.move(2, "Legal").cycle();
        assertThat(remarks(Remark.Kind.MISSING, EVER))
                .singleElement()
                .asString()
                .contains("has yet to show");
        job.faults.swallowAll(false);
        pass(Duration.ofMinutes(1));
        new Overruling(job.wiring())
                .giveUp(job.wiring().shipments().unconfirmed().getFirst().id(), decision("stuck"));
        job.run().replay(false);

        assertThat(rulings(2)).containsExactly("department-change unknown");
        assertThat(explain(2).remarks())
                .map(Remark::text)
                .singleElement()
                .asString()
                .contains("Given up by tester", "stuck");

        job.replay(true);

        assertThat(rulings(2)).containsExactly("department-change raised");
    }

    @OnEveryTarget
    void whatWasSentFromBeforeTheStartWasNeverJudged() throws Exception {
        target.assume(Capability.CONTROLS);
        enable("theirs", "PersonID,Department");
        commit(2, "Legal");
        job.configure(Job.PERSON + ", \"startAt\": \"now\"")
                .start()
                .move(2, "LEGAL")
                .run()
                .replay(false);

        assertThat(rulings(2)).containsExactly("department-change not judged", "department-change no match");
    }

    @OnEveryTarget
    void progressFromAnEarlierReleaseVouchesOnlyForWhatCameAfterItsStart() throws Exception {
        job.start().move(2, "SALES").move(2, "Sales").run();
        Lsn first = explain(2).changes().getFirst().change().lsn();
        target.query("UPDATE dbo.ChangeStreaming_Progress SET StartLsn = ?", first);
        target.query("UPDATE dbo.ChangeStreaming_Judgements SET Version = NULL, FromLsn = ?", first);

        assertThat(rulings(2)).containsExactly("department-change not judged", "department-change no event");
    }

    @OnEveryTarget
    void aPurgedEventIsNotCalledNoMatch() throws Exception {
        target.assume(Capability.CONTROLS);
        job.configure(Job.PERSON + ", \"keepEvents\": \"30d\"")
                .start()
                .move(2, "Legal")
                .run();
        pass(Duration.ofDays(40));
        job.run();
        target.controls().cleanUp();
        job.move(2, "LEGAL").run();

        assertThat(report()).containsExactly("2 Department Sales>Legal unknown", "2 Department Legal>LEGAL no match");
        assertThat(explain(2).remarks()).map(Remark::kind).containsExactly(Remark.Kind.PURGED);
        assertThat(remarks(Remark.Kind.PURGED, new Period(job.clock.now().minus(Duration.ofDays(7)), EVER.to())))
                .isEmpty();
    }

    @OnEveryTarget
    void eventsOutliveTheWorkspacesRetention() throws Exception {
        target.assume(Capability.CONTROLS);
        job.start().move(2, "Legal").move(3, "LEGAL").run();
        pass(Duration.ofDays(2));
        String retained = RecordColumn.TABLE + " | where TimeGenerated > "
                + Kusto.datetime(job.clock.now().minus(Duration.ofDays(1)));
        job.answerWith(request -> job.azure.handle(QueryTap.query(request)
                .map(kql -> Json.MAPPER.createObjectNode().put("query", kql.replace(RecordColumn.TABLE, retained)))
                .map(body -> request.copy().setBody(body.toString()))
                .orElse(request)));
        job.move(4, "Legal").run();

        assertThat(report()).containsExactly("2  Sales>Legal raised", "4 Department Finance>Legal raised");
        assertThat(remarks(Remark.Kind.MISSING, EVER))
                .singleElement()
                .asString()
                .startsWith("The workspace no longer holds");
        Period lately = new Period(job.clock.now().plusSeconds(60), EVER.to());
        assertThat(remarks(Remark.Kind.MISSING, lately)).isEmpty();
        assertThat(lines(lately)).isEmpty();
    }

    @OnEveryTarget
    void historyFromBeforeARestoreStaysAndWhatTheRestoreTookIsUnknown() throws Exception {
        job.configure(Job.PERSON_WITHOUT_BASELINE)
                .start()
                .move(2, "Legal")
                .move(2, "LEGAL")
                .run();
        Lsn restorePoint = checkpoint();
        job.move(2, "Audit").run();
        target.query("UPDATE dbo.ChangeStreaming_Tables SET CheckpointLsn = ?", restorePoint);
        target.query("DELETE FROM dbo.ChangeStreaming_Events WHERE CommitLsn > ?", restorePoint);
        target.query("DELETE FROM cdc.[" + instances().getFirst() + "_CT] WHERE \"__$start_lsn\" > ?", restorePoint);
        newRecoveryFork();
        job.acceptGap(0);
        job.move(2, "Sales").run();

        assertThat(rulings(2))
                .containsExactly(
                        "department-change raised",
                        "department-change no match",
                        "unknown",
                        "department-change raised");
        assertThat(explain(2).remarks()).map(Remark::kind).containsExactly(Remark.Kind.GAP, Remark.Kind.RESTORE);
    }

    @OnEveryTarget
    void anAcceptedGapAndAPauseAreInThePeriodsThatTheyTouch() throws Exception {
        job.configure(Job.PERSON_WITHOUT_BASELINE).start().move(2, "Legal").run();
        new Overruling(job.wiring()).setPaused(true, decision("an upgrade"));
        commit(3, "Audit");
        cleanUp(commit(4, "Audit"));
        job.cycle();
        assertThat(remarks(Remark.Kind.GAP, EVER)).singleElement().asString().contains("still open");
        job.acceptGap(0);
        job.run();

        assertThat(report()).containsExactly("2 Department Sales>Legal raised", "4 Department Finance>Audit pending");
        assertThat(explain(3).remarks())
                .map(Remark::text)
                .singleElement()
                .asString()
                .contains("may be lost", "Accepted by tester");
        var later = new Period(job.clock.now().plus(Duration.ofDays(1)), EVER.to());
        assertThat(remarks(Remark.Kind.GAP, later)).isEmpty();
        assertThat(remarks(Remark.Kind.PAUSE, later))
                .singleElement()
                .asString()
                .contains("an upgrade", "has not ended");
    }

    @OnEveryTarget
    void explainLeavesOutTheGapsFromBeforeAPersonWasInserted() throws Exception {
        target.sandbox();
        job.start();
        bridgeGapWith("UPDATE dbo.Person SET Department = 'Audit' WHERE PersonID = 3");
        bridgeGapWith("INSERT INTO dbo.Person (PersonID, Department) VALUES (20, N'Sales')");
        pass(Duration.ofMinutes(1));
        job.sql("INSERT INTO dbo.Person (PersonID, Department) VALUES (21, N'Sales')")
                .run();
        assertThat(explain(21).remarks()).isEmpty();
        bridgeGapWith("UPDATE dbo.Person SET Department = 'Legal' WHERE PersonID = 3");

        List<String> gaps = remarks(Remark.Kind.GAP, EVER);
        assertThat(gaps).hasSize(3);
        assertThat(explain(2).remarks()).as("there all along").map(Remark::text).isEqualTo(gaps);
        assertThat(explain(20).remarks())
                .as("inserted in a gap")
                .map(Remark::text)
                .isEqualTo(gaps.subList(1, 3));
        assertThat(explain(21).remarks()).map(Remark::text).isEqualTo(gaps.subList(2, 3));
        assertThat(explain(99).remarks()).as("never seen").map(Remark::text).isEqualTo(gaps);
    }

    private void bridgeGapWith(String statement) throws SQLException {
        pass(Duration.ofMinutes(1));
        job.sql(statement);
        pass(Duration.ofMinutes(1));
        cleanUp(commit(4, "D" + job.clock.now().getEpochSecond()));
        job.cycle();
        job.run();
    }

    @OnEveryTarget
    void aPersonHasTheirChildRowsAndNotThoseThatShareTheirKey() throws Exception {
        target.assume(Capability.CONTROLS);
        job.sql(
                        "CREATE TABLE dbo.Contract (ContractID int PRIMARY KEY, Holder int, Grade int); INSERT INTO dbo.Contract VALUES (2, 5, 1), (7, 2, 1)")
                .write(
                        "grade.kql",
                        "Changes | where Operation == 'delete' | project ChangeId, Subject = tostring(Before.Holder)")
                .configure(
                        tables(
                                        table("dbo.Person", "Department"),
                                        table("dbo.Contract", "Holder", "Grade"),
                                        table("dbo.BusinessRequestFlowEventType", "Name"))
                                + ", \"rules\": [{\"name\": \"grade\", \"query\": \"grade.kql\", \"tables\": [\"dbo.Contract\"]}]")
                .start()
                .move(2, "Legal")
                .sql("UPDATE dbo.Contract SET Grade = 2")
                .sql(
                        "UPDATE dbo.BusinessRequestFlowEventType SET Name = 'Joiner' WHERE BusinessRequestFlowEventTypeID = 2")
                .run();

        assertThat(explain(2).changes())
                .map(judged -> judged.change().table() + " " + judged.change().rowKey())
                .containsExactly("dbo.Person 2", "dbo.Contract 7");
        assertThat(explain(2).remarks()).map(Remark::table).containsExactly("dbo.BusinessRequestFlowEventType");
        assertThat(report())
                .containsExactly(
                        "2 Department Sales>Legal not judged",
                        "5 Grade 1>2 no match",
                        "2 Grade 1>2 no match",
                        " Name Person Joiner>Joiner not judged");
    }

    @OnEveryTarget
    void pagesLoseAndDoubleNothingWithinAndBetweenTransactions() throws Exception {
        target.assume(Capability.CONTROLS);
        job.start();
        for (int from = 1000; from < 1360; from += 120) {
            job.sql("INSERT INTO dbo.Person (PersonID) SELECT value FROM GENERATE_SERIES(%s, %s)"
                    .formatted(from, from + 119));
            pass(Duration.ofHours(30));
        }
        job.run().replay(false);

        assertThat(lines(EVER))
                .map(line -> Integer.valueOf(line.subject()))
                .containsExactlyElementsOf(IntStream.range(1000, 1360).boxed().toList());
        Instant second = lines(EVER).get(120).time();
        assertThat(lines(new Period(second, second))).hasSize(120);
    }
}
