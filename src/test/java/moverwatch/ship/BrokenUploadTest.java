package moverwatch.ship;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.azure.core.http.HttpRequest;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.zip.GZIPInputStream;
import moverwatch.base.Code;
import moverwatch.contract.OnEveryTarget;
import moverwatch.operate.Overruling;
import moverwatch.sandbox.workspace.Reply;
import moverwatch.state.Decision;
import moverwatch.testing.Job;
import moverwatch.testing.OnSite;
import moverwatch.testing.QueryTap;
import org.junit.jupiter.api.Tag;

/** Uploads and shipments that never get through. */
class BrokenUploadTest extends OnSite {
    private void moveMany(int people) throws Exception {
        target.sandbox();
        job.sql("INSERT INTO dbo.Person (PersonID, Department) SELECT X, 'Sales' FROM SYSTEM_RANGE(1001, "
                + (1000 + people) + ")");
        job.configure(Job.PERSON + ", \"rules\": []").start();
        job.sql("UPDATE dbo.Person SET Department = 'Legal' WHERE PersonID > 1000");
    }

    /** Each attempt gets its first call through, and no other. */
    private void refuseAllButFirstCalls() {

        job.answerWith(request -> {
            String body = QueryTap.query(request).isPresent() ? "" : unzipped(request);
            return body.isEmpty() || body.contains("\"RowKey\":\"1001\"")
                    ? job.azure.handle(request)
                    : Reply.empty(503);
        });
    }

    private static String unzipped(HttpRequest request) {
        try (var in = new GZIPInputStream(request.getBodyAsBinaryData().toStream())) {
            return new String(in.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private String unconfirmedId() {
        return job.wiring().shipments().unconfirmed().getFirst().id();
    }

    private Decision decision() {
        return new Decision("tester", "a test", job.clock.now());
    }

    @OnEveryTarget
    @Tag("long")
    void aCallThatAlwaysFailsCostsAtMostTenSendsInADayOfRestarts() throws Exception {
        moveMany(2500);
        refuseAllButFirstCalls();
        Instant end = job.clock.now().plus(Duration.ofDays(1));
        while (job.clock.now().isBefore(end)) {
            assertThat(job.cycle().codes()).contains(Code.WORKSPACE_UNAVAILABLE);
            pass(Duration.ofMinutes(20));
        }

        // A call holds just under a megabyte.
        assertThat(job.azure.bytes()).isBetween(5_000_000L, 10_000_000L);
        assertThat(job.attention()).contains("Shipping dbo.Person: waiting RETRY");
        job.answerWith(job.azure::handle);
        new Overruling(job.wiring()).retry(unconfirmedId(), decision());
        assertThat(job.run().attention()).isEmpty();
    }

    @OnEveryTarget
    @Tag("long")
    void theWaitNeverOutlastsEightHours() throws Exception {
        moveMany(2500);
        refuseAllButFirstCalls();
        for (int attempt = 0; attempt < 14; attempt++) {
            pass(Duration.ofHours(8));
            job.cycle();
        }
        job.answerWith(job.azure::handle);

        pass(Duration.ofHours(8));

        assertThat(job.run().attention()).isEmpty();
    }

    @OnEveryTarget
    void anOutageThatCostsNothingIsNotWaitedOutForLonger() throws Exception {
        job.start().answerWith(request -> Reply.empty(503));
        job.move(2, "Legal").cycle();
        job.cycle();

        job.answerWith(job.azure::handle);

        assertThat(job.run().inbox()).containsExactly(2);
    }

    @OnEveryTarget
    void aShipmentThatNeverConfirmsCanBeGivenUpAndLaterMoversArrive() throws Exception {
        job.configure(Job.PERSON + ", \"interval\": \"1s\"").start().faults.swallowAll(true);
        job.move(2, "Legal").cycle();
        job.faults.clear();
        job.move(4, "Legal").cycle();
        assertThat(job.inbox()).isEmpty();
        assertThat(job.attention())
                .containsExactly(
                        "Confirming dbo.Person: waiting WORKSPACE", "Rule department-change: waiting WORKSPACE");

        new Overruling(job.wiring()).giveUp(unconfirmedId(), decision());

        assertThat(job.run().inbox()).containsExactly(4);
        assertThat(job.wiring().decisions().latest(1))
                .map(entry -> entry.command() + " " + entry.decision().reason())
                .containsExactly("give-up a test");
        job.replay(true);
        assertThat(job.inbox()).containsExactly(4, 2);
    }

    @OnEveryTarget
    void aShipmentThatWasNeverSentWholeCanBeGivenUpToo() throws Exception {
        moveMany(2500);
        refuseAllButFirstCalls();
        job.cycle();
        job.answerWith(job.azure::handle);

        new Overruling(job.wiring()).giveUp(unconfirmedId(), decision());

        assertThat(job.configure(Job.PERSON).move(2, "Legal").run().inbox()).containsExactly(2);
    }
}
