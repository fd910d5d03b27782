package moverwatch.bench;

import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.Function;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "ship", description = "Ships one backlog with moverwatch and reads it with Debezium, in turn.")
final class Shipping implements Callable<Integer> {
    @Mixin
    Backlog.Shape shape = new Backlog.Shape(1_000_000);

    @Option(names = "--runs", description = "Default: ${DEFAULT-VALUE}.")
    int runs = 3;

    @Option(names = "--delay", split = ",", description = "Milliseconds that each upload takes. Default: 0,100.")
    List<Integer> delays = List.of(0, 100);

    @Option(names = "--jvm", description = "One more flag for moverwatch's JVM, such as --jvm=-Xmx64m.")
    List<String> jvmFlags = new ArrayList<>();

    @Option(names = "--debezium", description = "One more setting or JVM flag for Debezium.")
    List<String> debeziumSettings = new ArrayList<>();

    @Option(names = "--alone", description = "Leave Debezium out.")
    boolean alone;

    private record Run(double seconds, double cpuSeconds, double mebibytes) {}

    private long bytes;

    @Override
    public Integer call() throws Exception {
        Map<String, List<Run>> results = new LinkedHashMap<>();
        try (var site = new Site()) {
            var backlog = new Backlog(site, shape);
            backlog.configure("1s");
            site.time("run", "--once");
            backlog.fill();
            for (int round = 0; round < runs; round++) {
                for (int delay : delays) {
                    note(
                            results,
                            "moverwatch, uploads of " + delay + " ms",
                            moverwatch(site, backlog, Duration.ofMillis(delay)));
                }
                if (site.speaksTsql() && !alone) {
                    note(results, "Debezium", debezium(site, backlog));
                }
            }
        }
        report(results);
        return 0;
    }

    /** From the moment the backlog appears to the end of the cycle that shipped it. */
    private Run moverwatch(Site site, Backlog backlog, Duration delay) throws Exception {
        backlog.withdraw();
        var receiver = new Receiver(site, delay);
        Run run;
        try (Child daemon = site.start(jvmFlags, "run")) {
            daemon.awaitCycle("millis");
            daemon.whileFrozen(backlog::publish);
            run = measure(daemon, () -> daemon.awaitCycle("shipped"));
        }
        bytes = receiver.verify(shape.changes);
        return run;
    }

    /** From the moment the backlog appears to its last change. */
    private Run debezium(Site site, Backlog backlog) throws Exception {
        backlog.withdraw();
        List<String> command = new ArrayList<>(List.of("-Xmx256m", "-XX:+UseParallelGC"));
        debeziumSettings.stream().filter(setting -> setting.startsWith("-")).forEach(command::add);
        command.addAll(List.of(
                "-cp",
                "target/test-classes:target/debezium/*",
                DebeziumReader.class.getName(),
                String.valueOf(shape.changes)));
        debeziumSettings.stream().filter(setting -> !setting.startsWith("-")).forEach(command::add);
        try (var reader = new Child(command, site.environment)) {
            reader.awaitLine(DebeziumReader.READY::equals);
            reader.whileFrozen(backlog::publish);
            return measure(reader, () -> reader.awaitLine(DebeziumReader.DONE::equals));
        }
    }

    private static Run measure(Child child, Callable<?> end) throws Exception {
        double cpu = child.cpuSeconds();
        long started = System.nanoTime();
        end.call();
        return new Run(Bench.secondsSince(started), child.cpuSeconds() - cpu, child.peakMebibytes());
    }

    private static void note(Map<String, List<Run>> results, String reader, Run run) {
        results.computeIfAbsent(reader, name -> new ArrayList<>()).add(run);
        Bench.say(
                "  %-32s %6.1f s, %6.1f s of CPU, %4.0f MiB", reader, run.seconds(), run.cpuSeconds(), run.mebibytes());
    }

    private void report(Map<String, List<Run>> results) {
        Function<List<Run>, Double> rate =
                each -> shape.changes / Bench.median(each.stream().map(Run::seconds));
        Function<List<Run>, Double> memory = each -> Bench.median(each.stream().map(Run::mebibytes));
        List<Run> debezium = results.get("Debezium");
        Bench.say("Medians of %d:", runs);
        results.forEach((reader, each) -> Bench.say(
                "  %-32s %,8.0f changes/s, peak RSS %4.0f MiB%s",
                reader,
                rate.apply(each),
                memory.apply(each),
                debezium == null || reader.equals("Debezium")
                        ? ""
                        : String.format(
                                Locale.ROOT,
                                ": %.2f times Debezium's rate in %.2f of its memory",
                                rate.apply(each) / rate.apply(debezium),
                                memory.apply(each) / memory.apply(debezium))));
        Bench.say("A change is %,d bytes of JSON.", bytes / shape.changes);
    }
}
