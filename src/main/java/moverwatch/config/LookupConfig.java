package moverwatch.config;

import java.util.List;
import java.util.Optional;

/** A rule's SELECT for facts that did not change. {@code file} is where it came from, for messages. */
public record LookupConfig(String file, String statement) {
    private static final List<String> PARAMETERS = List.of("subject", "oldValue", "newValue");

    static Optional<LookupConfig> read(Setting path) {
        return Script.read(path).map(script -> {
            var file = new SqlFile(script, path.place().mistakes());
            return new LookupConfig(script.file(), file.statement(PARAMETERS, List.of(), SqlWords::selectFault));
        });
    }
}
