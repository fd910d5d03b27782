package moverwatch.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import moverwatch.testing.Job;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** The jar as users run it: through the launcher, as processes, against a sandbox that is a process too. */
@Execution(ExecutionMode.CONCURRENT)
class PackagedJarIT {
    private static final Duration PATIENCE = Duration.ofSeconds(90);
    private static final ObjectMapper JSON = new ObjectMapper();

    private static final String DAEMON_JAR = "target/moverwatch-daemon.jar";

    @TempDir
    Path dir;

    private final Map<String, String> variables = new HashMap<>();
    private final List<Process> started = new ArrayList<>();

    private record Launched(Process process, Path outFile, Path logFile) {
        String out() throws IOException {
            return Files.readString(outFile);
        }

        String log() throws IOException {
            return Files.readString(logFile);
        }

        Launched exits(int status) throws InterruptedException, IOException {
            assertThat(process.waitFor(PATIENCE.toSeconds(), TimeUnit.SECONDS))
                    .as(log())
                    .isTrue();
            assertThat(process.exitValue()).as(log()).isEqualTo(status);
            return this;
        }
    }

    private Launched launch(String... arguments) throws IOException {
        return launch(List.of("./moverwatch"), arguments);
    }

    private Launched launchDaemonJar(String... arguments) throws IOException {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        return launch(List.of(java, "@jvm.options", "-jar", DAEMON_JAR), arguments);
    }

    private Launched launch(List<String> program, String... arguments) throws IOException {
        Path out = Files.createTempFile(dir, "out", null);
        Path log = Files.createTempFile(dir, "log", null);
        var builder = new ProcessBuilder(
                Stream.concat(program.stream(), Stream.of(arguments)).toList());
        builder.environment()
                .keySet()
                .removeIf(name -> name.startsWith("MOVERWATCH_")
                        || name.startsWith("AZURE_")
                        || name.equals("JAVA_TOOL_OPTIONS"));
        // Making the cache would take longer than it saves here. .ci/checks/55-launcher-cache tries it.
        builder.environment().put("MOVERWATCH_AOT_CACHE", "off");
        builder.environment().putAll(variables);
        Process process =
                builder.redirectOutput(out.toFile()).redirectError(log.toFile()).start();
        started.add(process);
        return new Launched(process, out, log);
    }

    private String run(String... arguments) throws IOException, InterruptedException {
        return launch(arguments).exits(0).out();
    }

    private Launched startSandbox() throws IOException {
        Path env = dir.resolve("sandbox/env");
        Launched sandbox = launch("sandbox", "--dir", env.getParent().toString());
        await().atMost(PATIENCE).until(() -> Files.exists(env));
        Files.readAllLines(env).stream()
                .map(line -> line.split("=", 2))
                .forEach(pair -> variables.put(pair[0], pair[1]));
        return sandbox;
    }

    private JsonNode inbox(String columns) throws IOException, InterruptedException {
        return JSON.readTree(run(
                "sandbox",
                "sql",
                "--json",
                "SELECT " + columns
                        + " FROM dbo.BusinessRequestFlowEventInbox WHERE EventJsonData LIKE '%TimeGenerated%'"));
    }

    @BeforeEach
    void leaveTheSitesConfigAlone() throws IOException {
        variables.put(
                "MOVERWATCH_CONFIG",
                Files.writeString(dir.resolve("config.json"), "{" + Job.PERSON + "}")
                        .toString());
    }

    @AfterEach
    void endProcesses() {
        started.forEach(process -> process.destroyForcibly().onExit().join());
    }

    @Test
    void theDemoRaisesTheMoveAndThoseOfAWeekendWithoutCdc() throws Exception {
        Launched demo = launch("demo").exits(0);

        assertThat(demo.out())
                .containsOnlyOnce("mover   yes")
                .contains("\"Finance\" -> \"FINANCE\"", "change  none", "The inbox has 1 row.")
                .containsSubsequence("A weekend without CDC", "2 rows differed", "The inbox has 3 rows.")
                .contains("found   person 1:", "found   person 5:")
                .doesNotContain("found   person 3:");
        assertThat(demo.log()).isEmpty();
    }

    @Test
    void theDaemonsJarIsTheWholeOneLessTheSandboxH2AndAntlr() throws IOException {
        // Jdbi parses statements with a copy of ANTLR's runtime under its own package, which stays.
        var sandboxOnly = Pattern.compile("moverwatch/sandbox/|org/h2/|^org/antlr/|^META-INF/services/moverwatch");

        assertThat(files(DAEMON_JAR)).noneMatch(sandboxOnly.asPredicate());
        assertThat(new HashSet<>(files(DAEMON_JAR))
                        .containsAll(files("target/moverwatch.jar").stream()
                                .filter(name -> !name.startsWith("META-INF/")
                                        && !sandboxOnly.matcher(name).find())
                                .toList()))
                .as("all else is there")
                .isTrue();
        try (var jar = FileSystems.newFileSystem(Path.of(DAEMON_JAR))) {
            assertThat(Files.readAllLines(jar.getPath("META-INF/services/java.sql.Driver")))
                    .containsExactly("com.microsoft.sqlserver.jdbc.SQLServerDriver");
        }
    }

    private static List<String> files(String jar) throws IOException {
        try (var zip = new ZipFile(jar)) {
            return zip.stream()
                    .filter(entry -> !entry.isDirectory())
                    .map(ZipEntry::getName)
                    .toList();
        }
    }

    @Test
    void theDaemonsJarRunsAndSaysWhereTheSandboxIs() throws Exception {
        assertThat(launchDaemonJar("setup-sql", "--login", "app").exits(0).out())
                .contains("ChangeStreaming_Events");
        assertThat(launchDaemonJar("rules", "test", "x").exits(2).log())
                .contains("[USAGE] The daemon's jar lacks `rules test`", "--target sandbox");
    }

    @Test
    void theLogLevelIsHeededAndAWrongOneIsRefused() throws Exception {
        variables.put("MOVERWATCH_LOG_LEVEL", " DEBUG");
        assertThat(launch("status").exits(2).log()).contains("DEBUG Failure: ");

        variables.put("MOVERWATCH_LOG_LEVEL", "verbose");
        assertThat(launch("status").exits(2).log())
                .endsWith("[ENVIRONMENT_INVALID] MOVERWATCH_LOG_LEVEL must be debug, info or warn.\n");
    }

    @Test
    void missingVariablesAreNamedWithoutAStackTrace() throws Exception {
        String log = launch("run", "--once").exits(2).log();

        assertThat(log).contains("MOVERWATCH_SQL_URL", "MOVERWATCH_DCR_ID").doesNotContain("Exception", "\tat ");
    }

    @Test
    void theDaemonDeliversServesHealthAndStopsOnSigterm() throws Exception {
        Launched sandbox = startSandbox();
        int port = freePort();
        variables.put("MOVERWATCH_HTTP_ADDRESS", "127.0.0.1:" + port);
        Path config = Files.writeString(dir.resolve("config.json"), "{" + Job.PERSON + ", \"interval\": \"1s\"}");
        run("sandbox", "sql", "EXEC sys.sp_cdc_disable_db");
        Launched daemon = launch("run", "--config", config.toString());
        await().atMost(PATIENCE).until(() -> daemon.log().contains("EXEC sys.sp_cdc_enable_db"));
        assertThat(get(port, "/healthz").statusCode())
                .as("a failing cycle is no reason to restart")
                .isEqualTo(200);

        run("sandbox", "sql", "EXEC sys.sp_cdc_enable_db");
        await().atMost(PATIENCE).until(() -> daemon.log().contains("Cycle ended"));
        run("sandbox", "sql", "UPDATE dbo.Person SET Department = 'Secret unit' WHERE PersonID = 2");
        await().atMost(PATIENCE)
                .until(() -> get(port, "/metrics").body().contains("moverwatch_events{state=\"raised\"} 1"));

        await().atMost(PATIENCE).until(() -> get(port, "/readyz").statusCode() == 200);
        assertThat(get(port, "/metrics").body())
                .contains(
                        "moverwatch_leader 1",
                        "moverwatch_table_lag_seconds{table=\"dbo.Person\"}",
                        "moverwatch_capture_age_seconds",
                        "moverwatch_oldest_unconfirmed_age_seconds",
                        "moverwatch_last_cycle_age_seconds",
                        "moverwatch_sent_bytes_total",
                        "moverwatch_paused 0",
                        "moverwatch_interval_seconds 1",
                        "moverwatch_cdc_retention_seconds");
        daemon.process().destroy();
        assertThat(daemon.process().waitFor(10, TimeUnit.SECONDS))
                .as("the promised ten seconds")
                .isTrue();
        String log = daemon.exits(0).log();
        for (String line : log.lines().toList()) {
            assertThat(JSON.readTree(line).fieldNames()).toIterable().contains("time", "level", "message");
        }
        assertThat(log)
                .doesNotContain(
                        "Secret unit", variables.get("AZURE_CLIENT_SECRET"), variables.get("MOVERWATCH_SQL_PASSWORD"));
        assertThat(launch("run", "--once").exits(0).log())
                .as("the lease was handed over")
                .doesNotContain("Standing by");
        assertThat(inbox("PersonID").findValuesAsText("PersonID")).containsExactly("2");
        sandbox.process().destroy();
        sandbox.exits(0);
    }

    @Test
    @Tag("long")
    void aBulkChangeIsHeldWholeAndOneGroupCanBeReleased() throws Exception {
        startSandbox();
        run(
                "sandbox",
                "sql",
                "INSERT INTO dbo.Person (PersonID, Department) SELECT X, CASE WHEN MOD(X, 50) = 0 THEN 'Audit' ELSE 'Sales' END FROM SYSTEM_RANGE(1001, 11000)");
        run("run", "--once");
        run("sandbox", "sql", "UPDATE dbo.Person SET Department = 'Legal' WHERE PersonID > 1000");
        run("run", "--once");

        JsonNode groups = JSON.readTree(run("events", "list", "--json"));
        assertThat(groups)
                .map(group -> group.get("state").asText() + " "
                        + group.get("oldValue").asText() + " " + group.get("events"))
                .containsExactly("held Sales 9800", "held Audit 200");
        assertThat(inbox("PersonID")).isEmpty();

        run("events", "release", "--group", groups.at("/1/group").asText(), "--reason", "planned");
        run("run", "--once");

        assertThat(inbox("PersonID").findValuesAsText("PersonID"))
                .hasSize(200)
                .doesNotHaveDuplicates()
                .allMatch(person -> Integer.parseInt(person) % 50 == 0);
    }

    private static int freePort() throws IOException {
        try (var socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        }
    }

    private static HttpResponse<String> get(int port, String path) throws IOException, InterruptedException {
        return HttpClient.newHttpClient()
                .send(
                        HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
                                .build(),
                        HttpResponse.BodyHandlers.ofString());
    }
}
