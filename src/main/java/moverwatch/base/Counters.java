package moverwatch.base;

import java.util.concurrent.atomic.LongAdder;

/** What the stages have done since the process started: changes shipped, events detected and events raised. */
public record Counters(LongAdder shipped, LongAdder detected, LongAdder raised) {
    public Counters() {
        this(new LongAdder(), new LongAdder(), new LongAdder());
    }
}
