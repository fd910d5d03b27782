package moverwatch.cli;

import moverwatch.operate.Overruling;
import moverwatch.run.Services;
import picocli.CommandLine.Command;

/** Stops and starts inbox writes on every replica. Shipping and detection go on. */
abstract class PauseCommand extends Deciding {
    /** Nothing may stand between an operator and a pause. */
    @Override
    boolean isFinal() {
        return false;
    }

    int setPaused(boolean paused, String outcome) {
        try (Services services = connectToInstalled()) {
            new Overruling(services.wiring()).setPaused(paused, decision(services));
            shell.println(outcome);
            return 0;
        }
    }

    @Command(name = "pause", description = "Stops inbox writes within seconds. Shipping and detection go on.")
    static final class Pause extends PauseCommand {
        @Override
        public Integer call() {
            return setPaused(true, "Inbox writes are paused. Events wait until `moverwatch resume`.");
        }
    }

    @Command(name = "resume", description = "Starts inbox writes again.")
    static final class Resume extends PauseCommand {
        @Override
        public Integer call() {
            return setPaused(false, "Inbox writes are on.");
        }
    }
}
