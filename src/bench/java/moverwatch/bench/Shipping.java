package moverwatch.bench;

import static org.awaitility.Awaitility.await;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "ship", description = "Ships one backlog with moverwatch and reads it with Debezium, in turn.")
final class Shipping implements Callable<Integer> {
    /** The daemon leaves a journal of up to so many changes as it is. */
    private static final int NOT_FOLDED = 100_000;

    private static final String FOLDING = "folding the journal in, afterwards";

    @Mixin
    Backlog.Shape shape = new Backlog.Shape(1_000_000);

    @Option(names = "--runs", description = "Default: ${DEFAULT-VALUE}.")
    int runs = 3;

    @Option(names = "--delay", split = ",", description = "Milliseconds that each upload takes. Default: 0,100.")
    List<Integer> delays = List.of(0, 100);

    @Option(names = "--jvm", description = "One more flag for moverwatch's JVM, such as --jvm=-Xmx64m.")
    List<String> jvmFlags = new ArrayList<>();

    @Option(
            names = "--baseline",
            split = ",",
            arity = "1",
            description = "The table's setting: true, false or both. Default: true.")
    List<Boolean> baselines = List.of(true);

    @Mixin
    Debezium debezium = new Debezium();

    private final Results results = new Results();
    private final Map<String, List<Double>> serverCpu = new LinkedHashMap<>();
    private long bytes;
    private long journalBytes;

    @Override
    public Integer call() throws Exception {
        try (var site = new Site()) {
            var backlog = new Backlog(site, shape);
            site.install(backlog.settings(true), "1s");
            backlog.fill();
            for (int round = 0; round < runs; round++) {
                for (int delay : delays) {
                    for (boolean baseline : baselines) {
                        moverwatch(site, backlog, delay, baseline);
                    }
                }
                if (debezium.runsOn(site)) {
                    debezium(site, backlog);
                    try (Child reader = BareReader.start(site, backlog.changeTable(), 2L * shape.changes)) {
                        measure(BareReader.NAME, reader::awaitUsage);
                    }
                }
            }
        }
        report();
        return 0;
    }

    /** From the moment the backlog appears to the end of the cycle that shipped it. */
    private void moverwatch(Site site, Backlog backlog, int delay, boolean baseline) throws Exception {
        backlog.withdraw();
        site.install(backlog.settings(baseline), "1s");
        var receiver = new Receiver(site, Duration.ofMillis(delay));
        try (Child daemon = site.start(jvmFlags, "run")) {
            daemon.awaitCycle("millis");
            daemon.whileFrozen(backlog::publish);
            measure(name(delay, baseline), () -> daemon.measure(() -> daemon.awaitCycle("shipped")));
            if (baseline && shape.changes > NOT_FOLDED) {
                measure(FOLDING, () -> daemon.measure(() -> awaitFold(site)));
            }
        }
        journalBytes = baseline ? site.storedBytes("SELECT BodyId FROM dbo.ChangeStreaming_Shipments") : journalBytes;
        bytes = receiver.verify(shape.changes);
    }

    private void measure(String work, Callable<Usage> run) throws Exception {
        double before = ServerCpu.seconds();
        results.note(work, run.call());
        serverCpu.computeIfAbsent(work, _ -> new ArrayList<>()).add(ServerCpu.seconds() - before);
    }

    private void reportCpu() {
        Bench.say("Seconds of CPU, its own and the database server's:");
        serverCpu.forEach((work, runs) -> {
            double server = Bench.median(runs.stream());
            Bench.say(
                    "  %-44s %6.1f %s",
                    work,
                    results.median(work).cpuSeconds(),
                    server > 0 ? String.format(Locale.ROOT, "%6.1f", server) : "(no server process on this machine)");
        });
    }

    /** On one connection, because logins would count as the server's work for the fold. */
    private static boolean awaitFold(Site site) throws SQLException {
        try (Connection connection = site.connect(false);
                Handle handle = Jdbi.open(connection)) {
            await().pollInterval(Duration.ofMillis(250))
                    .atMost(Duration.ofMinutes(30))
                    .until(() -> handle.select("SELECT COUNT(*) FROM dbo.ChangeStreaming_Journal")
                                    .mapTo(int.class)
                                    .one()
                            == 0);
        }
        return true;
    }

    /** From the moment the backlog appears to its last change. */
    private void debezium(Site site, Backlog backlog) throws Exception {
        backlog.withdraw();
        try (Child reader = debezium.start(site, shape.changes)) {
            reader.awaitLine(DebeziumReader.READY::equals);
            reader.whileFrozen(backlog::publish);
            measure(Debezium.NAME, () -> reader.measure(() -> reader.awaitLine(DebeziumReader.DONE::equals)));
        }
    }

    private static String name(int delay, boolean baseline) {
        return "moverwatch, uploads of " + delay + " ms" + (baseline ? "" : ", no baseline");
    }

    private void report() {
        results.printMedians();
        reportCpu();
        for (int delay : delays) {
            for (boolean baseline : baselines) {
                Usage ours = results.median(name(delay, baseline));
                Bench.say("%s: %,.0f changes/s.", name(delay, baseline), shape.changes / ours.seconds());
                if (results.has(Debezium.NAME)) {
                    Usage theirs = results.median(Debezium.NAME);
                    Bench.say(
                            "  That is %.2f times Debezium's rate in %.2f of its memory.",
                            theirs.seconds() / ours.seconds(), ours.mebibytes() / theirs.mebibytes());
                    Bench.say(
                            "  For each second of its own CPU it ships %.2f times as many changes.",
                            theirs.cpuSeconds() / ours.cpuSeconds());
                    if (baseline && results.has(FOLDING)) {
                        Bench.say(
                                "  With the folding it is %.2f times.",
                                theirs.cpuSeconds()
                                        / (ours.cpuSeconds()
                                                + results.median(FOLDING).cpuSeconds()));
                    }
                }
                if (baseline && results.has(name(delay, false))) {
                    Usage without = results.median(name(delay, false));
                    Bench.say(
                            "  The baseline adds %.0f%% to the time and %.0f%% to the daemon's CPU.",
                            100 * (ours.seconds() / without.seconds() - 1),
                            100 * (ours.cpuSeconds() / without.cpuSeconds() - 1));
                }
            }
        }
        if (results.has(BareReader.NAME)) {
            Usage bare = results.median(BareReader.NAME);
            Usage theirs = results.median(Debezium.NAME);
            Bench.say(
                    "A bare read of the change table has %.2f times Debezium's rate, and %.2f times for each second of its own CPU.",
                    theirs.seconds() / bare.seconds(), theirs.cpuSeconds() / bare.cpuSeconds());
        }
        Bench.say("A change is %,d bytes of JSON.", bytes / shape.changes);
        if (baselines.contains(true)) {
            Bench.say("In the journal it is %,d bytes.", journalBytes / shape.changes);
        }
    }
}
