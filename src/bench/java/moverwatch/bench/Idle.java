package moverwatch.bench;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import moverwatch.base.Threads;
import moverwatch.sandbox.workspace.FakeWorkspace;
import picocli.CommandLine.Command;

@Command(
        name = "idle",
        description =
                "Counts an idle cycle's round trips to the database and calls to Azure, with 1 table and with 100.")
final class Idle implements Callable<Integer> {
    private static final int CYCLES = 9;
    private static final Pattern ADDRESS = Pattern.compile("//([^:/;]+):(\\d+)");

    private final AtomicLong roundTrips = new AtomicLong();

    @Override
    public Integer call() throws Exception {
        for (int tables : List.of(1, 100)) {
            try (var site = new Site();
                    var listener = new ServerSocket(0, 10, InetAddress.getLoopbackAddress())) {
                site.install(createTables(site, tables), "1s");
                measure(site, listener, tables);
            }
        }
        return 0;
    }

    /** Person and as many more as it takes, as the config lists them. */
    static String createTables(Site site, int tables) throws SQLException {
        List<String> entries = new ArrayList<>(List.of("{\"name\": \"dbo.Person\", \"columns\": [\"Department\"]}"));
        for (int i = 1; i < tables; i++) {
            site.execute(
                    "CREATE TABLE dbo.Other" + i + " (Id int NOT NULL PRIMARY KEY, Name nvarchar(50), Amount int)");
            entries.add("{\"name\": \"dbo.Other" + i + "\", \"columns\": [\"Name\", \"Amount\"]}");
        }
        return "\"tables\": [" + String.join(", ", entries) + "]";
    }

    private void measure(Site site, ServerSocket listener, int tables) throws Exception {
        site.execute(
                "CREATE TABLE dbo.Elsewhere (Id int NOT NULL PRIMARY KEY);"
                        + " EXEC sys.sp_cdc_enable_table @source_schema = N'dbo', @source_name = N'Elsewhere', @role_name = NULL");
        String direct = site.environment.get("MOVERWATCH_SQL_URL");
        Matcher address = ADDRESS.matcher(direct);
        Bench.require(address.find(), "the URL must name a host and a port");
        var server = new InetSocketAddress(address.group(1), Integer.parseInt(address.group(2)));
        Threads.start("proxy", () -> forward(listener, server));
        site.environment.put("MOVERWATCH_SQL_URL", address.replaceFirst("//127.0.0.1:" + listener.getLocalPort()));
        try (Child daemon = site.start(List.of(), "run")) {
            site.environment.put("MOVERWATCH_SQL_URL", direct);
            daemon.awaitCycle("millis");
            FakeWorkspace azure = site.workspace.workspace();
            long calls = azure.uploads() + azure.queries();
            List<Long> trips = new ArrayList<>();
            List<Long> millis = new ArrayList<>();
            for (int cycle = 0; cycle < CYCLES; cycle++) {
                roundTrips.set(0);
                // Max LSN moves on, as it does on a real server, so every checkpoint has to follow.
                site.execute("INSERT INTO dbo.Elsewhere VALUES (" + cycle + ")");
                millis.add(daemon.awaitCycle("millis").get("millis").asLong());
                trips.add(roundTrips.get());
            }
            Bench.say(
                    "%3d tables: %.0f round trips and %.0f ms a cycle (medians), %d calls to Azure, peak RSS %.0f MiB.",
                    tables,
                    Bench.median(trips.stream()),
                    Bench.median(millis.stream()),
                    azure.uploads() + azure.queries() - calls,
                    daemon.peakMebibytes());
        }
    }

    /** A round trip is a turn from the client's talking to the server's. */
    private void forward(ServerSocket listener, InetSocketAddress server) {
        try {
            while (true) {
                Socket client = listener.accept();
                var database = new Socket(server.getAddress(), server.getPort());
                var asked = new AtomicBoolean();
                Threads.start("up", () -> copy(client, database, () -> asked.set(true)));
                Threads.start(
                        "down",
                        () -> copy(database, client, () -> roundTrips.addAndGet(asked.getAndSet(false) ? 1 : 0)));
            }
        } catch (IOException closed) {
            // The measurement is over.
        }
    }

    private static void copy(Socket from, Socket to, Runnable onData) {
        try (from;
                to) {
            to.setTcpNoDelay(true);
            byte[] buffer = new byte[1 << 16];
            for (int length; (length = from.getInputStream().read(buffer)) > 0; ) {
                onData.run();
                to.getOutputStream().write(buffer, 0, length);
            }
        } catch (IOException closed) {
            // One side has hung up.
        }
    }
}
