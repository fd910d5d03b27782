package moverwatch.run;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import org.junit.jupiter.api.Test;

class ManyBaselinesTest extends OnSandbox {
    private static final int TABLES = 6;

    @Test
    void smallTablesGetTheirBaselinesOneRightAfterTheOther() throws Exception {
        List<String> entries = new ArrayList<>(List.of("{\"name\": \"dbo.Person\", \"columns\": [\"Department\"]}"));
        for (int i = 1; i <= TABLES; i++) {
            target.execute("CREATE TABLE dbo.Other" + i + " (Id int NOT NULL PRIMARY KEY, Amount int)");
            entries.add("{\"name\": \"dbo.Other" + i + "\", \"columns\": [\"Amount\"], \"baseline\": false}");
        }
        String settings = "\"interval\": \"2s\", \"tables\": [" + String.join(", ", entries) + "]";
        job.configure(settings).start();
        job.configure(settings.replace("false", "true"));
        Queue<Runnable> background = new ArrayDeque<>();
        job.workOn(background::add);

        Replica replica = replica("a", clock -> {
            while (!background.isEmpty()) {
                background.remove().run();
            }
        });

        assertThat(replica.daemon().runOnce().remaining()).isEmpty();
        assertThat(count("dbo.ChangeStreaming_Baselines WHERE SetId IS NOT NULL"))
                .isEqualTo(TABLES + 1);
    }
}
