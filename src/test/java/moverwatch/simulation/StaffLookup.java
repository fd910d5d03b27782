package moverwatch.simulation;

import moverwatch.config.LookupConfig;

/** The lookup that some runs give the rule for leavers. It leaves out every third person. */
final class StaffLookup {
    static final LookupConfig CONFIG =
            new LookupConfig("staff.sql", "SELECT 1 AS Staff WHERE CAST(:subject AS int) % 3 <> 0");

    private StaffLookup() {}

    static void check(World world) {
        for (Outlets.Found event : world.outlets.skipped()) {
            world.dice.met(Mishap.SKIPPED_BY_LOOKUP);
            if (isStaff(event)) {
                world.complain(Breach.WRONG_LOOKUP, event.toString());
            }
        }
        // An event that outlives its rule's name in the config is raised without the lookup.
        if (world.editor.edition().rules().values().stream().anyMatch(rule -> CONFIG.equals(rule.lookup()))
                && world.duties.keptItsName(SiteRule.LEAVERS)) {
            world.outlets.inbox().stream()
                    .filter(row -> SiteRule.LEAVERS.hadName(row.rule()) && !isStaff(row))
                    .forEach(row -> world.complain(Breach.WRONG_LOOKUP, row.toString()));
        }
    }

    private static boolean isStaff(Outlets.Found event) {
        return Integer.parseInt(event.mover().subject()) % 3 != 0;
    }
}
