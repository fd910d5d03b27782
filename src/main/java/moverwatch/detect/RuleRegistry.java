package moverwatch.detect;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import moverwatch.base.Clock;
import moverwatch.base.Code;
import moverwatch.base.Log;
import moverwatch.base.Problem;
import moverwatch.change.Lsn;
import moverwatch.config.Config;
import moverwatch.config.RuleConfig;
import moverwatch.state.Positions;
import moverwatch.state.RuleProgress;
import moverwatch.state.RuleVersion;
import moverwatch.state.TrackedTable;
import moverwatch.state.TrackedTables;
import org.jspecify.annotations.Nullable;

/** Keeps the stored rules and their positions in step with the config. */
public record RuleRegistry(Config config, TrackedTables tables, RuleProgress progress, Clock clock) {
    /**
     * Call this before shipping. A rule goes on in a table from where it last stood there. In one that it has never read,
     * it starts after what the table has shipped so far, or where a rule of its event type stood that went when it came,
     * as it may be that rule renamed.
     */
    public void update(String leaseHolder) {
        Map<String, RuleProgress.Rule> stored = register(leaseHolder);
        for (RuleConfig rule : config.rules()) {
            RuleProgress.Rule known = stored.remove(rule.name());
            if (known == null || !RuleVersion.of(rule).id().equals(known.version())) {
                progress.noteEdit(known == null ? rule.name() : known.ruleName(), rule, clock.now(), leaseHolder);
            }
        }
        stored.values().stream()
                .filter(gone -> gone.version() != null)
                .forEach(gone -> progress.noteEdit(gone.ruleName(), null, clock.now(), leaseHolder));
    }

    /** For a command that is about to move a checkpoint, past which a rule without a place would start. */
    public void placeNewRules(boolean daemonRuns) {
        Map<String, RuleProgress.Rule> stored = progress.rules();
        for (RuleConfig rule : config.rules()) {
            // A draft's place would have it raise all the time in between once it is deployed.
            if (daemonRuns
                    && Optional.ofNullable(stored.get(rule.name()))
                            .filter(known -> known.leftAt() == null)
                            .isEmpty()) {
                throw new Problem(
                        Code.USAGE,
                        "The running daemon does not have the rule " + rule.name()
                                + ". Use its config, or wait for its next cycle.");
            }
        }
        List<TrackedTable> tracked = tables.all();
        Positions positions = progress.positions();
        if (config.rules().stream()
                .anyMatch(rule -> TrackedTable.of(rule, tracked).stream()
                        .anyMatch(
                                table -> positions.find(rule.name(), table.id()).isEmpty()))) {
            register(null);
        }
    }

    /** Returns the rules as they were stored before. */
    private Map<String, RuleProgress.Rule> register(@Nullable String leaseHolder) {
        List<TrackedTable> tracked = tables.all();
        Map<String, RuleProgress.Rule> stored = progress.rules();
        Positions positions = progress.positions();
        Instant now = clock.now();
        List<RuleProgress.Rule> absent = stored.values().stream()
                .filter(rule ->
                        config.rules().stream().map(RuleConfig::name).noneMatch(rule.ruleName()::equalsIgnoreCase))
                .toList();
        List<RuleProgress.Rule> leaving =
                absent.stream().filter(rule -> rule.leftAt() == null).toList();

        List<RuleProgress.Rule> rules = new ArrayList<>();
        leaving.forEach(
                rule -> rules.add(new RuleProgress.Rule(rule.ruleName(), rule.eventType(), null, null, null, now)));
        List<Positions.Position> wanted = new ArrayList<>();
        Map<String, String> renamed = new TreeMap<>();
        for (RuleConfig rule : config.rules()) {
            RuleProgress.Rule known = stored.get(rule.name());
            String name = known == null ? rule.name() : known.ruleName();
            boolean arrives = known == null || known.leftAt() != null;
            if (arrives || !rule.eventType().equals(requireNonNull(known).eventType())) {
                rules.add(new RuleProgress.Rule(name, rule.eventType(), null, null, null, null));
            }
            List<RuleProgress.Rule> replaced = absent.stream()
                    .filter(gone -> arrives
                            && (gone.eventType() == null || gone.eventType().equalsIgnoreCase(rule.eventType())))
                    .toList();
            List<RuleProgress.Rule> predecessors =
                    replaced.stream().filter(leaving::contains).toList();
            // A rule that returns judges again all that others judged in its place, however many there were.
            List<RuleProgress.Rule> formerNames = known == null ? predecessors : replaced;
            formerNames.stream()
                    // Another text might undo events that it would never have made.
                    .filter(gone -> !rule.shadow() && gone.isChecked(rule))
                    .map(RuleProgress.Rule::ruleName)
                    .filter(former -> !renamed.containsKey(former))
                    .limit(known == null ? 1 : Long.MAX_VALUE)
                    .toList()
                    .forEach(former -> renamed.put(former, name));
            wanted.addAll(positionsOf(name, TrackedTable.of(rule, tracked), tracked, positions, predecessors, now));
        }
        leaving.forEach(rule -> positions.all().stream()
                .filter(position -> position.isOf(rule.ruleName()))
                .forEach(position -> wanted.add(leftAt(position, now))));
        wanted.removeAll(new HashSet<>(positions.all()));
        if (!rules.isEmpty() || !wanted.isEmpty()) {
            progress.register(rules, wanted, renamed, leaseHolder);
            rules.forEach(rule -> report(rule, stored.get(rule.ruleName())));
        }
        return stored;
    }

    private static List<Positions.Position> positionsOf(
            String rule,
            List<TrackedTable> read,
            List<TrackedTable> tracked,
            Positions positions,
            List<RuleProgress.Rule> predecessors,
            Instant now) {
        List<Positions.Position> result = new ArrayList<>();
        for (TrackedTable table : tracked) {
            Optional<Lsn> inherited = predecessors.stream()
                    .flatMap(gone -> positions.find(gone.ruleName(), table.id()).stream())
                    .map(Positions.Position::progressLsn)
                    .min(Comparator.naturalOrder());
            Positions.Position position = positions.find(rule, table.id()).orElse(null);
            boolean reads = read.contains(table);
            // A table that is out of the config for now may be one that the rule had under its old name.
            if (position == null && (reads || inherited.isPresent())) {
                Lsn start = inherited.orElse(Lsn.MAX).min(table.checkpoint());
                position = new Positions.Position(rule, table.id(), start, start, null);
            }
            if (position != null) {
                result.add(leftAt(position, reads ? null : Objects.requireNonNullElse(position.leftAt(), now)));
            }
        }
        return result;
    }

    private static Positions.Position leftAt(Positions.Position position, @Nullable Instant time) {
        return new Positions.Position(
                position.ruleName(), position.tableId(), position.startLsn(), position.progressLsn(), time);
    }

    private static void report(RuleProgress.Rule rule, RuleProgress.@Nullable Rule before) {
        if (rule.leftAt() != null) {
            Log.info("Rule " + rule.ruleName()
                    + " is no longer in the config. Should it return, it goes on from where it stands.");
        } else if (before == null) {
            Log.info("Rule " + rule.ruleName() + " is new, and judges what has yet to be shipped.");
        } else if (before.leftAt() != null) {
            Log.info("Rule " + rule.ruleName() + " is back, and goes on from where it stood.");
        }
    }
}
