package moverwatch.cdc;

import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import moverwatch.base.Code;
import moverwatch.base.Problem;
import moverwatch.base.Text;
import moverwatch.change.Lsn;
import org.jspecify.annotations.Nullable;

/**
 * The database's side of CDC at one moment.
 *
 * @param maxLsn how far capture has got; zero before its first scan
 * @param minLsn the lowest low-water mark of any table: nothing below it can be replayed
 * @param captureAge since the newest captured commit or idle marker; null before the first scan
 * @param recoveryFork changes with a restore; null where the server does not tell
 * @param canManage whether this login may enable and disable tables
 */
public record ServerFacts(
        Lsn maxLsn,
        @Nullable Instant maxLsnTime,
        Lsn minLsn,
        Instant now,
        @Nullable Duration captureAge,
        boolean zoneIsGuessed,
        @Nullable String recoveryFork,
        Duration retention,
        boolean canManage,
        Platform platform) {

    /** A running capture job writes an idle marker about every five minutes, so three missing ones mean it is not. */
    private static final Duration SILENCE = Duration.ofMinutes(15);

    /**
     * Tells a stopped capture job from a quiet database.
     *
     * @param firstEnabled when the oldest capture instance was made: before that there need not have been a job
     */
    public Optional<Problem> captureProblem(Instant firstEnabled) {
        Duration enabledFor = Duration.between(firstEnabled, now);
        Duration silence = captureAge != null && captureAge.compareTo(enabledFor) < 0 ? captureAge : enabledFor;
        if (silence.compareTo(SILENCE) <= 0) {
            return Optional.empty();
        }
        return Optional.of(captureStopped(silence, "an idle marker"));
    }

    /** An earlier sign than {@link #captureProblem}, which a capture job that is only slow gives too. */
    public Problem missedHeartbeat() {
        return captureStopped(
                Objects.requireNonNull(captureAge),
                "the heartbeat that each cycle now waits "
                        + Text.count(platform.capturesWithin().toSeconds(), "second") + " for");
    }

    private Problem captureStopped(Duration silence, String missed) {
        return new Problem(
                Code.CAPTURE_STOPPED,
                "CDC has captured nothing for " + Text.duration(silence) + ", not even " + missed
                        + ", so its capture job is stopped or far behind. Changes wait in the transaction log, which grows. "
                        + platform.howToStartCapture());
    }

    public Optional<Problem> zoneProblem() {
        if (!zoneIsGuessed) {
            return Optional.empty();
        }
        return Optional.of(new Problem(
                Code.TIME_ZONE_UNKNOWN,
                "The database server is not on UTC and does not name its time zone, so a commit made before a change of"
                        + " daylight saving and read after it gets a CommitTime that is an hour out. Set \"serverTimeZone\""
                        + " in the config to its name in sys.time_zone_info."));
    }

    /** The same server at a later time. */
    ServerFacts at(Lsn max, Instant committed, Instant time) {
        Duration age = committed.isAfter(time) ? Duration.ZERO : Duration.between(committed, time);
        return new ServerFacts(
                max, committed, minLsn, time, age, zoneIsGuessed, recoveryFork, retention, canManage, platform);
    }
}
