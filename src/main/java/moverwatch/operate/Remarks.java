package moverwatch.operate;

import static java.util.Comparator.comparing;
import static java.util.Comparator.naturalOrder;
import static java.util.Comparator.nullsFirst;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import moverwatch.base.Code;
import moverwatch.base.Text;
import moverwatch.config.Config;
import moverwatch.config.TableConfig;
import moverwatch.config.TableName;
import moverwatch.operate.Remark.Kind;
import moverwatch.run.Wiring;
import moverwatch.state.Chronicle;
import moverwatch.state.Chronicle.Decided;
import moverwatch.state.Decision;
import moverwatch.state.Reconciliation;
import moverwatch.state.Shipment;
import moverwatch.state.Stage;
import moverwatch.state.StageResults;
import moverwatch.state.Status;
import moverwatch.state.TableEdits;
import moverwatch.state.Task;
import moverwatch.state.TrackedTable;
import org.jspecify.annotations.Nullable;

/** Works out what happened in a period beside its changes, and what is not known of it. */
record Remarks(
        Config config,
        Chronicle chronicle,
        List<Chronicle.Quiet> quiet,
        List<TableEdits.TableEdit> tableEdits,
        List<TrackedTable> tables,
        List<Shipment> unconfirmed,
        Holdups holdups,
        Period period) {
    private static final Set<String> LOSSES = Set.of("accept-gap", "give-up", "restore");
    private static final Set<String> SWITCHES = Set.of("pause", "resume", "maintenance");
    private static final Set<String> OPEN_GAPS = Set.of(
            Code.GAP.name(), Code.DATABASE_RESTORED.name(), Code.COLUMN_DROPPED.name(), Status.Reason.BRIDGE.name());

    static Remarks of(Config config, Wiring wiring, Chronicle chronicle, List<Chronicle.Quiet> quiet, Period period) {
        return new Remarks(
                config,
                chronicle,
                quiet,
                new TableEdits(wiring.database()).all(),
                wiring.tables().all(),
                wiring.shipments().unconfirmed(),
                Holdups.of(wiring),
                period);
    }

    static String time(Instant time) {
        return time.truncatedTo(ChronoUnit.SECONDS).toString();
    }

    /** All that our own tables tell, by kind and then by time. */
    List<Remark> fromDatabase() {
        return Stream.of(
                        blocks(),
                        purged(),
                        losses(),
                        restores(),
                        present(),
                        awaited(),
                        comparisons(),
                        stretches(Kind.PAUSE, "Inbox writes were paused", is("pause"), is("resume")),
                        stretches(
                                Kind.MAINTENANCE,
                                "CDC was off the tables for maintenance",
                                is("maintenance").and(each -> each.detail().equals("begin")),
                                is("maintenance").and(each -> each.detail().equals("end"))),
                        tracking(),
                        edits(),
                        decisions())
                .flatMap(some -> some)
                .filter(remark -> period.overlaps(remark.from(), remark.until()))
                .sorted(comparing(Remark::kind).thenComparing(Remark::from, nullsFirst(naturalOrder())))
                .toList();
    }

    /** The query API does not tell a workspace's retention, so this goes by the first change that it is known to have shown. */
    List<Remark> onWorkspace(Optional<Archive.Oldest> oldest) {
        Optional<Instant> first = chronicle.judgements().stream()
                .flatMap(each -> Stream.ofNullable(each.firstCommit()))
                .min(naturalOrder());
        Instant held = oldest.map(Archive.Oldest::committed).orElse(null);
        boolean lost = first.isPresent()
                && (held == null || held.truncatedTo(ChronoUnit.MILLIS).isAfter(first.get()));
        boolean startKnown = chronicle.judgements().stream().allMatch(each -> each.version() != null);
        String rest = " Their events are still shown. A change that had no event is not.";
        List<Remark> remarks = new ArrayList<>();
        if (lost) {
            Instant sent = oldest.map(Archive.Oldest::sent).orElse(null);
            remarks.add(new Remark(
                    Kind.MISSING,
                    startKnown ? first.get() : null,
                    sent,
                    null,
                    (sent == null
                                    ? "The workspace no longer holds any change."
                                    : "The workspace no longer holds the changes that were sent before " + time(sent)
                                            + ".")
                            + rest));
        } else if (!startKnown) {
            remarks.add(new Remark(
                    Kind.MISSING,
                    null,
                    held,
                    null,
                    "The workspace holds no change" + (held == null ? "" : " from before " + time(held))
                            + ", and may have let some go." + rest));
        }
        Instant start = lost ? first.get() : held;
        if (startKnown && (start == null || period.from().isBefore(start))) {
            remarks.add(new Remark(
                    Kind.COVERAGE,
                    null,
                    start,
                    null,
                    start == null
                            ? "The workspace holds no change at all."
                            : "The first change that moverwatch knows of was committed at " + time(start) + "."));
        }
        return remarks.stream()
                .filter(remark -> period.overlaps(remark.from(), remark.until()))
                .toList();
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
                        + (block.since() == null ? "" : " since " + time(block.since())) + ", so changes"
                        + (from.equals(Instant.MIN) ? "" : " from " + time(from) + " on")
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

    private Stream<Remark> purged() {
        return chronicle.purgedBefore().stream()
                .map(before -> new Remark(
                        Kind.PURGED,
                        null,
                        before,
                        null,
                        "Events from before " + time(before)
                                + " may have been purged. Only the inbox can show which reviews those started."));
    }

    /** Early versions did not note a gap's table and times, which only its text has. */
    private Stream<Remark> losses() {
        return chronicle.decisions().stream()
                .filter(decided -> LOSSES.contains(decided.command()))
                .map(decided -> new Remark(
                        decided.command().equals("restore") ? Kind.RESTORE : Kind.GAP,
                        decided.gapFrom(),
                        Objects.requireNonNullElse(
                                decided.gapUntil(), decided.decision().at()),
                        decided.gapTableId() == null ? null : name(decided.gapTableId()),
                        Text.sentence(decided.detail()) + " "
                                + signed(decided.command().equals("give-up") ? "Given up" : "Accepted", decided),
                        decided,
                        null));
    }

    /** A decision tells of each restore too, but only for its own table. */
    private Stream<Remark> restores() {
        return chronicle.sources().stream()
                .map(Chronicle.EarlierSource::endedAt)
                .distinct()
                .map(at -> new Remark(
                        Kind.RESTORE,
                        at,
                        at,
                        null,
                        "The database was found restored at " + time(at)
                                + ". What was decided between the restore point and the restore is not on record."));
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
                                    : name + " has been shipped up to " + time(shipped) + ".")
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
                            name(table.getKey()),
                            "The workspace has yet to show all changes of " + name(table.getKey()) + " from "
                                    + time(from) + " on.");
                });
    }

    /** The daily comparisons that found nothing make one remark for each table. */
    private Stream<Remark> comparisons() {
        return Stream.concat(
                quiet.stream()
                        .map(all -> new Remark(
                                Kind.RECONCILIATION,
                                all.fromTime(),
                                all.toTime(),
                                name(all.tableId()),
                                Text.count(all.comparisons(), "comparison") + " of " + name(all.tableId())
                                        + " with its baseline, the last at " + time(all.toTime())
                                        + ", found no difference.")),
                chronicle.comparisons().stream().map(Chronicle.Comparison::done).map(done -> {
                    boolean gap =
                            done.cause() == Reconciliation.Cause.GAP || done.cause() == Reconciliation.Cause.COLUMN;
                    return new Remark(
                            gap ? Kind.GAP : Kind.RECONCILIATION,
                            start(done),
                            done.toTime(),
                            name(done.tableId()),
                            done.describe(table(done.tableId()))
                                    + (done.cause() == Reconciliation.Cause.GAP
                                                    || done.cause() == Reconciliation.Cause.ROUTINE
                                            ? ""
                                            : " That was at " + time(done.toTime()) + ".")
                                    + (gap
                                            ? " Only each row's net change is known, so a move there and back is not."
                                            : ""));
                }));
    }

    private static Instant start(Reconciliation done) {
        return Objects.requireNonNullElse(done.fromTime(), done.toTime());
    }

    private Stream<Remark> stretches(Kind kind, String what, Predicate<Decided> begins, Predicate<Decided> ends) {
        List<Remark> remarks = new ArrayList<>();
        Decided open = null;
        for (Decided decided : chronicle.decisions()) {
            if (open == null && begins.test(decided)) {
                open = decided;
            } else if (open != null && ends.test(decided)) {
                remarks.add(stretch(kind, what, open, decided));
                open = null;
            }
        }
        if (open != null) {
            remarks.add(stretch(kind, what, open, null));
        }
        return remarks.stream();
    }

    private static Remark stretch(Kind kind, String what, Decided begin, @Nullable Decided end) {
        return new Remark(
                kind,
                begin.decision().at(),
                end == null ? null : end.decision().at(),
                null,
                signed(what, begin) + " " + (end == null ? "That has not ended." : signed("That was ended", end)),
                begin,
                null);
    }

    /** Each version is remarked on for as long as it was in the config, so that a period has those it began with. */
    private Stream<Remark> edits() {
        List<Remark> remarks = new ArrayList<>();
        Map<String, Instant> next = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        for (Chronicle.RuleEdit edit : chronicle.edits().reversed()) {
            Instant at = edit.editedAt();
            Instant until = next.put(edit.ruleName(), at);
            String rule = "Rule " + edit.ruleName();
            remarks.add(
                    edit.version() == null
                            ? new Remark(
                                    Kind.RULE, at, at, null, rule + " left the config at " + time(at) + ".", null, edit)
                            : new Remark(
                                    Kind.RULE,
                                    at,
                                    until,
                                    null,
                                    rule + (until == null ? " has been" : " was") + " at version " + edit.version()
                                            + " from " + time(at) + (until == null ? " on" : " to " + time(until))
                                            + (edit.shadow() ? ", as a shadow rule." : "."),
                                    null,
                                    edit));
        }
        return remarks.reversed().stream();
    }

    /** Likewise each table's columns, and the time for which it was out of the config. */
    private Stream<Remark> tracking() {
        List<Remark> remarks = new ArrayList<>();
        Map<String, Instant> next = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        for (TableEdits.TableEdit edit : tableEdits.reversed()) {
            Instant until = next.put(edit.tableName(), edit.editedAt());
            String what = edit.columnList() == null
                    ? "The config did not list " + edit.tableName()
                    : "The config listed " + edit.tableName() + " with the columns " + edit.columnList();
            String when = " from " + time(edit.editedAt()) + (until == null ? " on." : " to " + time(until) + ".");
            remarks.add(new Remark(Kind.TRACKING, edit.editedAt(), until, edit.tableName(), what + when));
        }
        return remarks.reversed().stream();
    }

    private Stream<Remark> decisions() {
        return chronicle.decisions().stream()
                .filter(decided -> !LOSSES.contains(decided.command()) && !SWITCHES.contains(decided.command()))
                .map(decided -> new Remark(
                        Kind.DECISION,
                        decided.decision().at(),
                        decided.decision().at(),
                        null,
                        signed(
                                "Decision " + decided.decisionId() + " was a " + decided.command() + " ("
                                        + decided.detail() + ")",
                                decided),
                        decided,
                        null));
    }

    private static Predicate<Decided> is(String command) {
        return decided -> decided.command().equals(command);
    }

    private static String signed(String what, Decided decided) {
        Decision decision = decided.decision();
        return Text.sentence(what + " by " + decision.by() + " at " + time(decision.at())
                + (decision.reason().isBlank() ? "" : ": " + decision.reason()));
    }

    private String name(int tableId) {
        return table(tableId).toString();
    }

    private TableName table(int tableId) {
        return tables.stream()
                .filter(table -> table.id() == tableId)
                .map(TrackedTable::name)
                .findFirst()
                .orElseGet(() -> new TableName("unknown", "table" + tableId));
    }
}
