package moverwatch.workspace;

import static moverwatch.workspace.Rig.problem;
import static moverwatch.workspace.Rig.record;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.http.HttpTimeoutException;
import java.time.Duration;
import java.util.List;
import moverwatch.base.Code;
import moverwatch.base.Stopped;
import moverwatch.sandbox.workspace.Fault;
import moverwatch.sandbox.workspace.Reply;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RetriesTest {
    private final Rig rig = new Rig();

    @Test
    void anOutageIsRetriedWithBackOffByUsAlone() {
        rig.faults.rate(Fault.UNAVAILABLE, 1);

        assertThat(problem(Code.WORKSPACE_UNAVAILABLE, () -> rig.send(record("a"))))
                .contains("HTTP 503");
        assertThat(rig.clock.waits).map(Duration::toMillis).containsExactly(250L, 500L, 1000L, 2000L, 4000L);
        assertThat(rig.clock.ticks).hasValue(6);
        problem(Code.WORKSPACE_UNAVAILABLE, rig::rows);
        assertThat(List.of(rig.fake.uploads(), rig.fake.queries())).containsOnly(6L);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {"7|7000", "86400|60000", "Mon, 01 Mar 2027 12:00:09 GMT|9000", "soon|250", "-3|250"})
    void retryAfterIsObeyedUpToACeiling(String header, long millis) {
        rig.answer(1, () -> Reply.empty(429).with("Retry-After", header));
        rig.send(record("a"));

        assertThat(rig.clock.waits).containsExactly(Duration.ofMillis(millis));
        assertThat(rig.ids()).containsExactly("a");
    }

    @Test
    void aBrokenConnectionIsRetried() {
        rig.answer(2, () -> {
            throw new UncheckedIOException(new IOException("reset"));
        });
        rig.send(record("a"));

        assertThat(rig.ids()).containsExactly("a");
    }

    @Test
    void aCallThatTakesMinutesToTimeOutIsNotRepeated() {
        rig.answer(6, () -> {
            rig.clock.sleep(Duration.ofSeconds(185));
            throw new UncheckedIOException(new HttpTimeoutException("timed out"));
        });

        assertThat(problem(Code.WORKSPACE_UNAVAILABLE, rig::rows)).contains("no answer in time");
        assertThat(rig.requests).hasSize(1);
    }

    @Test
    void aStopEndsTheRetries() {
        rig.answer(6, () -> {
            rig.clock.stopping = true;
            return Reply.empty(503);
        });

        assertThatThrownBy(rig::rows).isInstanceOf(Stopped.class);
        assertThat(rig.requests).hasSize(1);
    }
}
