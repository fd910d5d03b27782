package moverwatch.base;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import moverwatch.testing.TestClock;
import org.junit.jupiter.api.Test;

class BackoffTest {
    private static final Backoff BACKOFF = new Backoff(Duration.ofSeconds(5), Duration.ofMinutes(1));

    @Test
    void waitsDoubleUpToTheLongestHoweverManyTriesThereAre() {
        var clock = new TestClock(Instant.EPOCH);

        assertThat(IntStream.of(1, 2, 3, 4, 5, 6, 5000)
                        .mapToLong(tries -> BACKOFF.after(tries, clock).toSeconds()))
                .containsExactly(5L, 10L, 20L, 40L, 60L, 60L, 60L);
    }

    @Test
    void onTheRealClockTheyAreSpreadOverTheLastFifthAndNeverFallBelowTheFirst() {
        Set<Long> waits = IntStream.range(0, 200)
                .mapToObj(i -> BACKOFF.after(2, Clock.SYSTEM).toMillis())
                .collect(Collectors.toSet());

        assertThat(waits).hasSizeGreaterThan(1).allMatch(wait -> wait >= 8000 && wait <= 10_000);
        assertThat(BACKOFF.after(1, Clock.SYSTEM)).isEqualTo(Duration.ofSeconds(5));
    }
}
