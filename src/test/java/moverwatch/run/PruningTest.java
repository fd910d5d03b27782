package moverwatch.run;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class PruningTest extends OnSandbox {
    private static final String SHIPMENTS = "dbo.ChangeStreaming_Shipments";
    private static final String EVENTS = "dbo.ChangeStreaming_Events";

    @Test
    @Tag("long")
    void finishedShipmentsGoAfterADayHoweverManyAndAnUnconfirmedOneStays() throws Exception {
        job.move(2, "Legal").run();
        job.sql("""
                INSERT INTO dbo.ChangeStreaming_Shipments
                    (TableId, FromLsn, ToLsn, ShipmentId, Shape, State, ChangeCount, FirstCommit, LastCommit, Sends, CreatedAt, SentAt, Revision)
                SELECT 1000 + X, FromLsn, ToLsn, CONCAT('copy', X), Shape, State, ChangeCount, FirstCommit, LastCommit, Sends, CreatedAt, SentAt, 0
                FROM dbo.ChangeStreaming_Shipments, SYSTEM_RANGE(1, 1200)""");
        job.faults.swallowAll(true);
        job.move(4, "Legal").cycle();
        assertThat(count(SHIPMENTS)).isEqualTo(1202);

        pass(Duration.ofHours(25));
        job.cycle();

        assertThat(count(SHIPMENTS)).isEqualTo(1);
        assertThat(job.wiring().shipments().unconfirmed()).hasSize(1);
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
        configure("\"keepEvents\": \"90d\"");
        job.move(2, "Legal").run();
        pass(Duration.ofDays(400));
        job.run();

        assertThat(job.replay(true)).containsExactly(1L, 0L, 0L);

        target.controls().cleanUp();
        job.run();

        assertThat(count(EVENTS)).isZero();
        assertThat(job.replay(true).getFirst()).isZero();
        assertThat(job.inbox()).containsExactly(2);
    }

    @Test
    void aFinishedEventStaysForSevenYears() throws Exception {
        job.move(2, "Legal").run();
        pass(Duration.ofDays(7 * 365));
        job.run();
        target.controls().cleanUp();
        job.run();
        assertThat(count(EVENTS)).isOne();
        assertThat(job.wiring().chronicle().purgedBefore()).isEmpty();

        pass(Duration.ofDays(3));
        job.run();

        assertThat(count(EVENTS)).isZero();
        assertThat(job.wiring().chronicle().purgedBefore()).isPresent();
    }

    @Test
    void anUndoneEventWatchesItsRowFor90DaysAndIsKept() throws Exception {
        configure("\"brake\": {\"maxEventsPerHour\": 1}");
        job.move(2, "Legal").move(4, "Legal").run();
        job.sql("DELETE FROM dbo.Person WHERE PersonID = 2").run();
        pass(Duration.ofDays(89));
        job.run();
        assertThat(count(EVENTS + " WHERE State = 'undone' AND Follows = 1")).isOne();

        pass(Duration.ofDays(2));
        job.run();

        assertThat(count(EVENTS + " WHERE State = 'undone' AND Follows IS NULL AND Origin IS NULL"))
                .isOne();
    }

    @Test
    void anEventThatWaitsIsNeverPruned() throws Exception {
        configure("\"keepEvents\": \"1d\", \"brake\": {\"maxEventsPerHour\": 1}");
        job.move(2, "Legal").move(4, "Legal").run();
        pass(Duration.ofDays(400));
        job.run();

        target.controls().cleanUp();
        job.run();

        assertThat(count(EVENTS + " WHERE State = 'held'")).isEqualTo(2);
    }
}
