package moverwatch.bench;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "baseline",
        description =
                "Takes a table's baseline and compares the table with it, in turn with Debezium's snapshot and a bare read.")
final class Comparing implements Callable<Integer> {
    private static final int MOVED = 12;
    private static final String TAKING = "taking the first baseline";
    private static final String COMPARING = "comparing";

    @Option(names = "--rows", split = ",", description = "The sizes of the table. Default: 800,1000000.")
    List<Integer> sizes = List.of(800, 1_000_000);

    @Option(names = "--runs", description = "Default: ${DEFAULT-VALUE}.")
    int runs = 3;

    @Option(names = "--jvm", description = "One more flag for moverwatch's JVM, which has -Xmx64m.")
    List<String> jvmFlags = new ArrayList<>();

    @Mixin
    Debezium debezium = new Debezium();

    @Override
    public Integer call() throws Exception {
        jvmFlags.add(0, "-Xmx64m");
        for (int rows : sizes) {
            try (var site = new Site()) {
                run(site, rows);
            }
        }
        return 0;
    }

    /** Each is a process of its own, timed from its start to its end. */
    private void run(Site site, int rows) throws Exception {
        var table = new Backlog(site, new Backlog.Shape(rows));
        table.fillTable();
        site.install(table.settings(false), "5m");
        site.configure(table.settings(true), "5m");
        Bench.say("A table of %,d rows:", rows);
        var results = new Results();
        for (int round = 0; round < runs; round++) {
            table.forgetBaseline();
            results.note(TAKING, reconcile(site, "first", rows, 0));
            table.moveUnseen(MOVED, "Unit " + round);
            results.note(COMPARING, reconcile(site, "routine", rows, Math.min(MOVED, rows)));
            results.note(BareReader.NAME, usage(BareReader.start(site, Backlog.TABLE, rows)));
            if (debezium.runsOn(site)) {
                results.note(
                        Debezium.NAME,
                        usage(debezium.start(
                                site,
                                rows,
                                "snapshot.mode=initial",
                                "snapshot.isolation.mode=read_committed",
                                "snapshot.locking.mode=none")));
            }
        }
        results.printMedians();
        for (String other : List.of(Debezium.NAME, BareReader.NAME)) {
            if (results.has(other)) {
                double theirs = results.median(other).seconds();
                Bench.say(
                        "Taking needs %.2f and comparing %.2f of the time of %s.",
                        results.median(TAKING).seconds() / theirs,
                        results.median(COMPARING).seconds() / theirs,
                        other);
            }
        }
        Bench.say(
                "The baseline is %.1f bytes a row.",
                (double) site.storedBytes("SELECT SetId FROM dbo.ChangeStreaming_Baselines") / rows);
    }

    private Usage reconcile(Site site, String cause, int rows, int updated) throws Exception {
        Usage usage = usage(site.start(jvmFlags, "reconcile", Backlog.TABLE));
        Bench.require(
                site.count(
                                "dbo.ChangeStreaming_Reconciliations WHERE Cause = '%s' AND TableRows = %s AND Updated = %s AND Inserted + Deleted = 0"
                                        .formatted(cause, rows, updated))
                        == 1,
                "the comparison has the wrong result");
        return usage;
    }

    private static Usage usage(Child child) throws InterruptedException {
        try (child) {
            return child.awaitUsage();
        }
    }
}
