package moverwatch.detect;

import org.jspecify.annotations.Nullable;

/** What {@link RuleWalk} knows at one depth of brackets. */
final class Nesting {
    final @Nullable Nesting outer;
    final int openedAt;

    /** Whether what stands here flows on as a table, and not as an argument or a value. */
    boolean tabular = true;

    boolean expectsTable = true;
    int commas;

    /** The tabular operator that this is part of, if any. */
    String operator = "";

    /** The column that {@code extend} or {@code project} is making, if any. */
    String target = "";

    /** The innermost let that this is part of, if any. */
    String let = "";

    boolean endsLet;

    /** The record's columns, one bit each, that may mean something else here, and those that will after this item. */
    int replaced;

    int beingReplaced;

    /** Likewise for those that a let or a parameter hides, and for those that were named at this depth. */
    int hidden;

    int named;

    /** Whether a column of the table that is being built was made from the clock. */
    boolean stamped;

    Nesting(@Nullable Nesting outer, int openedAt) {
        this.outer = outer;
        this.openedAt = openedAt;
        if (outer != null) {
            operator = outer.operator;
            target = outer.target;
            let = outer.let;
            replaced = outer.replaced;
            hidden = outer.hidden;
        }
    }

    void endItem() {
        replaced |= beingReplaced;
        beingReplaced = 0;
    }
}
