package moverwatch.bench;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Option;

/** Debezium's part in a benchmark. */
final class Debezium {
    static final String NAME = "Debezium";

    @Option(names = "--debezium", description = "One more setting or JVM flag for Debezium.")
    List<String> options = new ArrayList<>();

    @Option(names = "--alone", description = "Leave Debezium out.")
    boolean alone;

    boolean runsOn(Site site) {
        return site.speaksTsql() && !alone;
    }

    /** Starts a {@link DebeziumReader}. */
    Child start(Site site, int records, String... settings) throws IOException {
        List<String> command = new ArrayList<>(List.of("-Xmx256m", "-XX:+UseParallelGC"));
        options.stream().filter(option -> option.startsWith("-")).forEach(command::add);
        command.addAll(List.of(
                "-cp",
                "target/test-classes:target/debezium/*",
                DebeziumReader.class.getName(),
                String.valueOf(records)));
        command.addAll(List.of(settings));
        options.stream().filter(option -> !option.startsWith("-")).forEach(command::add);
        return new Child(command, site.environment);
    }
}
