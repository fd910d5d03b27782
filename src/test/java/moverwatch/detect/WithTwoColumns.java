package moverwatch.detect;

import java.io.IOException;
import java.nio.file.Path;
import moverwatch.contract.Target;
import moverwatch.testing.Job;
import moverwatch.testing.People;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Clerks in Sales whose Department and Title are tracked, a rule file for Title, and a brake that holds three events. */
abstract class WithTwoColumns {
    static final String TABLE = "\"tables\": [{\"name\": \"dbo.Person\", \"columns\": [\"Department\", \"Title\"]}]";
    static final String BRAKE = ", \"brake\": {\"maxEventsPerHour\": 2}";
    static final String CHANGED = "Changes | where Operation == 'update' | project ChangeId, Subject = RowKey,"
            + " OldValue = tostring(Before.%1$s), NewValue = tostring(After.%1$s), After | where isnotempty(OldValue) and OldValue != NewValue";
    static final String SET = "UPDATE dbo.Person SET Department = %s, Title = %s WHERE PersonID IN (%s)";

    Job job;
    People people;

    @BeforeEach
    void start(Target target, @TempDir Path dir) throws Exception {
        job = new Job(target, dir).write("rules/title.kql", CHANGED.formatted("Title"));
        people = new People(job).hire();
        job.sql("UPDATE dbo.Person SET Title = N'Clerk'");
    }

    Job rules(String rules) throws IOException {
        return job.configure(TABLE + BRAKE + ", \"rules\": [" + rules.replace('\'', '"') + "]");
    }
}
