package moverwatch.state;

import java.util.List;
import java.util.stream.Gatherers;
import moverwatch.base.Clock;
import moverwatch.base.Code;
import moverwatch.base.Problem;
import moverwatch.base.Progress;
import moverwatch.base.Text;
import moverwatch.db.Database;
import moverwatch.db.Rows;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.mapper.Nested;
import org.jspecify.annotations.Nullable;

/** What operators decide, each stored in the transaction that carries it out. */
public final class Decisions {
    /** A decision on record. */
    public record Entry(
            String command, String detail, @Nested Decision decision) {}

    /**
     * How many events were decided, and how many were spared because they also stand for a match with other values.
     *
     * @param decisionId as {@code --decision} takes it, or 0 if it is not known or nothing was recorded
     */
    public record Outcome(int events, int spared, int decisionId) {
        public Outcome(int events, int spared) {
            this(events, spared, 0);
        }
    }

    private static final int EVENTS_PER_STATEMENT = 10_000;

    private static final String FOLLOWS_NO_MORE = ", Origin = NULL, Follows = NULL";

    /** Its turn may be days away, and by then the feed may have been repaired or the event discarded. */
    private static final String FOLLOWS_UNTIL_ITS_TURN = ", Origin = CASE WHEN Follows = 1 THEN Origin END";

    private final Database database;
    private final Clock clock;

    public Decisions(Database database, Clock clock) {
        this.database = database;
        this.clock = clock;
    }

    /** Lets waiting events past the brake for good, except those whose match has a flaw. Returns their number. */
    public int release(EventFilter filter, @Nullable Integer perHour, Decision decision) {
        requireOneDiscard(filter);
        EventState next = perHour == null ? EventState.PENDING : EventState.SCHEDULED;
        int released = decide(Verdict.RELEASE, next, perHour, filter, decision).events();
        if (released == 0) {
            database.with(handle -> filter.bind(handle.createQuery(
                                    "SELECT TOP 1 Failure FROM dbo.ChangeStreaming_Events WHERE State IN ('failed', 'discarded') AND ShadowRule <> '' AND "
                                            + filter.condition()))
                            .mapTo(String.class)
                            .findOne())
                    .ifPresent(flaw -> {
                        throw new Problem(Code.USAGE, "Such an event cannot be released, only discarded. " + flaw);
                    });
        }
        return released;
    }

    /** Feeds repeat their values, so a selection for today's discard would also take back last month's. */
    private void requireOneDiscard(EventFilter filter) {
        if (!filter.states().contains(EventState.DISCARDED)
                || !filter.ids().isEmpty()
                || !filter.decisions().isEmpty()) {
            return;
        }
        List<String> discards = database.with(handle -> filter.bind(
                        handle.createQuery("""
                        SELECT TOP 10 DecisionId, DecidedAt, Reason FROM dbo.ChangeStreaming_Decisions WHERE DecisionId IN (
                            SELECT DecisionId FROM dbo.ChangeStreaming_Events WHERE State = 'discarded' AND %s AND %s)
                        ORDER BY DecisionId DESC""".formatted(Verdict.RELEASE.eligible(), filter.condition())))
                .map((row, _) -> row.getInt("DecisionId") + " (" + Rows.utc(row, "DecidedAt") + ", "
                        + Text.clip(row.getString("Reason"), 60) + ")")
                .list());
        if (discards.size() > 1) {
            throw new Problem(
                    Code.USAGE,
                    "These events come from several discards. Say which with --decision: " + String.join(", ", discards)
                            + ".");
        }
    }

    /** Keeps waiting events out of the inbox: their keys stay, so a replay does not bring them back. */
    public Outcome discard(EventFilter filter, Decision decision) {
        return decide(Verdict.DISCARD, EventState.DISCARDED, null, filter, decision);
    }

    /** How many of these events a discard would spare. */
    public int sparedByDiscard(EventFilter filter) {
        return database.with(handle -> SharedMatches.unseen(handle, filter).size());
    }

    /** Makes rejected events due at once. Unlike a release, it leaves them to the brake. */
    public int retry(EventFilter filter, Decision decision) {
        return database.inTransaction(handle -> {
            int events = filter.bind(handle.createUpdate("UPDATE dbo.ChangeStreaming_Events SET RetryAt = :now WHERE "
                            + Verdict.RETRY.eligible() + " AND " + filter.condition()))
                    .bind("now", decision.at())
                    .execute();
            if (events > 0) {
                record(handle, Verdict.RETRY.toString(), Text.count(events, "event") + ": " + filter, decision);
            }
            return events;
        });
    }

    private Outcome decide(
            Verdict verdict, EventState next, @Nullable Integer perHour, EventFilter filter, Decision decision) {
        return database.inTransaction(handle -> {
            String detail = filter + (perHour == null ? "" : ", " + perHour + " an hour");
            int decisionId = record(handle, verdict.toString(), detail, decision);
            if (perHour != null) {
                handle.execute(
                        "UPDATE dbo.ChangeStreaming_Decisions SET PerHour = ?, PacedAt = ? WHERE DecisionId = ?",
                        perHour,
                        decision.at().minus(PacedReleases.turn(perHour)),
                        decisionId);
            }
            int spared = verdict == Verdict.DISCARD ? spare(handle, filter, decisionId, decision) : 0;
            String following =
                    verdict != Verdict.RELEASE ? "" : perHour == null ? FOLLOWS_NO_MORE : FOLLOWS_UNTIL_ITS_TURN;
            String update =
                    "UPDATE dbo.ChangeStreaming_Events SET State = :next, StateSince = :now, DecisionId = :decisionId"
                            + following + " WHERE " + verdict.eligible() + " AND " + filter.condition()
                            + " AND EventId BETWEEN :first AND :last";
            long[] ids = ids(handle, verdict, filter);
            var progress =
                    new Progress(verdict == Verdict.DISCARD ? "Discarding" : "Releasing", "event", ids.length, clock);
            int events = 0;
            for (int done = 0; done < ids.length; done += EVENTS_PER_STATEMENT) {
                int some = Math.min(EVENTS_PER_STATEMENT, ids.length - done);
                events += filter.bind(handle.createUpdate(update))
                        .bind("next", next.toString())
                        .bind("now", decision.at())
                        .bind("decisionId", decisionId)
                        .bind("first", ids[done])
                        .bind("last", ids[done + some - 1])
                        .execute();
                progress.add(some, some);
            }
            if (events == 0 && spared == 0) {
                handle.execute("DELETE FROM dbo.ChangeStreaming_Decisions WHERE DecisionId = ?", decisionId);
                return new Outcome(0, 0);
            }
            return new Outcome(events, spared, decisionId);
        });
    }

    /** In ascending order. */
    private static long[] ids(Handle transaction, Verdict verdict, EventFilter filter) {
        return filter.bind(transaction.createQuery("SELECT EventId FROM dbo.ChangeStreaming_Events WHERE "
                        + verdict.eligible() + " AND " + filter.condition()))
                .mapTo(long.class)
                .withStream(ids -> ids.mapToLong(id -> id).sorted().toArray());
    }

    /** Discards only the match that was meant of each event that has another, and returns the number of those events. */
    private int spare(Handle transaction, EventFilter filter, int decisionId, Decision decision) {
        List<SharedMatches.Share> spared = SharedMatches.unseen(transaction, filter);
        var progress = new Progress("Sparing", "event", spared.size(), clock);
        spared.stream().gather(Gatherers.windowFixed(Following.NAMED_AT_ONCE)).forEach(some -> {
            SharedMatches.swap(transaction, some, EventState.DISCARDED, decisionId, decision.at());
            progress.add(some.size(), some.size());
        });
        return spared.size();
    }

    /** The latest first. */
    public List<Entry> latest(int count) {
        return database.select(
                Entry.class, "SELECT TOP " + count + " * FROM dbo.ChangeStreaming_Decisions ORDER BY DecisionId DESC");
    }

    static int record(Handle transaction, String command, String detail, Decision decision) {
        return transaction
                .createUpdate(
                        "INSERT INTO dbo.ChangeStreaming_Decisions (Command, Detail, DecidedBy, Reason, DecidedAt) VALUES (?, ?, ?, ?, ?)")
                .bind(0, command)
                .bind(1, Text.clip(detail, 2000))
                .bind(2, Text.clip(decision.by(), 200))
                .bind(3, Text.clip(decision.reason(), 1000))
                .bind(4, decision.at())
                .executeAndReturnGeneratedKeys()
                .mapTo(Integer.class)
                .one();
    }
}
