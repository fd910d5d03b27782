package moverwatch.base;

import java.time.Duration;
import java.util.Locale;

/** Logs the rate and the time left of work that takes more than a few seconds. */
public final class Progress {
    private static final Duration EVERY = Duration.ofSeconds(5);

    private final String activity;
    private final String noun;
    private final long totalWork;
    private final Clock clock;
    private final Duration started;
    private Deadline nextLine;
    private long items;
    private long work;

    /** {@code totalWork} is in whatever unit the caller can count ahead, or 0 when it cannot. */
    public Progress(String activity, String noun, long totalWork, Clock clock) {
        this.activity = activity;
        this.noun = noun;
        this.totalWork = totalWork;
        this.clock = clock;
        started = clock.monotonic();
        nextLine = Deadline.after(EVERY, clock);
    }

    public synchronized void add(long moreItems, long moreWork) {
        items += moreItems;
        work += moreWork;
        clock.keepAlive();
        if (!nextLine.hasPassed() || items == 0) {
            return;
        }
        nextLine = Deadline.after(EVERY, clock);
        long millis = clock.monotonic().minus(started).toMillis();
        String line =
                String.format(Locale.ROOT, "%s: %s, %,d/s", activity, Text.count(items, noun), items * 1000 / millis);
        if (work > 0 && work < totalWork) {
            Duration left = Duration.ofMillis(millis * (totalWork - work) / work);
            line += ", " + work * 100 / totalWork + "% done, about " + Text.duration(left) + " left";
        }
        Log.info(line);
    }
}
