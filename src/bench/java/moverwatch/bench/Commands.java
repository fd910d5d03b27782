package moverwatch.bench;

import static java.util.stream.Collectors.joining;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import moverwatch.change.Lsn;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "commands", description = "Times each command as a user runs it, on a small and on a large database.")
final class Commands implements Callable<Integer> {
    private static final String[] EVERYTHING = {"--from", Lsn.ZERO.toString(), "--to", Lsn.MAX.toString()};

    @Mixin
    Backlog.Shape large = new Backlog.Shape(100_000);

    @Option(
            names = "--events",
            description = "Stored events in the large case, a tenth of them held. Default: ${DEFAULT-VALUE}.")
    int events = 1_000_000;

    private final Map<String, List<Double>> seconds = new LinkedHashMap<>();

    @Override
    public Integer call() throws Exception {
        try (var site = new Site()) {
            time(site, "demo");
            time(site, "rules", "test", "--config", "config/config.json");
            timeAll(site, new Backlog.Shape(10), 10);
        }
        try (var site = new Site()) {
            timeAll(site, large, events);
        }
        try (var site = new Site()) {
            site.install(Idle.createTables(site, 100), "5m");
            for (String command : List.of("status", "check")) {
                seconds.put(command + ", 100 tables", List.of(site.time(command)));
            }
        }
        Bench.say("%-24s %8s %8s", "Seconds", "small", "large");
        seconds.forEach((command, times) -> Bench.say(
                "%-24s %s",
                command,
                times.stream()
                        .map(time -> String.format(Locale.ROOT, "%8.1f", time))
                        .collect(joining(" "))));
        return 0;
    }

    private void timeAll(Site site, Backlog.Shape shape, int storedEvents) throws Exception {
        var backlog = new Backlog(site, shape);
        site.install(backlog.settings(true), "5m");
        backlog.fill();
        backlog.publish();
        time(site, "changes", Backlog.TABLE);
        time(site, "run", "--once");
        storeEvents(site, storedEvents);
        time(site, "status");
        time(site, "explain", "7");
        time(site, "events", "list");
        time(site, "check");
        time(site, "rules", "preview", EVERYTHING[0], EVERYTHING[1]);
        time(site, "replay", Backlog.TABLE, EVERYTHING[0], EVERYTHING[1], EVERYTHING[2], EVERYTHING[3]);
        time(site, "events", "discard", "--all", "--reason", "benchmark");
    }

    private void time(Site site, String... arguments) throws Exception {
        String name =
                arguments[0] + (Set.of("rules", "events", "run").contains(arguments[0]) ? " " + arguments[1] : "");
        seconds.computeIfAbsent(name, command -> new ArrayList<>()).add(site.time(arguments));
    }

    /** Copies of one real event, with subjects and groups of their own. */
    private static void storeEvents(Site site, int count) throws SQLException {
        site.execute("CREATE TABLE dbo.Numbers (N int NOT NULL PRIMARY KEY)");
        site.execute("INSERT INTO dbo.Numbers VALUES "
                + IntStream.range(0, 1000).mapToObj(n -> "(" + n + ")").collect(joining(", ")));
        for (int from = 0; from < count; from += 100_000) {
            site.execute("""
                    INSERT INTO dbo.ChangeStreaming_Events
                        (Subject, ChangeId, EventType, ShadowRule, RuleName, CommitLsn, GroupId, OldValue, NewValue, EventJson, State, StateSince, Attempts)
                    SELECT CAST(n.N + 10000000 AS nvarchar(20)), ChangeId, EventType, ShadowRule, RuleName, CommitLsn, CAST(n.N %% 501 AS nvarchar(12)),
                        OldValue, NewValue, EventJson, CASE WHEN n.N %% 10 = 0 THEN 'held' ELSE 'raised' END, StateSince, 0
                    FROM (SELECT TOP 1 * FROM dbo.ChangeStreaming_Events ORDER BY EventId) e
                    CROSS JOIN (SELECT %d + a.N * 1000 + b.N AS N FROM dbo.Numbers a CROSS JOIN dbo.Numbers b WHERE a.N < 100) n
                    WHERE n.N < %d""".formatted(from, count));
        }
        site.refreshStatistics("dbo.ChangeStreaming_Events");
    }
}
