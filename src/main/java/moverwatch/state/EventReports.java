package moverwatch.state;

import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import moverwatch.db.Database;
import org.jdbi.v3.core.mapper.reflect.ColumnName;
import org.jdbi.v3.core.mapper.reflect.ConstructorMapper;
import org.jspecify.annotations.Nullable;

/** Events as operators see them. */
public final class EventReports {
    /** Events of one type and state with the same old and new value. */
    public record Group(
            String id,
            EventState state,
            String eventType,
            String oldValue,
            String newValue,
            long events,
            Instant since,
            @Nullable String failure) {}

    /** Of too many groups it shows the largest and the smallest, because after a bad feed the real movers are in those. */
    public record Groups(List<Group> shown, long count, long events) {}

    /** One event, with the release or discard that it had, or else the decision that made it. */
    public record Event(
            @ColumnName("EventId") long id,
            EventState state,
            @ColumnName("StateSince") Instant since,
            String eventType,
            String subject,
            @ColumnName("RuleName") String rule,
            String changeId,
            @ColumnName("GroupId") String group,
            String oldValue,
            String newValue,
            @Nullable Instant dueAt,
            @Nullable String failure,
            @Nullable String decidedBy,
            @Nullable String reason) {}

    /** How many events of a type are in a state. */
    public record Count(String eventType, EventState state, long events) {}

    /** Likewise, of all types. */
    public record Total(EventState state, long events) {}

    /** How many events the database refused, and how many of them with a reason that begins as was asked. */
    public record Refusals(long events, long withThatReason) {}

    private final Database database;

    public EventReports(Database database) {
        this.database = database;
    }

    /** Since when the oldest pending event has waited. */
    public Optional<Instant> pendingSince() {
        return database.read(handle -> handle.select(
                        "SELECT MIN(StateSince) FROM dbo.ChangeStreaming_Events WHERE State = ?",
                        EventState.PENDING.toString())
                .mapTo(Instant.class)
                .findOne());
    }

    /** A state without events is left out. Every cycle asks this of years of events, so it reads only the state's index. */
    public Map<EventState, Long> counts() {
        Map<EventState, Long> counts = new EnumMap<>(EventState.class);
        database.select(Total.class, "SELECT State, COUNT(*) AS Events FROM dbo.ChangeStreaming_Events GROUP BY State")
                .forEach(total -> counts.put(total.state(), total.events()));
        return counts;
    }

    /** Of those that have yet to reach the inbox. */
    public List<Count> waiting() {
        return database.select(Count.class, """
                SELECT EventType, State, COUNT(*) AS Events FROM dbo.ChangeStreaming_Events
                WHERE State IN ('pending', 'held', 'failed', 'scheduled') GROUP BY EventType, State ORDER BY EventType""");
    }

    /** Of a type's failed events. Those that the database did not refuse have a flaw, and are never tried. */
    public Refusals refused(String eventType, String reasonBegins) {
        return database.select(Refusals.class, """
                SELECT COUNT(*) AS Events, COALESCE(SUM(CASE WHEN Failure LIKE ? THEN 1 ELSE 0 END), 0) AS WithThatReason
                FROM dbo.ChangeStreaming_Events WHERE State = 'failed' AND RetryAt IS NOT NULL AND EventType = ?""", reasonBegins + "%", eventType)
                .getFirst();
    }

    /** The largest first. */
    public Groups groups(EventFilter filter, int limit) {
        return groups(filter, "1 = 1", limit);
    }

    /** Of the events that a verdict would touch. */
    public Groups groups(EventFilter filter, Verdict verdict, int limit) {
        return groups(filter, verdict.eligible(), limit);
    }

    private Groups groups(EventFilter filter, String eligible, int limit) {
        String from = "FROM dbo.ChangeStreaming_Events WHERE " + eligible + " AND " + filter.condition()
                + " GROUP BY GroupId, State";
        BiFunction<Integer, String, List<Group>> first =
                (count, order) -> select(Group.class, filter, """
                SELECT TOP %s GroupId AS Id, State, MIN(EventType) AS EventType, MIN(OldValue) AS OldValue,
                    MIN(NewValue) AS NewValue, COUNT(*) AS Events, MIN(StateSince) AS Since, MIN(Failure) AS Failure
                %s ORDER BY %s""".formatted(count, from, order));
        List<Group> largest = first.apply(limit + 1, "COUNT(*) DESC, GroupId, State");
        if (largest.size() <= limit) {
            return new Groups(
                    largest,
                    largest.size(),
                    largest.stream().mapToLong(Group::events).sum());
        }
        List<Group> shown = new ArrayList<>(largest.subList(0, limit - limit / 2));
        first.apply(limit / 2, "COUNT(*), GroupId DESC, State DESC")
                .forEach(small -> shown.add(limit - limit / 2, small));
        return database.read(handle -> filter.bind(handle.createQuery(
                        "SELECT COUNT(*), COALESCE(SUM(Events), 0) FROM (SELECT COUNT(*) AS Events " + from + ") g"))
                .map((row, _) -> new Groups(shown, row.getLong(1), row.getLong(2)))
                .one());
    }

    /** The newest first. */
    public List<Event> events(EventFilter filter, int limit) {
        return select(Event.class, filter, """
                SELECT TOP %s EventId, State, StateSince, EventType, Subject, RuleName, ChangeId, GroupId, OldValue,
                    NewValue, CASE WHEN State = 'scheduled' AND DecisionId IS NULL THEN RetryAt END AS DueAt, Failure, DecidedBy, Reason
                FROM dbo.ChangeStreaming_Events e LEFT JOIN (SELECT DecisionId AS Id, DecidedBy, Reason FROM dbo.ChangeStreaming_Decisions) d ON d.Id = COALESCE(e.DecisionId, e.RequestId)
                WHERE %s ORDER BY EventId DESC""".formatted(limit, filter.condition()));
    }

    private <T> List<T> select(Class<T> type, EventFilter filter, String query) {
        return database.read(handle -> filter.bind(handle.createQuery(query))
                .map(ConstructorMapper.of(type))
                .list());
    }
}
