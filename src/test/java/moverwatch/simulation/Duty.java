package moverwatch.simulation;

/** A rule's task of judging one table. */
record Duty(SiteRule rule, SiteTable table) {}
