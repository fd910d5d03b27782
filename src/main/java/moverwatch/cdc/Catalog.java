package moverwatch.cdc;

import static java.util.Comparator.comparing;

import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import moverwatch.base.Code;
import moverwatch.base.Problem;
import moverwatch.config.TableConfig;
import org.jspecify.annotations.Nullable;

/** The configured tables as the database has them. */
public record Catalog(List<SourceTable> tables) {
    /** How the table is to be read, or a problem that says why it cannot be. */
    public CapturePlan plan(TableConfig config) {
        SourceTable table = tables.stream()
                .filter(candidate -> candidate.name().matches(config.name()))
                .max(comparing(candidate -> candidate.name().equals(config.name())))
                .orElseThrow(() -> new Problem(
                        Code.TABLE_UNKNOWN,
                        "The table " + config.name()
                                + " does not exist, or this login has no permission on it. Correct its"
                                + " name under \"tables\" in the config, or have a DBA run the script that `moverwatch"
                                + " setup-sql` prints."));
        return new CapturePlan(config, table, WantedColumns.of(config, table));
    }

    public @Nullable Instant firstEnabled() {
        return tables.stream()
                .flatMap(table -> table.instances().stream())
                .map(CaptureInstance::created)
                .min(Comparator.naturalOrder())
                .orElse(null);
    }
}
