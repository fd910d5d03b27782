package moverwatch.testing;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.joining;

import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import moverwatch.state.Decision;
import moverwatch.state.EventFilter;
import moverwatch.state.EventReports;
import moverwatch.state.EventState;
import org.jspecify.annotations.Nullable;

/** The people numbered 11 to 18, who begin in Sales, and their events. */
public record People(Job job) {
    public People hire() throws SQLException {
        job.sql(IntStream.rangeClosed(11, 18)
                .mapToObj(id -> "(" + id + ", N'Sales')")
                .collect(joining(", ", "INSERT INTO dbo.Person (PersonID, Department) VALUES ", "")));
        return this;
    }

    /** In one statement. */
    public Job move(int first, int last, @Nullable String department) throws SQLException {
        return job.sql("UPDATE dbo.Person SET Department = " + (department == null ? "NULL" : "N'" + department + "'")
                + " WHERE PersonID BETWEEN " + first + " AND " + last);
    }

    /** By person and then by age, such as "11 held Sales>Legal". */
    public List<String> events(EventState... states) {
        return job.wiring().reports().events(in(states), 100).stream()
                .sorted(comparing(EventReports.Event::subject).thenComparingLong(EventReports.Event::id))
                .map(event -> event.subject() + " " + event.state() + " " + event.oldValue() + ">" + event.newValue())
                .toList();
    }

    public void discard(EventState state, Duration ago) {
        job.wiring()
                .decisions()
                .discard(
                        in(state),
                        new Decision("tester", "a bad feed", job.clock.now().minus(ago)));
    }

    public long release(EventState state) {
        return job.wiring().decisions().release(in(state), null, new Decision("tester", "real", job.clock.now()));
    }

    private static EventFilter in(EventState... states) {
        return new EventFilter(List.of(states), List.of(), List.of(), List.of(), List.of());
    }
}
