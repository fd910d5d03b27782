package moverwatch.sandbox.workspace;

import java.time.Duration;
import java.util.EnumMap;
import java.util.Map;
import java.util.SplittableRandom;

/** How the workspace misbehaves. Every setting can be changed while it runs, from any thread. */
public final class Faults {
    private final SplittableRandom random;
    private final Map<Fault, Double> rates = new EnumMap<>(Fault.class);
    private final Map<Fault, Integer> due = new EnumMap<>(Fault.class);
    private final Map<Fault, Long> counts = new EnumMap<>(Fault.class);
    private volatile Duration longestDelay = Duration.ofMillis(1500);
    private volatile Duration retryAfter = Duration.ofSeconds(1);
    private volatile boolean swallowing;
    private volatile String droppedColumn = "";
    private volatile int rowLimit = 500_000;
    private volatile int byteLimit = 64_000_000;

    private Faults(long seed) {
        random = new SplittableRandom(seed);
    }

    /** Only Azure's limits apply. */
    public static Faults none() {
        return new Faults(0);
    }

    /** Every fault now and then, with all delays below two seconds. */
    public static Faults seeded(long seed) {
        var faults = new Faults(seed);
        for (Fault fault : Fault.values()) {
            faults.rate(fault, fault.seededRate());
        }
        return faults;
    }

    /** The chance, from 0 to 1, that a call which can meet the fault does. */
    public synchronized Faults rate(Fault fault, double rate) {
        rates.put(fault, rate);
        return this;
    }

    /** The next calls that can meet the fault do, whatever its rate. */
    public synchronized Faults next(Fault fault, int calls) {
        due.put(fault, calls);
        return this;
    }

    /** Ends every fault. Late rows still take their time, and the limits stay. */
    public synchronized Faults clear() {
        rates.clear();
        due.clear();
        return swallowAll(false).dropColumn("");
    }

    /** Late rows take between half of this and all of it. */
    public Faults longestDelay(Duration delay) {
        longestDelay = delay;
        return this;
    }

    /** What a 429 asks for, in whole seconds. */
    public Faults retryAfter(Duration wait) {
        retryAfter = wait;
        return this;
    }

    /** Answers every upload with 204 and keeps nothing, as after a daily cap. */
    public Faults swallowAll(boolean swallow) {
        swallowing = swallow;
        return this;
    }

    /** Leaves a column of new rows empty, as when the data collection rule lacks it; "" for none. */
    public Faults dropColumn(String column) {
        droppedColumn = column;
        return this;
    }

    /** The largest result that comes back whole. The defaults are Azure's. */
    public Faults resultLimits(int rows, int bytes) {
        rowLimit = rows;
        byteLimit = bytes;
        return this;
    }

    /** How often the fault has struck. */
    public synchronized long count(Fault fault) {
        return counts.getOrDefault(fault, 0L);
    }

    synchronized boolean strikes(Fault fault) {
        int calls = due.getOrDefault(fault, 0);
        if (calls > 0) {
            due.put(fault, calls - 1);
        } else if (random.nextDouble() >= rates.getOrDefault(fault, 0.0)) {
            return false;
        }
        counts.merge(fault, 1L, Long::sum);
        return true;
    }

    synchronized int below(int bound) {
        return random.nextInt(bound);
    }

    synchronized Duration delay() {
        return Duration.ofNanos((long) (longestDelay.toNanos() * random.nextDouble(0.5, 1)));
    }

    Duration retryAfter() {
        return retryAfter;
    }

    boolean isSwallowing() {
        return swallowing;
    }

    String droppedColumn() {
        return droppedColumn;
    }

    int rowLimit() {
        return rowLimit;
    }

    int byteLimit() {
        return byteLimit;
    }
}
