package moverwatch.sandbox.scenario;

import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import moverwatch.base.Clock;

/** A scenario's time. It stands still between steps, so that "exactly 24 hours" is exact. */
final class ScenarioClock implements Clock, InstantSource {
    private static final Instant A_MONDAY_MORNING = Instant.parse("2027-01-04T09:00:00Z");
    private static final Duration WEEK = Duration.ofDays(7);

    private Instant now = A_MONDAY_MORNING;
    private Instant latest = now;

    /** Moves to a Monday at 09:00 UTC from which nothing that has happened is within the lookback. */
    void startAfresh(Duration lookback) {
        now = A_MONDAY_MORNING;
        sleep(WEEK.multipliedBy(Duration.between(now, latest.plus(lookback)).dividedBy(WEEK) + 2));
    }

    @Override
    public Instant now() {
        return now;
    }

    @Override
    public Instant instant() {
        return now;
    }

    @Override
    public void sleep(Duration span) {
        now = now.plus(span);
        latest = now.isAfter(latest) ? now : latest;
    }
}
