package moverwatch.state;

import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import moverwatch.base.Clock;
import moverwatch.change.Lsn;
import moverwatch.config.RuleConfig;
import moverwatch.db.Database;

/** Where matches become events. The unique key of event type, ChangeId and subject is what makes them happen once. */
public final class Events {
    private static final int PRUNED_AT_ONCE = 4000;

    private final Database database;

    public Events(Database database) {
        this.database = database;
    }

    /**
     * Stores the matches that are new, and returns their number.
     *
     * @param steps the rule's progress, moved in the same transaction; none in a replay
     */
    public int add(RuleConfig rule, List<Match> matches, List<RuleProgress.Step> steps, Instant now) {
        var added = new AtomicInteger();
        Conflicts.inserting(
                "the events of rule " + rule.name(),
                () -> database.useTransaction(handle -> {
                    steps.forEach(step -> RuleProgress.advance(handle, step));
                    added.set(new MatchWriter(handle, rule, now).store(matches));
                }));
        return added.get();
    }

    /**
     * Forgets old finished events whose changes can never be judged again, a few thousand at a time so that the
     * delete takes no table lock.
     *
     * @param replayable the lowest LSN that CDC still holds or a rule has yet to judge
     */
    public void prune(Lsn replayable, Instant finishedBefore, Clock clock) {
        int deleted;
        do {
            clock.keepAlive();
            deleted = database.with(handle -> handle.execute(
                    "DELETE FROM dbo.ChangeStreaming_Events WHERE EventId IN (SELECT TOP " + PRUNED_AT_ONCE
                            + " EventId FROM dbo.ChangeStreaming_Events"
                            + " WHERE State IN ('raised', 'discarded', 'shadow') AND StateSince < ? AND CommitLsn < ?)",
                    finishedBefore,
                    replayable));
        } while (deleted == PRUNED_AT_ONCE);
        do {
            clock.keepAlive();
            deleted = database.with(handle -> handle.execute("""
                    DELETE TOP (%s) FROM dbo.ChangeStreaming_SharedMatches WHERE NOT EXISTS (
                        SELECT 1 FROM dbo.ChangeStreaming_Events e
                        WHERE e.EventId = ChangeStreaming_SharedMatches.EventId AND e.State IN ('pending', 'held', 'failed'))""".formatted(PRUNED_AT_ONCE)));
        } while (deleted == PRUNED_AT_ONCE);
    }
}
