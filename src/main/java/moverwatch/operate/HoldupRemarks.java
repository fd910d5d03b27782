package moverwatch.operate;

import static java.util.Comparator.naturalOrder;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import moverwatch.base.Code;
import moverwatch.base.Text;
import moverwatch.config.Config;
import moverwatch.config.TableConfig;
import moverwatch.config.TableName;
import moverwatch.operate.Remark.Kind;
import moverwatch.state.Shipment;
import moverwatch.state.Stage;
import moverwatch.state.StageResults;
import moverwatch.state.Status;
import moverwatch.state.Task;
import moverwatch.state.TrackedTable;
import org.jspecify.annotations.Nullable;

/** Puts the {@link Holdups} into words, and how far each table has got. */
record HoldupRemarks(Config config, Holdups holdups, List<TrackedTable> tables, List<Shipment> unconfirmed) {
    private static final Set<String> OPEN_GAPS = Set.of(
            Code.GAP.name(), Code.DATABASE_RESTORED.name(), Code.COLUMN_DROPPED.name(), Status.Reason.BRIDGE.name());

    Stream<Remark> all() {
        return Stream.of(blocks(), present(), awaited()).flatMap(some -> some);
    }

    /** An open gap has a remark of its own kind. */
    private Stream<Remark> blocks() {
        List<TableName> all = config.tables().stream().map(TableConfig::name).toList();
        return Stream.concat(
                holdups.ofAllTables().map(block -> remark(block, all, null)),
                all.stream()
                        .flatMap(table -> holdups.ofTable(table)
                                .filter(block -> block.task().stage() != Stage.CAPTURE
                                        || !OPEN_GAPS.contains(
                                                block.problem().code().name()))
                                .map(block -> remark(block, List.of(table), table.toString()))));
    }

    /** It concerns all that the workspace has yet to show, which may be older than the block. */
    private Remark remark(Holdups.Block block, List<TableName> stopped, @Nullable String table) {
        Instant from =
                stopped.stream().map(this::shownUntil).min(naturalOrder()).orElse(Instant.MIN);
        return new Remark(
                Kind.BLOCKED,
                from.equals(Instant.MIN) ? null : from,
                null,
                table,
                block.task() + " has been blocked by " + block.problem().code()
                        + (block.since() == null ? "" : " since " + Text.time(block.since())) + ", so changes"
                        + (from.equals(Instant.MIN) ? "" : " from " + Text.time(from) + " on")
                        + " may be missing here. " + block.problem().getMessage());
    }

    /** {@link Instant#MIN} if that is not known. */
    private Instant shownUntil(TableName name) {
        return TrackedTable.named(name, tables).stream()
                .flatMap(table -> Stream.concat(
                        Stream.of(Objects.requireNonNullElse(table.checkpointTime(), Instant.MIN)),
                        unconfirmed.stream()
                                .filter(shipment -> shipment.tableId() == table.id())
                                .flatMap(shipment ->
                                        Stream.ofNullable(shipment.contents().firstCommit()))))
                .min(naturalOrder())
                .orElse(Instant.MIN);
    }

    private Stream<Remark> present() {
        return config.tables().stream().flatMap(configured -> {
            String name = configured.name().toString();
            Instant shipped = TrackedTable.named(configured.name(), tables)
                    .map(TrackedTable::checkpointTime)
                    .orElse(null);
            Optional<Status> status = Optional.ofNullable(
                            holdups.results().get(Task.of(Stage.CAPTURE, configured.name())))
                    .map(StageResults.Entry::status)
                    .filter(found -> found.cause() != null);
            if (status.filter(found -> OPEN_GAPS.contains(found.cause())).isPresent()) {
                return Stream.of(new Remark(
                        Kind.GAP,
                        shipped,
                        null,
                        name,
                        name + " has a gap that is still open. " + status.get().detail()));
            }
            return Stream.of(new Remark(
                    Kind.COVERAGE,
                    shipped,
                    null,
                    name,
                    (shipped == null
                                    ? "Nothing of " + name + " has been shipped yet."
                                    : name + " has been shipped up to " + Text.time(shipped) + ".")
                            + status.map(found -> " It is " + found.state() + ": " + found.cause() + ".")
                                    .orElse("")));
        });
    }

    private Stream<Remark> awaited() {
        return unconfirmed.stream()
                .collect(groupingBy(
                        Shipment::tableId,
                        TreeMap::new,
                        mapping(shipment -> shipment.contents().firstCommit(), toList())))
                .entrySet()
                .stream()
                .map(table -> {
                    Instant from = Collections.min(table.getValue());
                    return new Remark(
                            Kind.MISSING,
                            from,
                            null,
                            TrackedTable.nameOf(table.getKey(), tables).toString(),
                            "The workspace has yet to show all changes of "
                                    + TrackedTable.nameOf(table.getKey(), tables)
                                            .toString() + " from " + Text.time(from) + " on.");
                });
    }
}
