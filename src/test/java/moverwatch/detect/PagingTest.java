package moverwatch.detect;

import static org.assertj.core.api.Assertions.assertThat;

import com.azure.core.http.HttpRequest;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.IntStream;
import moverwatch.contract.SandboxTarget;
import moverwatch.contract.Target;
import moverwatch.sandbox.workspace.Fault;
import moverwatch.sandbox.workspace.Reply;
import moverwatch.testing.Job;
import moverwatch.testing.QueryMeter;
import moverwatch.testing.QueryTap;
import moverwatch.workspace.Kusto;
import moverwatch.workspace.Row;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One transaction with many pages of matches. The workspace's limits are lowered, so that a page has 20. */
class PagingTest {
    private static final String DEFAULT = "{\"name\": \"department-change\"}";
    private static final String TWO_OF_TWO =
            "{\"name\": \"w\", \"watch\": {\"columns\": [\"Department\", \"Title\"], \"atLeast\": 2, \"within\": \"1d\"}}";

    private Target target;
    private Job job;

    @BeforeEach
    void open(@TempDir Path dir) throws Exception {
        target = new SandboxTarget();
        job = new Job(target, dir);
    }

    @AfterEach
    void close() throws Exception {
        target.close();
    }

    private void start(String rule, int people) throws Exception {
        job.sql(
                        "INSERT INTO dbo.Person (PersonID, Department, Title) SELECT X, 'Sales', 'Clerk' FROM SYSTEM_RANGE(1001, "
                                + (1000 + people) + ")")
                .configure("""
                        "tables": [{"name": "dbo.Person", "columns": ["Department", "Title"], "baseline": false}],
                        "brake": {"maxEventsPerHour": 100000}, "rules": [%s]""".formatted(rule))
                .start();
        job.answerWith(request -> answer(request, job.azure::handle));
    }

    /** Only a rule's replies are limited, as the counts of so many small slices need more rows than a page. */
    private Reply answer(HttpRequest request, Function<HttpRequest, Reply> workspace) {
        boolean ofRule = QueryTap.query(request).orElse("").contains("_Rule()");
        job.faults.resultLimits(ofRule ? 35 : 500_000, 64_000_000);
        return workspace.apply(request);
    }

    private QueryMeter.Cost move(int first, int last) throws Exception {
        var meter = new QueryMeter(job.azure);
        job.answerWith(request -> answer(request, meter::answer));
        job.sql("UPDATE dbo.Person SET Department = 'Legal' WHERE PersonID BETWEEN " + first + " AND " + last)
                .run();
        return meter.cost();
    }

    private void assertRaised(int last) {
        assertThat(job.inbox().stream().sorted().toList())
                .isEqualTo(IntStream.rangeClosed(1001, last).boxed().toList());
    }

    @Test
    void tenTimesTheMatchesCostAboutTenTimesAsMuch() throws Exception {
        start(DEFAULT, 1100);

        QueryMeter.Cost small = move(1001, 1100);
        QueryMeter.Cost large = move(1101, 2100);

        assertRaised(2100);
        assertThat(large.queries()).isBetween(50L, 12 * small.queries());
        assertThat(large.read()).isBetween(1000L, 12 * small.read());
        assertThat(large.evaluated()).isBetween(1000L, 12 * small.evaluated());
        assertThat(large.replyBytes()).isLessThan(12 * small.replyBytes());
        // Four pages that are too large, the first that fits, the census and the slices. Few are tried in vain after
        // that.
        assertThat(large.read()).isLessThan(1000 * 8);
        assertThat(large.queries()).isLessThan(65);
    }

    @Test
    void aWatchSeesEachRowsHistoryInItsSlice() throws Exception {
        start(TWO_OF_TWO, 200);
        job.sql("UPDATE dbo.Person SET Title = 'Counsel' WHERE PersonID BETWEEN 1001 AND 1180")
                .run();

        QueryMeter.Cost cost = move(1001, 1200);

        assertRaised(1180);
        assertThat(cost.read()).isLessThan(8 * (180 + 200));
    }

    @Test
    void aRuleThatComparesRowsSeesTheWholeTransaction() throws Exception {
        job.write("rules/r.kql", """
                Changes
                | join kind=inner (Changes | summarize Together = count() by CommitLsn) on CommitLsn
                | where Together == 60
                | project ChangeId, Subject = RowKey""");
        start("{\"name\": \"r\"}", 60);

        move(1001, 1060);

        assertRaised(1060);
    }

    /** A stale read lacks the newest records. It strikes the census, or the slice that has the last of 120 rows in CDC. */
    @ParameterizedTest
    @ValueSource(strings = {"let _Size", "Ordinal between \\(\\d+ \\.\\. (119|120)\\)"})
    void aQueryThatSeesTooLittleLosesNobody(String ofWhich) throws Exception {
        start(DEFAULT, 60);
        var struck = new AtomicBoolean();
        job.answerWith(request -> {
            if (QueryTap.query(request).orElse("").matches("(?s).*" + ofWhich + ".*") && !struck.getAndSet(true)) {
                job.faults.next(Fault.STALE_READ, 1);
            }
            return answer(request, job.azure::handle);
        });

        job.sql("UPDATE dbo.Person SET Department = 'Legal' WHERE PersonID > 1000")
                .run();

        assertThat(job.faults.count(Fault.STALE_READ)).isOne();
        assertRaised(1060);
    }

    @Test
    void aCensusThatKeepsFailingIsTriedEverMoreRarely() throws Exception {
        start(DEFAULT, 250);
        var censuses = new AtomicInteger();
        job.answerWith(request -> {
            if (QueryTap.query(request).orElse("").contains("let _Size")) {
                censuses.incrementAndGet();
                job.faults.next(Fault.STALE_READ, 1);
            }
            return answer(request, job.azure::handle);
        });

        job.sql("UPDATE dbo.Person SET Department = 'Legal' WHERE PersonID > 1000")
                .run();

        assertRaised(1250);
        assertThat(censuses).as("after page 1, 2, 4 and 8 of 13").hasValue(4);
    }

    @Test
    void pagesAreSizedByBytesAndNotByCharacters() throws Exception {
        job.configure(Job.PERSON).start().move(2, "Legal").run();
        String note = Kusto.string("部".repeat(1000));
        List<Row> page = job.workspace.query("range n from 1 to 10 step 1 | extend Note = " + note);
        var size = new PageSize();

        size.noteAnswered(page);

        assertThat(size.rows() * 3000).isBetween(7_500_000, 8_000_000);
    }
}
