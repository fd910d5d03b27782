package moverwatch.soak;

import java.util.List;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import moverwatch.db.Database;

/** Moves people all the time, each time to a new department, on a connection that is never cut. */
final class Writer {
    private static final int FIRST_PERSON = 1001;
    private static final int PEOPLE = 50;

    private final Database database;
    private final Random random = new Random();
    private final History history;
    private int serial;

    Writer(Database database, History history) {
        this.history = history;
        this.database = database;
        database.useTransaction(handle -> {
            for (int person = FIRST_PERSON; person < FIRST_PERSON + PEOPLE; person++) {
                handle.execute("INSERT INTO dbo.Person (PersonID, Department) VALUES (?, '0')", person);
            }
        });
    }

    /** Moves up to three people in one transaction. One in ten is rolled back. */
    void write() {
        int first = FIRST_PERSON + random.nextInt(PEOPLE - 2);
        int last = first + random.nextInt(3);
        String department = String.valueOf(++serial);
        database.use(handle -> {
            handle.begin();
            handle.execute(
                    "UPDATE dbo.Person SET Department = ? WHERE PersonID BETWEEN ? AND ?", department, first, last);
            if (random.nextInt(10) == 0) {
                handle.rollback();
            } else {
                handle.commit();
                IntStream.rangeClosed(first, last).forEach(person -> history.committed(person, serial));
            }
        });
    }

    /** The number of the last write. */
    int last() {
        return serial;
    }

    List<History.Move> inbox() {
        return database.with(handle -> handle.select(
                        "SELECT PersonID, EventJsonData FROM dbo.BusinessRequestFlowEventInbox")
                .map((row, _) -> new History.Move(
                        row.getInt(1), department(row.getString(2), "Old"), department(row.getString(2), "New")))
                .list());
    }

    /** Negative for one that no write has given. */
    private static int department(String json, String which) {
        Matcher found =
                Pattern.compile("\"" + which + "Department\":\"(\\d+)\"").matcher(json);
        return found.find() ? Integer.parseInt(found.group(1)) : -1;
    }
}
