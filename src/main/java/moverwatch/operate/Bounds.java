package moverwatch.operate;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import moverwatch.base.Clock;
import moverwatch.base.Code;
import moverwatch.base.Log;
import moverwatch.base.Problem;
import moverwatch.base.Text;
import moverwatch.cdc.CaptureInstance;
import moverwatch.cdc.CapturePlan;
import moverwatch.cdc.Cdc;
import moverwatch.cdc.ServerFacts;
import moverwatch.change.Lsn;
import moverwatch.change.LsnRange;
import moverwatch.config.Times;
import org.jspecify.annotations.Nullable;

/** The two ends of a range as a person gave them, both included. */
public record Bounds(End from, End to) {
    /** An LSN or a time. */
    public record End(@Nullable Lsn lsn, @Nullable Instant time) {
        static End parse(String option, String text, Optional<Instant> asTime) {
            return Lsn.parse(text)
                    .map(lsn -> new End(lsn, null))
                    .or(() -> asTime.map(time -> new End(null, time)))
                    .orElseThrow(() -> new Problem(
                            Code.USAGE,
                            option + " cannot be '" + text
                                    + "'. Give a date in UTC (2027-01-31), a time with its zone"
                                    + " (2027-01-31T08:00:00Z), how long ago (7d, 12h), or now."
                                    + " `changes`, `replay` and `rules` also take an LSN (20 hex digits)."));
        }

        @Override
        public String toString() {
            return time != null
                    ? Text.time(time)
                    : Lsn.ZERO.equals(lsn) ? "the start" : Lsn.MAX.equals(lsn) ? "now" : String.valueOf(lsn);
        }
    }

    /** By the wall clock. */
    public static Bounds parse(@Nullable String from, @Nullable String to) {
        return parse(from, to, Clock.SYSTEM.now());
    }

    /** Open where an end is not given. So is the end {@code now}, as the server's clock may be ahead of ours. */
    public static Bounds parse(@Nullable String from, @Nullable String to, Instant now) {
        End first = from == null ? new End(Lsn.ZERO, null) : End.parse("--from", from, Times.parseStart(from, now));
        End last = to == null || to.strip().equalsIgnoreCase("now")
                ? new End(Lsn.MAX, null)
                : End.parse("--to", to, Times.parseEnd(to, now));
        if ((first.lsn != null && last.lsn != null && first.lsn.isAfter(last.lsn))
                || (first.time != null && last.time != null && first.time.isAfter(last.time))) {
            throw new Problem(Code.USAGE, "--from is after --to. Swap them.");
        }
        return new Bounds(first, last);
    }

    @Override
    public String toString() {
        return "from " + from + " to " + to;
    }

    /** As far as CDC can supply it. Where it begins earlier than that, the log says so. */
    LsnRange in(Cdc cdc, CapturePlan plan, ServerFacts server) {
        CaptureInstance earliest = plan.earliest()
                .orElseThrow(() -> new Problem(
                        Code.USAGE,
                        "CDC holds nothing for " + plan.name() + " yet. `moverwatch run --once` enables it."));
        Lsn start = requireNonNull(earliest.start());
        Lsn first = from.time == null ? from.lsn : cdc.moment(from.time).firstFrom();
        Lsn last = Objects.requireNonNullElse(
                to.time == null ? to.lsn : cdc.moment(to.time).lastUntil(), Lsn.ZERO);
        Instant startTime = Objects.requireNonNullElse(earliest.startTime(), earliest.created());
        String kept = "CDC holds changes of " + plan.name() + " only from " + start + " (" + startTime + ")";
        if (to.time == null ? start.isAfter(last) : to.time.isBefore(startTime)) {
            throw new Problem(Code.HISTORY_MISSING, kept + ", and the range ends before that.");
        }
        if (from.time == null
                ? !Lsn.ZERO.equals(first) && start.isAfter(requireNonNull(first))
                : from.time.isBefore(startTime)) {
            Log.warn(Code.HISTORY_MISSING, kept + ", so the range starts there.");
        }
        return new LsnRange(first == null ? Lsn.MAX : first.max(start), last.min(server.maxLsn()));
    }
}
