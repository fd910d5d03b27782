package moverwatch.simulation;

import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import moverwatch.config.RuleConfig;

/** Whoever edits the config: rules and tables come, go, break, return and are renamed. */
final class Editor {
    private final World world;
    private final Dice dice;
    private final Draft draft;
    private final Set<SiteTable> tables = EnumSet.of(SiteTable.PERSON);
    private final Set<SiteRule> rules = EnumSet.of(SiteRule.MOVES);
    private final Set<SiteTable> goneTables = EnumSet.noneOf(SiteTable.class);
    private final Set<SiteRule> goneRules = EnumSet.noneOf(SiteRule.class);

    /** Listed ever since the daemon was seen to have them. Under a new name, any other would be a new rule. */
    private final Set<SiteRule> seen = EnumSet.noneOf(SiteRule.class);

    private Edition edition;

    /** Each run has some of the rules and tables, and begins with some of those. */
    Editor(World world, Draft draft, boolean contracts) {
        this.world = world;
        this.draft = draft;
        dice = world.dice;
        Stream.of(SiteRule.values())
                .filter(rule -> dice.chance(0.5) && world.plot.allows(rule))
                .forEach(rules::add);
        rules.addAll(draft.rules);
        if (contracts) {
            tables.add(SiteTable.CONTRACT);
        }
        if (dice.chance(0.2)) {
            tables.add(SiteTable.BYSTANDER);
        }
        rules.stream().filter(rule -> dice.chance(0.65)).forEach(draft.rules::add);
        tables.stream().filter(table -> dice.chance(0.6)).forEach(draft.tables::add);
        publish();
    }

    Edition edition() {
        return edition;
    }

    String nameOf(SiteRule rule) {
        return draft.nameOf(rule);
    }

    void edit() {
        // What leaves before the daemon has seen it was never there, and nothing is promised about it.
        boolean takenUp = world.operator.seesInUse(edition);
        if (takenUp) {
            seen.addAll(edition.rules().keySet());
        }
        tables.forEach(table -> edit(table, takenUp));
        rules.forEach(rule -> edit(rule, takenUp));
        seen.removeIf(rule -> !draft.lists(rule));
        for (SiteRule rule : seen) {
            // A shadow rule's events are kept by its name.
            if (rule != SiteRule.SHADOW && dice.strikes(Mishap.RULE_RENAMED, 0.06)) {
                draft.renames.merge(rule, 1, Integer::sum);
            }
        }
        if (draft.tables.contains(SiteTable.MISTYPED)) {
            draft.tables.removeIf(table -> table == SiteTable.MISTYPED && dice.chance(0.3));
        } else if (dice.strikes(Mishap.TABLE_MISTYPED, 0.04)) {
            draft.tables.add(SiteTable.MISTYPED);
        }
        if (draft.canAddColumn() && dice.strikes(Mishap.COLUMN_ADDED, 0.05)) {
            draft.addColumn();
        }
        draft.mistyped.removeIf(rule -> dice.struck().contains(Mishap.NO_ROW_MADE) && dice.chance(0.3));
        slip();
        publish();
    }

    /** A file goes missing only once the inbox shows that it was used. Before that, the built-in is the right one. */
    private void slip() {
        draft.slips.removeIf(slip -> dice.chance(0.25));
        double rate = world.plot == Plot.FILE_GONE ? 0.8 : 0.1;
        List<Outlets.Found> inbox = world.outlets.inbox();
        if (inbox.stream().anyMatch(row -> SiteRule.LEAVERS.hadName(row.rule()))
                && dice.strikes(Mishap.RULE_FILE_GONE, rate)) {
            draft.slips.add(Mishap.RULE_FILE_GONE);
        }
        if (!inbox.isEmpty() && dice.strikes(Mishap.INBOX_FILE_GONE, rate)) {
            draft.slips.add(Mishap.INBOX_FILE_GONE);
        }
        if (dice.strikes(Mishap.INITIATOR_UNKNOWN, 0.02)) {
            draft.slips.add(Mishap.INITIATOR_UNKNOWN);
        }
    }

    /** Mends everything, and lists all that the run has. */
    void finish() {
        draft.flaws.clear();
        draft.mistyped.clear();
        draft.slips.clear();
        draft.tables.remove(SiteTable.MISTYPED);
        draft.tables.addAll(tables);
        draft.rules.addAll(rules);
        publish();
    }

    private void edit(SiteTable table, boolean takenUp) {
        if (draft.tables.contains(table)) {
            boolean moversRemain = draft.tables.stream().anyMatch(other -> other != table && other.hasMovers());
            // One that no rule reads would lose its baseline, and a gap would then need an operator.
            boolean read = edition.duties().stream().anyMatch(duty -> duty.table() == table);
            if (takenUp && moversRemain && read && dice.strikes(Mishap.TABLE_REMOVED, 0.12)) {
                draft.tables.remove(table);
                goneTables.add(table);
            }
        } else if (dice.chance(0.2)) {
            draft.tables.add(table);
            boolean history = world.workload.ledger().writes().stream().anyMatch(write -> write.table() == table);
            dice.met(
                    goneTables.contains(table)
                            ? Mishap.TABLE_RETURNED
                            : history ? Mishap.TABLE_ADDED_WITH_HISTORY : Mishap.TABLE_ADDED);
        }
    }

    private void edit(SiteRule rule, boolean takenUp) {
        if (draft.rules.contains(rule)) {
            // The last rule stays: a config without any is another matter.
            boolean others = draft.rules.stream().anyMatch(other -> other != rule && draft.lists(other));
            if (takenUp && others && dice.strikes(Mishap.RULE_REMOVED, 0.1)) {
                draft.rules.remove(rule);
                goneRules.add(rule);
            }
        } else if (dice.chance(0.2)) {
            draft.rules.add(rule);
            dice.met(goneRules.contains(rule) ? Mishap.RULE_RETURNED : Mishap.RULE_ADDED);
        }
        if (draft.flaws.containsKey(rule)) {
            draft.flaws.keySet().removeIf(broken -> broken == rule && dice.chance(0.25));
        } else if (dice.strikes(Mishap.RULE_INVALID, 0.02)) {
            draft.flaws.put(rule, Flaw.SYNTAX);
        } else if (dice.strikes(Mishap.RULE_NEVER_TRUE, 0.03)) {
            draft.flaws.put(rule, dice.pick(Flaw.NEVER_TRUE));
        }
    }

    private void publish() {
        Edition next = draft.edition();
        if (!next.equals(edition)) {
            edition = next;
            dice.note("config " + next.tables() + " "
                    + next.config().rules().stream().map(RuleConfig::name).toList() + " " + draft.flaws + " "
                    + draft.mistyped + " " + draft.slips);
            world.duties.edited(next, world::provenShipped);
        }
    }
}
