package moverwatch.simulation;

/** A breach, with what a reader needs to find it in the run. */
record Complaint(Breach breach, String detail) {}
