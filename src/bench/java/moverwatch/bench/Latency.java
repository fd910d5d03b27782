package moverwatch.bench;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import moverwatch.testing.Job;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "latency", description = "Times whole cycles that each take one mover to the inbox.")
final class Latency implements Callable<Integer> {
    @Option(names = "--movers", description = "Default: ${DEFAULT-VALUE}.")
    int movers = 200;

    @Override
    public Integer call() throws Exception {
        List<Long> millis = new ArrayList<>();
        try (var site = new Site()) {
            // The default brake would hold all but the first few.
            site.install(Job.PERSON + ", \"brake\": {\"maxEventsPerHour\": 100000000}", "1s");
            try (Child daemon = site.start(List.of(), "run")) {
                daemon.awaitCycle("millis");
                for (int mover = 0; mover < movers; mover++) {
                    site.execute("UPDATE dbo.Person SET Department = 'Unit " + mover + "' WHERE PersonID = 2");
                    JsonNode cycle = daemon.awaitCycle("shipped");
                    long took = cycle.get("millis").asLong();
                    // A cycle that overran its second leaves the rest to the next, which follows at once.
                    while (cycle.get("raised").asLong() == 0) {
                        Bench.require(cycle.get("held").asLong() == 0, "a mover was held");
                        cycle = daemon.awaitCycle("millis");
                        took += cycle.get("millis").asLong();
                    }
                    millis.add(took);
                }
            }
            Bench.require(
                    site.count("dbo.BusinessRequestFlowEventInbox") == movers,
                    "the inbox has the wrong number of rows");
        }
        Bench.say(
                "%d movers: median %.0f ms, 99th percentile %.0f ms, the first after start-up %d ms.",
                movers, Bench.median(millis.stream()), Bench.percentile(millis.stream(), 0.99), millis.getFirst());
        return 0;
    }
}
