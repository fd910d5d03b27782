package moverwatch.state;

import static java.util.Comparator.comparing;

import com.fasterxml.jackson.annotation.JsonCreator;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import moverwatch.cdc.CapturePlan;
import moverwatch.cdc.ServerFacts;
import moverwatch.change.Lsn;
import moverwatch.config.RuleConfig;
import moverwatch.config.TableName;
import org.jspecify.annotations.Nullable;

/**
 * Where a table stands.
 *
 * @param id part of every ChangeId, so it outlives renames and capture instances
 * @param checkpoint every change up to here has been sent, or is before the table's start
 * @param started false while the table waits for its capture instance or for {@code startTime}
 */
public record TrackedTable(
        int id,
        Identity identity,
        Lsn checkpoint,
        @Nullable Instant checkpointTime,
        boolean started,
        @Nullable Instant startTime,
        long revision) {

    /**
     * A listed column as it was last seen.
     *
     * @param captured whether the capture instance at the checkpoint has it
     */
    public record Column(int id, boolean captured) {
        /** Version 1 stored one number, which was negative for a column that was not captured. */
        @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
        static Column ofVersion1(int signed) {
            return new Column(Math.abs(signed), signed > 0);
        }
    }

    /**
     * What the checkpoint belongs to.
     *
     * @param columns by lower-case name, to notice one that is no longer captured as it was
     */
    public record Identity(
            TableName name,
            int objectId,
            Map<String, Column> columns,
            @Nullable String recoveryFork) {
        /** As the catalog gives it at a checkpoint. */
        public static Identity of(CapturePlan plan, Lsn checkpoint, @Nullable String recoveryFork) {
            Map<String, Column> columns = new TreeMap<>();
            plan.wanted()
                    .forEach(column -> columns.put(
                            column.name().toLowerCase(Locale.ROOT),
                            new Column(column.id(), plan.captures(column, checkpoint.next()))));
            return new Identity(plan.name(), plan.table().objectId(), columns, recoveryFork);
        }

        public Optional<Column> column(String columnName) {
            return Optional.ofNullable(columns.get(columnName.toLowerCase(Locale.ROOT)));
        }
    }

    public TableName name() {
        return identity.name();
    }

    public TrackedTable at(Lsn lsn, @Nullable Instant time) {
        return new TrackedTable(id, identity, lsn, time, started, startTime, revision);
    }

    /** With the checkpoint at least at the shipment's end. */
    TrackedTable past(Shipment shipment) {
        Lsn end = shipment.range().to();
        return end.isAfter(checkpoint) ? at(end, shipment.contents().lastCommit()) : this;
    }

    public TrackedTable startingAfter(Lsn lsn, Instant time) {
        return new TrackedTable(id, identity, lsn, time, true, startTime, revision);
    }

    public TrackedTable identifiedAs(Identity other) {
        return new TrackedTable(id, other, checkpoint, checkpointTime, started, startTime, revision);
    }

    /** With the identity that the catalog now gives it at its checkpoint. A fork that the server hides stays as it was. */
    public TrackedTable identifiedBy(CapturePlan plan, ServerFacts server) {
        return identifiedAs(Identity.of(
                plan, checkpoint, server.recoveryFork() != null ? server.recoveryFork() : identity.recoveryFork()));
    }

    TrackedTable saved() {
        return new TrackedTable(id, identity, checkpoint, checkpointTime, started, startTime, revision + 1);
    }

    /** Those of a rule's tables that have been seen. */
    public static List<TrackedTable> of(RuleConfig rule, List<TrackedTable> tables) {
        return rule.tables().stream()
                .flatMap(name -> named(name, tables).stream())
                .toList();
    }

    /** As the catalog spells them, which is how records name them. */
    public static List<TableName> names(RuleConfig rule, List<TrackedTable> tables) {
        return of(rule, tables).stream().map(TrackedTable::name).toList();
    }

    /** A name is made up for an id that none of them has. */
    public static TableName nameOf(int tableId, List<TrackedTable> tables) {
        return tables.stream()
                .filter(table -> table.id() == tableId)
                .map(TrackedTable::name)
                .findFirst()
                .orElseGet(() -> new TableName("unknown", "table" + tableId));
    }

    public static Optional<TrackedTable> named(TableName name, List<TrackedTable> tables) {
        return tables.stream()
                .filter(table -> table.name().matches(name))
                .max(comparing(table -> table.name().equals(name)));
    }
}
