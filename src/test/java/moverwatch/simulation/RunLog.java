package moverwatch.simulation;

import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.UnsynchronizedAppenderBase;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import moverwatch.base.Code;
import moverwatch.config.BuiltIns;
import org.slf4j.LoggerFactory;

/** While it is open, the daemon's log goes to the run on the thread that wrote it, and nowhere else. */
final class RunLog extends UnsynchronizedAppenderBase<ILoggingEvent> implements AutoCloseable {
    private static final ThreadLocal<Consumer<String>> READER = new ThreadLocal<>();
    private static final Map<String, Mishap> SIGNS = Map.of(
            Code.WORKSPACE_LOSING.name(),
            Mishap.LOSING_ALARM,
            Code.LEASE_LOST.name(),
            Mishap.LEASE_LOST,
            Code.STATE_CONFLICT.name(),
            Mishap.WRITE_CONFLICT,
            Code.BRAKE_ON.name(),
            Mishap.BRAKE,
            BuiltIns.RULE + " is missing",
            Mishap.RULE_WAITS_FOR_ITS_FILE,
            BuiltIns.INBOX + " is missing",
            Mishap.EVENTS_WAIT_FOR_THEIR_FILE,
            "affected 0 rows",
            Mishap.NO_ROW_MADE,
            "blocks this person's row",
            Mishap.LOCKED_ROW_OVERTAKEN);

    private static final Set<Mishap> REJECTIONS = Set.of(
            Mishap.INBOX_REJECTION, Mishap.INBOX_ROW_LOCKED, Mishap.INITIATOR_UNKNOWN, Mishap.EVENT_TYPES_MISTYPED);

    private final ch.qos.logback.classic.Logger logger =
            (ch.qos.logback.classic.Logger) LoggerFactory.getLogger("moverwatch");

    RunLog() {
        start();
        logger.addAppender(this);
        logger.setAdditive(false);
    }

    /** Returns the lines, as they come, that this thread's run must never log. */
    List<Complaint> follow(Dice dice, Consumer<String> trace) {
        List<Complaint> complaints = new ArrayList<>();
        READER.set(line -> {
            trace.accept(line);
            SIGNS.entrySet().stream()
                    .filter(sign -> line.contains(sign.getKey()))
                    .forEach(sign -> dice.met(sign.getValue()));
            if (line.contains(SiteRule.RESTLESS.nameAfter(0)) && line.contains("only part of its lookback")) {
                dice.met(Mishap.LOOKBACK_SEEN_IN_PART);
            }
            boolean ofBadRow = dice.struck().contains(Mishap.BAD_ROW) && !line.contains("inbox rejected");
            boolean blamesEvent = (line.contains(Code.INBOX_REJECTED.name())
                            || line.contains(Code.LOOKUP_FAILED.name())
                            || line.contains(Code.EVENT_UNUSABLE.name()))
                    && Collections.disjoint(dice.struck(), REJECTIONS)
                    && !ofBadRow;
            // Every gap of a run can be bridged, and every table can be read.
            boolean givesUp = line.contains("accept-gap") || line.contains(Code.COMPARISON_FAILED.name());
            if (blamesEvent || givesUp || line.contains(Code.INTERNAL_ERROR.name()) || line.contains(Workload.MARK)) {
                complaints.add(new Complaint(Breach.BAD_LOG_LINE, line));
            }
        });
        return complaints;
    }

    @Override
    protected void append(ILoggingEvent event) {
        Consumer<String> reader = READER.get();
        if (reader != null) {
            reader.accept(
                    event.getLevel() + " " + Objects.toString(event.getKeyValuePairs(), "") + " " + event.getMessage());
        }
    }

    @Override
    public void close() {
        logger.setAdditive(true);
        logger.detachAppender(this);
    }
}
