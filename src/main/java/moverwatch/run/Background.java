package moverwatch.run;

import java.util.concurrent.Executor;
import moverwatch.base.Clock;

/** The work that goes on beside the cycles, and for longer than one if it must. */
record Background(BackgroundRules rules, BackgroundBaselines baselines) {
    Background(Executor executor, Clock clock) {
        this(new BackgroundRules(executor), new BackgroundBaselines(executor, clock));
    }

    void abandon() {
        rules.abandon();
        baselines.abandon();
    }
}
