package moverwatch.deliver;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Map;
import moverwatch.contract.OnEveryTarget;
import moverwatch.testing.Job;
import moverwatch.testing.OnSite;

class RetypingTest extends OnSite {
    @OnEveryTarget
    void aTypeThatIsCorrectedDuringAPauseNeedsNoRestart() throws Exception {
        String rule = Job.PERSON + ", \"rules\": [{\"name\": \"department-change\", \"eventType\": \"%s\"}]";
        job.configure(rule.formatted("Person Movr")).start().sql("UPDATE dbo.ChangeStreaming_Install SET Paused = 1");
        job.move(2, "Legal").cycle();
        job.configure(rule.formatted("Person Mover")).cycle();
        job.sql("UPDATE dbo.ChangeStreaming_Install SET Paused = 0");
        Deliverer deliverer = job.wiring().deliverer(job.config());
        var outlook = new Outlook(any -> false, Map.of());

        deliverer.deliverAll(outlook);
        job.clock.advance(Duration.ofMinutes(2));
        deliverer.deliverAll(outlook);

        assertThat(job.inbox()).containsExactly(2);
    }
}
