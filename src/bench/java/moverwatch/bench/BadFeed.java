package moverwatch.bench;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import moverwatch.sandbox.workspace.Reply;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "feed",
        description = "Blanks everyone's department, fills it in again with a few real moves, and lists those.")
final class BadFeed implements Callable<Integer> {
    private static final int MOVERS = 40;
    private static final String NEW_DEPARTMENT = "Audit";
    private static final String OURS = "moverwatch";
    private static final String OTHER = "the other build";

    @Option(names = "--people", description = "At least 40. Default: ${DEFAULT-VALUE}.")
    int people = 60_000;

    @Option(
            names = "--all-columns",
            description = "Track all 12 columns. One is a time that both updates set, so no row ends as it began.")
    boolean allColumns;

    @Option(
            names = "--against",
            paramLabel = "DIR",
            description = "Another checkout, packaged, to time on the same two updates.")
    Optional<Path> against = Optional.empty();

    @Option(names = "--runs", description = "Default: ${DEFAULT-VALUE}.")
    int runs = 3;

    @Option(names = "--jvm", description = "One more flag for moverwatch's JVM.")
    List<String> jvmFlags = new ArrayList<>();

    @Override
    public Integer call() throws Exception {
        Bench.require(people >= MOVERS, "--people must be at least " + MOVERS);
        against.ifPresent(dir -> Bench.require(
                Files.exists(jar(dir)), jar(dir) + " is missing. Run `mvn -q package -DskipTests` in " + dir + "."));
        var results = new Results();
        for (int round = 0; round < runs; round++) {
            try (var site = new Site()) {
                var story = new Story(site, Path.of(""));
                story.blankAndRefill();
                story.listMovers();
                results.note(OURS, story.total());
            }
            if (against.isPresent()) {
                try (var site = new Site()) {
                    var story = new Story(site, against.get());
                    story.blankAndRefill();
                    results.note(OTHER, story.total());
                }
            }
        }
        results.printMedians();
        if (results.has(OTHER)) {
            Usage ours = results.median(OURS);
            Usage other = results.median(OTHER);
            Bench.say(
                    "moverwatch takes %.2f times the other build's time, and %.2f times its CPU.",
                    ours.seconds() / other.seconds(), ours.cpuSeconds() / other.cpuSeconds());
        }
        return 0;
    }

    private static Path jar(Path checkout) {
        return checkout.resolve("target/moverwatch.jar");
    }

    private IntStream movers() {
        return IntStream.range(0, MOVERS).map(mover -> mover * (people / MOVERS) + mover % (people / MOVERS));
    }

    /** One build on a site of its own. Each step is a process, timed from the start of its JVM to its end. */
    private final class Story {
        private final Site site;
        private final Backlog backlog;
        private final Path checkout;
        private final Path output;
        private final List<Usage> steps = new ArrayList<>();
        private final AtomicLong workspaceNanos = new AtomicLong();

        Story(Site site, Path checkout) throws Exception {
            this.site = site;
            this.checkout = checkout;
            output = site.dir.resolve("output");
            backlog = new Backlog(site, new Backlog.Shape(people));
            backlog.fillTable();
            site.write("config.json", """
                    {"tables": [{"name": "%s", "columns": [%s]}], "rules": [{"name": "mover", "query": "mover.kql"}]}
                    """.formatted(
                            Backlog.TABLE,
                            allColumns ? backlog.names().collect(joining("\", \"", "\"", "\"")) : "\"Department\""));
            try (Child install = start("run", "--once")) {
                install.awaitSuccess();
            }
            site.workspace.intercept(request -> {
                long started = System.nanoTime();
                Reply reply = site.workspace.workspace().handle(request);
                workspaceNanos.addAndGet(System.nanoTime() - started);
                return Optional.of(reply);
            });
        }

        void blankAndRefill() throws Exception {
            update("NULL");
            step("blanking", "run", "--once");
            Bench.require(
                    site.count("dbo.ChangeStreaming_Events WHERE State = 'held'") == people, "not everyone is held");
            update("CASE WHEN PersonID IN (%s) THEN '%s' %s END"
                    .formatted(
                            movers().mapToObj(String::valueOf).collect(joining(", ")),
                            NEW_DEPARTMENT,
                            IntStream.range(0, Backlog.DEPARTMENTS.size())
                                    .mapToObj(rest -> "WHEN PersonID %% %s = %s THEN '%s'"
                                            .formatted(Backlog.DEPARTMENTS.size(), rest, Backlog.oldDepartment(rest)))
                                    .collect(joining(" "))));
            step("refilling", "run", "--once");
            Bench.require(site.count("dbo.BusinessRequestFlowEventInbox") == 0, "a review was started");
        }

        void listMovers() throws Exception {
            step("listing", "events", "list", "--each", "--json");
            List<String> listed = new ArrayList<>();
            for (JsonNode event : new ObjectMapper().readTree(output.toFile())) {
                listed.add(String.join(
                        " ",
                        event.path("subject").asText(),
                        event.path("state").asText(),
                        event.path("oldValue").asText(),
                        event.path("newValue").asText()));
            }
            List<String> real = movers().mapToObj(
                            person -> person + " held " + Backlog.oldDepartment(person) + " " + NEW_DEPARTMENT)
                    .sorted()
                    .toList();
            Bench.require(
                    listed.stream().sorted().toList().equals(real), "the list is not of the real movers: " + listed);
        }

        Usage total() {
            return new Usage(
                    steps.stream().mapToDouble(Usage::seconds).sum(),
                    steps.stream().mapToDouble(Usage::cpuSeconds).sum(),
                    steps.stream().mapToDouble(Usage::mebibytes).max().orElseThrow());
        }

        private void update(String department) throws Exception {
            site.execute("UPDATE " + Backlog.TABLE + " SET Department = " + department + ", Modified = GETDATE()");
            site.awaitCapture();
            site.refreshStatistics(backlog.changeTable());
        }

        private void step(String name, String... arguments) throws Exception {
            long queries = site.workspace.workspace().queries();
            workspaceNanos.set(0);
            try (Child command = start(arguments)) {
                steps.add(command.awaitUsage());
            }
            Bench.say(
                    "    %-42s %s; %d queries, %.1f s in the workspace",
                    name, steps.getLast(), site.workspace.workspace().queries() - queries, workspaceNanos.get() / 1e9);
        }

        private Child start(String... arguments) throws IOException {
            List<String> command = new ArrayList<>(List.of("@" + checkout.resolve("jvm.options")));
            command.addAll(jvmFlags);
            command.addAll(List.of("-jar", jar(checkout).toString()));
            command.addAll(List.of(arguments));
            Map<String, String> variables = new HashMap<>(site.environment);
            variables.put("MOVERWATCH_CONFIG", site.dir.resolve("config.json").toString());
            return new Child(command, variables, ProcessBuilder.Redirect.to(output.toFile()));
        }
    }
}
