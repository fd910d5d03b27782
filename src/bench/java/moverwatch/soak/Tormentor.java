package moverwatch.soak;

import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import moverwatch.db.Database;

/** Keeps one daemon running, and strikes it a moment after it has begun some stage of the work. */
record Tormentor(String name, Launcher launcher, Map<String, String> environment, Database database, Score score)
        implements Callable<Void> {
    /** By a statement that only that stage sends. */
    private static final Map<String, String> STAGES = Map.of(
            "shipping", "INTO dbo.ChangeStreaming_Shipments",
            "confirming", "UPDATE dbo.ChangeStreaming_Shipments",
            "detecting", "INTO dbo.ChangeStreaming_Events",
            "delivering", "SET State = 'raised'",
            "comparing", "UPDATE dbo.ChangeStreaming_Heartbeat",
            "storing a baseline", "UPDATE dbo.ChangeStreaming_Baselines SET SetId");

    @Override
    public Void call() throws IOException, InterruptedException {
        try (var wire = new Wire(environment.get("MOVERWATCH_SQL_URL"))) {
            Map<String, String> wired = new HashMap<>(environment);
            wired.put("MOVERWATCH_SQL_URL", wire.url());
            while (score.wantsMore()) {
                Process daemon = launcher.start(name, wired, "run");
                try {
                    torment(daemon, wire);
                } finally {
                    daemon.destroyForcibly().waitFor();
                }
                // Mostly the lease is ended at once, which only saves the wait for it to lapse.
                if (score.random().nextInt(5) > 0) {
                    database.use(handle -> handle.execute(
                            "UPDATE dbo.ChangeStreaming_Lease SET HeldBy = NULL WHERE HeldBy LIKE ?",
                            "%:" + daemon.pid() + ":%"));
                }
            }
        }
        return null;
    }

    /** Returns when the daemon is to be killed. */
    private void torment(Process daemon, Wire wire) throws IOException, InterruptedException {
        Random random = score.random();
        while (true) {
            String stage = List.copyOf(STAGES.keySet()).get(random.nextInt(STAGES.size()));
            CountDownLatch begun = wire.listenFor(STAGES.get(stage));
            while (!begun.await(1, TimeUnit.SECONDS)) {
                if (!daemon.isAlive()) {
                    throw new IllegalStateException("Daemon " + name + " ended by itself with " + daemon.exitValue());
                }
                if (!score.wantsMore()) {
                    return;
                }
            }
            // Mostly within the statement's own transaction, sometimes in the call that follows.
            Thread.sleep(random.nextInt(random.nextInt(3) > 0 ? 10 : 150));
            switch (random.nextInt(8)) {
                case 0 -> {
                    score.add("cut", stage);
                    wire.cut();
                }
                case 1 -> {
                    score.add("freeze", stage);
                    Launcher.signal(daemon, "STOP");
                    Thread.sleep(1000 + random.nextInt(2500));
                    Launcher.signal(daemon, "CONT");
                }
                default -> {
                    daemon.destroyForcibly();
                    score.add(Score.KILL, stage);
                    return;
                }
            }
        }
    }
}
