package moverwatch.soak;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import moverwatch.db.Database;

/** Moves people all the time, each time to a new department, on a connection that is never cut. */
final class Writer {
    private static final int FIRST_PERSON = 1001;
    private static final int PEOPLE = 50;

    private final Database database;
    private final Random random = new Random();
    private final List<String> committed = new ArrayList<>();
    private int serial;

    Writer(Database database) {
        this.database = database;
        database.useTransaction(handle -> {
            for (int person = FIRST_PERSON; person < FIRST_PERSON + PEOPLE; person++) {
                handle.execute("INSERT INTO dbo.Person (PersonID, Department) VALUES (?, 'first')", person);
            }
        });
    }

    /** Each committed move as "person department". */
    List<String> committed() {
        return committed;
    }

    /** Moves up to three people in one transaction. One in ten is rolled back. */
    void write() {
        int first = FIRST_PERSON + random.nextInt(PEOPLE - 2);
        int last = first + random.nextInt(3);
        String department = "unit-" + ++serial;
        database.use(handle -> {
            handle.begin();
            handle.execute(
                    "UPDATE dbo.Person SET Department = ? WHERE PersonID BETWEEN ? AND ?", department, first, last);
            if (random.nextInt(10) == 0) {
                handle.rollback();
            } else {
                handle.commit();
                IntStream.rangeClosed(first, last).forEach(person -> committed.add(person + " " + department));
            }
        });
    }

    /** The inbox's rows in the same form. */
    List<String> inbox() {
        return database.with(handle -> handle.select(
                        "SELECT PersonID, EventJsonData FROM dbo.BusinessRequestFlowEventInbox")
                .map((row, context) ->
                        row.getInt(1) + " " + row.getString(2).replaceAll(".*\"NewDepartment\":\"([^\"]*)\".*", "$1"))
                .list());
    }
}
