package moverwatch.state;

import static java.util.stream.Collectors.joining;

import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import moverwatch.base.Digest;
import moverwatch.change.Lsn;
import moverwatch.change.LsnRange;
import moverwatch.config.RuleConfig;
import moverwatch.db.Database;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.statement.PreparedBatch;
import org.jspecify.annotations.Nullable;

/** The rules that this installation knows, and how far each has judged each table. */
public final class RuleProgress {
    /**
     * What is kept of a rule.
     *
     * @param eventType null until the rule's first cycle after an upgrade from version 1
     * @param checkedQuery a digest of the text that Kusto last took
     * @param changesAtOnce how many changes one query may judge, if one has timed out
     * @param version the last that was noted as an edit, while it is in the config
     * @param leftAt since when it has not been in the config
     */
    public record Rule(
            String ruleName,
            @Nullable String eventType,
            @Nullable String checkedQuery,
            @Nullable Long changesAtOnce,
            @Nullable String version,
            @Nullable Instant leftAt) {
        /** Whether Kusto has accepted the rule's present text. */
        public boolean isChecked(RuleConfig config) {
            return digest(config).equals(checkedQuery);
        }
    }

    /**
     * A rule moving on in some tables, provided that it is still in the config and stands at {@code from} in each.
     *
     * @param judged what it has judged on the way
     */
    public record Step(String rule, List<Integer> tableIds, Lsn from, Lsn to, List<Judgements.Judged> judged) {
        public Step(String rule, List<Integer> tableIds, Lsn from, Lsn to) {
            this(rule, tableIds, from, to, List.of());
        }

        /** The same step, taken by judging these shipments. */
        public Step judging(RuleConfig config, List<Shipment> shipments) {
            var range = new LsnRange(from.next(), to);
            return new Step(
                    rule,
                    tableIds,
                    from,
                    to,
                    tableIds.stream()
                            .flatMap(id -> Judgements.Judged.of(config, id, range, shipments).stream())
                            .toList());
        }

        private String statement() {
            return "UPDATE dbo.ChangeStreaming_Progress SET ProgressLsn = :to WHERE RuleName = :rule AND ProgressLsn = :from AND LeftAt IS NULL"
                    + tableIds.stream().map(String::valueOf).collect(joining(", ", " AND TableId IN (", ")"));
        }
    }

    private final Database database;

    public RuleProgress(Database database) {
        this.database = database;
    }

    /** By name, whatever its letter case. */
    public Map<String, Rule> rules() {
        Map<String, Rule> rules = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        database.select(Rule.class, "SELECT * FROM dbo.ChangeStreaming_Rules")
                .forEach(rule -> rules.put(rule.ruleName(), rule));
        return rules;
    }

    public Positions positions() {
        return new Positions(database.select(
                Positions.Position.class, "SELECT * FROM dbo.ChangeStreaming_Progress ORDER BY RuleName, TableId"));
    }

    /**
     * Adds these rules and positions, or notes of known ones whether they have left. No progress moves.
     *
     * @param renamed for each former name, the rule that takes over its events
     */
    public void register(
            Collection<Rule> rules,
            Collection<Positions.Position> positions,
            Map<String, String> renamed,
            @Nullable String leaseHolder) {
        Conflicts.inserting(
                "the list of rules",
                () -> database.useTransaction(handle -> {
                    if (leaseHolder != null) {
                        LeaseTable.fence(handle, leaseHolder);
                    }
                    renamed.forEach((old, name) -> Following.rename(handle, old, name));
                    rules.forEach(
                            rule -> upsert(
                                    handle,
                                    rule,
                                    "UPDATE dbo.ChangeStreaming_Rules SET EventType = :eventType, LeftAt = :leftAt WHERE RuleName = :ruleName",
                                    "INSERT INTO dbo.ChangeStreaming_Rules (RuleName, EventType) VALUES (:ruleName, :eventType)"));
                    positions.forEach(position -> upsert(
                            handle,
                            position,
                            "UPDATE dbo.ChangeStreaming_Progress SET LeftAt = :leftAt WHERE RuleName = :ruleName AND TableId = :tableId",
                            "INSERT INTO dbo.ChangeStreaming_Progress (RuleName, TableId, StartLsn, ProgressLsn, LeftAt)"
                                    + " VALUES (:ruleName, :tableId, :startLsn, :progressLsn, :leftAt)"));
                }));
    }

    private static void upsert(Handle handle, Record values, String update, String insert) {
        if (handle.createUpdate(update).bindMethods(values).execute() == 0) {
            handle.createUpdate(insert).bindMethods(values).execute();
        }
    }

    /** Notes that a known rule is now as {@code edited} has it or, if that is null, gone. */
    public void noteEdit(String rule, @Nullable RuleConfig edited, Instant now, String leaseHolder) {
        Optional<RuleVersion> version = Optional.ofNullable(edited).map(RuleVersion::of);
        String id = version.map(RuleVersion::id).orElse(null);
        database.useTransaction(handle -> {
            LeaseTable.fence(handle, leaseHolder);
            handle.createUpdate("UPDATE dbo.ChangeStreaming_Rules SET Version = ? WHERE RuleName = ?")
                    .bind(0, id)
                    .bind(1, rule)
                    .execute();
            handle.createUpdate(
                            "INSERT INTO dbo.ChangeStreaming_RuleEdits (RuleName, Version, EventType, Shadow, Definition, EditedAt) VALUES (?, ?, ?, ?, ?, ?)")
                    .bind(0, rule)
                    .bind(1, id)
                    .bind(2, edited == null ? null : edited.eventType())
                    .bind(3, edited != null && edited.shadow())
                    .bind(4, version.map(RuleVersion::definition).orElse(null))
                    .bind(5, now)
                    .execute();
        });
    }

    /** Forgets rules and positions that left the config before a time. */
    public void prune(Instant leftBefore) {
        database.useTransaction(handle -> {
            handle.execute("DELETE FROM dbo.ChangeStreaming_Progress WHERE LeftAt < ?", leftBefore);
            handle.execute("DELETE FROM dbo.ChangeStreaming_Rules WHERE LeftAt < ?", leftBefore);
            Following.prune(handle);
        });
    }

    public void markChecked(Rule rule, RuleConfig config) {
        database.use(handle -> handle.execute(
                "UPDATE dbo.ChangeStreaming_Rules SET CheckedQuery = ? WHERE RuleName = ?",
                digest(config),
                rule.ruleName()));
    }

    public void limit(Rule rule, long changesAtOnce) {
        database.use(handle -> handle.execute(
                "UPDATE dbo.ChangeStreaming_Rules SET ChangesAtOnce = ? WHERE RuleName = ?",
                changesAtOnce,
                rule.ruleName()));
    }

    /** Moves rules over ranges without changes. One that someone else has moved is left as it is. */
    public void skip(List<Step> steps) {
        if (!steps.isEmpty()) {
            database.useTransaction(handle -> steps.stream()
                    .collect(Collectors.groupingBy(Step::statement, TreeMap::new, Collectors.toList()))
                    .forEach((statement, alike) -> {
                        PreparedBatch batch = handle.prepareBatch(statement);
                        alike.forEach(step -> batch.bindMethods(step).add());
                        batch.execute();
                    }));
        }
    }

    private static String digest(RuleConfig rule) {
        return Digest.of(rule.query(), rule.lookback());
    }

    static void advance(Handle transaction, Step step) {
        int moved = transaction.createUpdate(step.statement()).bindMethods(step).execute();
        Conflicts.requireOne(moved == step.tableIds().size() ? 1 : 0, "the progress of rule " + step.rule());
        step.judged().forEach(judged -> Judgements.note(transaction, judged));
    }
}
