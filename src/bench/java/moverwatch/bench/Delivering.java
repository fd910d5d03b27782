package moverwatch.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicLong;
import moverwatch.change.Lsn;
import moverwatch.config.BuiltIns;
import moverwatch.sandbox.workspace.Reply;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "deliver",
        description =
                "Takes movers from confirmed to the inbox, beside a loop that checks, inserts and commits one at a time.")
final class Delivering implements Callable<Integer> {
    @Mixin
    Backlog.Shape shape = new Backlog.Shape(100_000);

    @Option(names = "--runs", description = "Default: ${DEFAULT-VALUE}.")
    int runs = 3;

    @Option(names = "--jvm", description = "One more flag for moverwatch's JVM.")
    List<String> jvmFlags = new ArrayList<>();

    private record Run(double seconds, double workspaceSeconds, double mebibytes, double loopSeconds) {}

    @Override
    public Integer call() throws Exception {
        List<Run> results = new ArrayList<>();
        for (int round = 0; round < runs; round++) {
            try (var site = new Site()) {
                Run run = run(site);
                Bench.say(
                        "  moverwatch %.1f s, of which the workspace took %.1f s, peak RSS %.0f MiB; the loop %.1f s",
                        run.seconds(), run.workspaceSeconds(), run.mebibytes(), run.loopSeconds());
                results.add(run);
            }
        }
        double ours = Bench.median(results.stream().map(Run::seconds));
        double loop = Bench.median(results.stream().map(Run::loopSeconds));
        Bench.say(
                "Medians of %d: moverwatch %,.0f movers/s, the loop %,.0f movers/s: %.1f times.",
                runs, shape.changes / ours, shape.changes / loop, loop / ours);
        return 0;
    }

    private Run run(Site site) throws Exception {
        var backlog = new Backlog(site, shape);
        site.install(backlog.settings(true), "1s");
        backlog.fill();
        String rule = Files.readString(site.dir.resolve("mover.kql"));
        // While the rule is broken, its changes are shipped and confirmed, and then wait.
        site.write("mover.kql", "broken");
        backlog.publish();
        var queryNanos = new AtomicLong();
        double seconds;
        double mebibytes;
        try (Child daemon = site.start(jvmFlags, "run")) {
            daemon.awaitLine(line -> line.contains("\"unconfirmed\":0,"));
            daemon.whileFrozen(() -> Files.writeString(site.dir.resolve("mover.kql"), rule));
            site.workspace.intercept(request -> {
                long started = System.nanoTime();
                Reply reply = site.workspace.workspace().handle(request);
                queryNanos.addAndGet(System.nanoTime() - started);
                return Optional.of(reply);
            });
            long started = System.nanoTime();
            daemon.awaitCycle("raised");
            seconds = Bench.secondsSince(started);
            mebibytes = daemon.peakMebibytes();
        }
        Bench.require(
                site.count("dbo.BusinessRequestFlowEventInbox") == shape.changes,
                "the inbox has the wrong number of rows");
        Bench.require(
                site.count("(SELECT DISTINCT PersonID FROM dbo.BusinessRequestFlowEventInbox) people") == shape.changes,
                "a mover is missing");
        return new Run(seconds, queryNanos.get() / 1e9, mebibytes, loop(site));
    }

    /** The plain way to raise each once, given the movers for free: look its key up, insert the key and the inbox row, commit. */
    private double loop(Site site) throws SQLException, IOException {
        String json = site.one("SELECT TOP 1 EventJsonData FROM dbo.BusinessRequestFlowEventInbox", String.class);
        site.execute("CREATE TABLE dbo.Raised (ChangeId nvarchar(60) NOT NULL PRIMARY KEY)");
        String inbox = BuiltIns.text(BuiltIns.INBOX).replaceAll(":\\w+", "?");
        long started = System.nanoTime();
        try (Connection connection = site.connect(false);
                PreparedStatement check = connection.prepareStatement("SELECT 1 FROM dbo.Raised WHERE ChangeId = ?");
                PreparedStatement remember = connection.prepareStatement("INSERT INTO dbo.Raised VALUES (?)");
                PreparedStatement insert = connection.prepareStatement(inbox)) {
            connection.setAutoCommit(false);
            for (int person = 0; person < shape.changes; person++) {
                String changeId = "1-" + new Lsn(person, 1).hex() + "-" + new Lsn(person, 2).hex() + "-4";
                check.setString(1, changeId);
                try (ResultSet known = check.executeQuery()) {
                    Bench.require(!known.next(), "a key is there twice");
                }
                remember.setString(1, changeId);
                remember.executeUpdate();
                insert.setString(1, String.valueOf(person));
                insert.setString(2, json);
                insert.setString(3, "Person Mover");
                insert.setString(4, "EmpowerIDSystem");
                Bench.require(insert.executeUpdate() == 1, "the loop inserted nothing");
                connection.commit();
            }
        }
        return Bench.secondsSince(started);
    }
}
