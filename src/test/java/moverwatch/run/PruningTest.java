package moverwatch.run;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import moverwatch.base.Findings;
import moverwatch.cdc.CapturePlan;
import moverwatch.change.LsnRange;
import moverwatch.cli.Wiring;
import moverwatch.config.Config;
import moverwatch.ship.Feed;
import moverwatch.ship.Survey;
import org.junit.jupiter.api.Test;

class PruningTest extends OnSandbox {
    private static final String SHIPMENTS = "dbo.ChangeStreaming_Shipments";
    private static final String EVENTS = "dbo.ChangeStreaming_Events";

    @Test
    void finishedShipmentsGoAfterADayHoweverManyAndAnUnconfirmedOneStays() throws Exception {
        job.move(2, "Legal").run();
        job.sql("""
                INSERT INTO dbo.ChangeStreaming_Shipments
                SELECT 1000 + X, FromLsn, ToLsn, CONCAT('copy', X), Shape, State, ChangeCount, FirstCommit, LastCommit, Sends, CreatedAt, SentAt, 0
                FROM dbo.ChangeStreaming_Shipments, SYSTEM_RANGE(1, 1200)""");
        job.faults.swallowAll(true);
        job.move(4, "Legal").cycle();
        assertThat(count(SHIPMENTS)).isEqualTo(1202);

        pass(Duration.ofHours(25));
        job.cycle();

        assertThat(count(SHIPMENTS)).isEqualTo(1);
        assertThat(job.store().shipments().unconfirmed()).hasSize(1);
    }

    @Test
    void aShipmentStaysWhileAChangeThatLooksBackOnItIsUnjudged() throws Exception {
        configure("\"interval\": \"1s\", \"rules\": [{\"name\": \"department-change\", \"lookback\": \"1h\"}]");
        job.move(2, "Legal").run();
        job.faults.swallowAll(true);
        job.move(2, "Sales").cycle();

        pass(Duration.ofDays(2));
        job.cycle();
        assertThat(count(SHIPMENTS)).isEqualTo(2);

        job.faults.clear();
        pass(Duration.ofHours(1));
        job.run();
        pass(Duration.ofDays(2));
        job.run();
        assertThat(count(SHIPMENTS)).isZero();
    }

    @Test
    void anEventKeyStaysForAsLongAsItsChangeCanBeReplayed() throws Exception {
        job.move(2, "Legal").run();
        pass(Duration.ofDays(400));
        job.run();

        assertThat(replayAll()).isEqualTo(new Replay.Result(1, 0, 0));

        target.controls().cleanUp();
        job.run();

        assertThat(count(EVENTS)).isZero();
        assertThat(replayAll().changes()).isZero();
        assertThat(job.inbox()).containsExactly(2);
    }

    @Test
    void anEventThatWaitsIsNeverPruned() throws Exception {
        configure("\"brake\": {\"maxEventsPerHour\": 1}");
        job.move(2, "Legal").move(4, "Legal").run();
        pass(Duration.ofDays(400));
        job.run();

        target.controls().cleanUp();
        job.run();

        assertThat(count(EVENTS + " WHERE State = 'held'")).isEqualTo(2);
    }

    private Replay.Result replayAll() {
        Config config = job.config();
        Wiring wiring = job.wiring(job.clock);
        Survey survey = Survey.take(config, wiring.cdc(config), wiring.store());
        CapturePlan plan = survey.catalog().plan(config.tables().get(0));
        Feed feed = wiring.reader(config)
                .feed(survey.source(), survey.tracked().get(0).id(), plan);
        var all =
                new LsnRange(plan.lowWaterMark().orElseThrow(), survey.server().maxLsn());
        return wiring.replay(config).run(feed, all, true, new Findings());
    }
}
