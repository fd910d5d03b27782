package moverwatch.simulation;

import java.util.List;

/** What a run is about. A case that the full mix of mishaps seldom gets to has runs of its own, with only its own mishap. */
enum Plot {
    ANYTHING,
    /** A change to everyone takes two pages, and the brake would let the first through. */
    PAGED,
    /** One rule sees a change to everyone late, and the brake would let through the part that the other matches. */
    LATE_RULE,
    HOLE_IN_LOOKBACK,
    /** The full mix, with gaps far more often. */
    GAPS,
    /** Likewise, with restores. One ends the lookback, and what a rule that has left could return to, so it has neither. */
    RESTORE;

    static Plot of(Dice dice) {
        int percent = dice.below(100);
        Plot plot = percent < 3 ? PAGED : percent < 8 ? LATE_RULE : percent < 13 ? HOLE_IN_LOOKBACK : ANYTHING;
        if (percent >= 55) {
            plot = percent < 87 ? GAPS : RESTORE;
        }
        switch (plot) {
            case LATE_RULE -> dice.only(Mishap.ONE_RULE_FALLS_BEHIND);
            case HOLE_IN_LOOKBACK -> dice.only(Mishap.QUERY_MISSES_A_SHIPMENT);
            case RESTORE -> dice.without(Mishap.RULE_REMOVED, Mishap.TABLE_REMOVED);
            case ANYTHING, PAGED, GAPS -> {}
        }
        return plot;
    }

    /** Those that are listed from the start, besides the built-in one. */
    List<SiteRule> rules() {
        return switch (this) {
            case LATE_RULE -> List.of(SiteRule.TRANSFERS);
            case HOLE_IN_LOOKBACK -> List.of(SiteRule.RESTLESS);
            case ANYTHING, PAGED, GAPS, RESTORE -> List.of();
        };
    }

    int people(Dice dice) {
        return switch (this) {
            case PAGED -> 100;
            case LATE_RULE -> 28;
            case ANYTHING, HOLE_IN_LOOKBACK, GAPS, RESTORE -> 3 + dice.below(5);
        };
    }

    int brake(Dice dice) {
        return switch (this) {
            case PAGED -> dice.chance(0.7) ? 60 : 1000;
            case LATE_RULE -> 18;
            case ANYTHING, HOLE_IN_LOOKBACK, GAPS, RESTORE -> dice.chance(0.3) ? 4 : 1000;
        };
    }

    boolean isAboutGaps() {
        return this == GAPS || this == RESTORE;
    }

    boolean allows(SiteRule rule) {
        return this != RESTORE || rule != SiteRule.RESTLESS;
    }

    /** Later on, the brake would hold any part of it for the events before it. */
    boolean opensWithBulkMove() {
        return this == PAGED || this == LATE_RULE;
    }
}
