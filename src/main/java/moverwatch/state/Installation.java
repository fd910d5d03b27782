package moverwatch.state;

import java.time.Instant;
import java.util.Optional;
import java.util.random.RandomGenerator;
import moverwatch.base.Code;
import moverwatch.base.Digest;
import moverwatch.base.Problem;
import moverwatch.db.Database;
import moverwatch.db.SqlProblem;
import org.jspecify.annotations.Nullable;

/** The one row that names this database in the workspace and says whether inbox writes are paused. */
public final class Installation {
    /** As it stands. {@code recoveryFork} is the history that {@code source} names. */
    public record State(
            String source,
            @Nullable String recoveryFork,
            boolean paused,
            @Nullable Instant lastCycleAt,
            @Nullable Instant maintenanceSince) {}

    static final String NOTE_CYCLE = "UPDATE dbo.ChangeStreaming_Install SET LastCycleAt = ?";

    private final Database database;

    public Installation(Database database) {
        this.database = database;
    }

    public OwnFiles ownFiles() {
        return new OwnFiles(database);
    }

    public Optional<State> find() {
        return database.select(State.class, "SELECT * FROM dbo.ChangeStreaming_Install").stream()
                .findFirst();
    }

    public State get() {
        return find().orElseThrow(() -> new Problem(
                Code.SCHEMA_MISSING,
                "moverwatch has not run on this database yet. Start it with `moverwatch run --once`."));
    }

    /** Makes the single rows of this table and of the lease, unless they are there. */
    public void createIfMissing(RandomGenerator random) {
        if (find().isPresent()) {
            return;
        }
        try {
            database.useTransaction(handle -> {
                handle.execute(
                        "INSERT INTO dbo.ChangeStreaming_Install (InstallId, Source, Paused) VALUES (1, ?, ?)",
                        Digest.randomId(random),
                        false);
                handle.execute("DELETE FROM dbo.ChangeStreaming_Lease");
                handle.execute("INSERT INTO dbo.ChangeStreaming_Lease (LeaseId) VALUES (1)");
            });
        } catch (SqlProblem e) {
            // The other replica was quicker.
            if (!e.isDuplicateKey()) {
                throw e;
            }
        }
    }

    /** Dates the stages' results. */
    public void noteCycle(Instant ended) {
        database.use(handle -> handle.execute(NOTE_CYCLE, ended));
    }

    /** Ask this after the look at the catalog: maintenance is noted before the capture instances go. */
    public void requireNoMaintenance() {
        if (get().maintenanceSince() != null) {
            throw new Problem(
                    Code.STATE_CONFLICT,
                    "Someone has just run `moverwatch maintenance begin`, so CDC is left as it is.");
        }
    }

    public void setMaintenance(boolean begin, Decision decision) {
        database.useTransaction(handle -> {
            handle.createUpdate("UPDATE dbo.ChangeStreaming_Install SET MaintenanceSince = :since")
                    .bindByType("since", begin ? decision.at() : null, Instant.class)
                    .execute();
            Decisions.record(handle, "maintenance", begin ? "begin" : "end", decision);
        });
    }

    /** Writes a number that CDC will capture. */
    public void beat(long beat) {
        Conflicts.inserting(
                "the heartbeat",
                () -> database.use(handle -> {
                    if (handle.execute("UPDATE dbo.ChangeStreaming_Heartbeat SET Beat = ?", beat) == 0) {
                        handle.execute(
                                "INSERT INTO dbo.ChangeStreaming_Heartbeat (HeartbeatId, Beat) VALUES (1, ?)", beat);
                    }
                }));
    }

    public void setPaused(boolean paused, Decision decision) {
        database.useTransaction(handle -> {
            handle.execute("UPDATE dbo.ChangeStreaming_Install SET Paused = ?", paused);
            Decisions.record(handle, paused ? "pause" : "resume", "inbox writes", decision);
        });
    }
}
