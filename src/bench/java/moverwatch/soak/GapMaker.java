package moverwatch.soak;

import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.Optional;
import moverwatch.change.Lsn;
import moverwatch.db.Database;
import moverwatch.db.SqlProblem;
import moverwatch.sandbox.db.SandboxSql;

/** Makes gaps between one write and the next, whether or not the last has been bridged, and notes where they end. */
final class GapMaker {
    private static final String GAP = "gap";
    private static final int WRITES_PER_GAP = 200;

    private final Database database;
    private final boolean sandbox;
    private final History history;
    private final Score score;
    private int gaps;
    private int nextGap = WRITES_PER_GAP / 2;
    private int offUntil;
    private boolean uncaptured;

    GapMaker(Database database, boolean sandbox, History history, Score score) {
        this.database = database;
        this.sandbox = sandbox;
        this.history = history;
        this.score = score;
    }

    void after(int write) {
        if (offUntil > 0 && write >= offUntil) {
            finish(write);
        }
        if (uncaptured) {
            // A daemon enables capture when it likes: before this write, or before the next.
            history.gapMayEndAfter(write - 1);
            history.gapMayEndAfter(write);
            uncaptured = offUntil > 0 || instance().isEmpty();
        } else if (write >= nextGap) {
            instance().ifPresent(instance -> strike(instance, write));
        }
    }

    /** Leaves CDC on for the database. */
    void finish(int write) {
        if (offUntil > 0) {
            execute("EXEC sys.sp_cdc_enable_db");
            offUntil = 0;
        }
        if (uncaptured) {
            history.gapMayEndAfter(write);
        }
    }

    private void strike(String instance, int write) {
        switch (gaps % 3) {
            case 0 -> {
                if (!cleanUp(instance, write - score.random().nextInt(3))) {
                    return;
                }
                score.add(GAP, "cleanup");
            }
            case 1 -> {
                execute(
                        "EXEC sys.sp_cdc_disable_table @source_schema = N'dbo', @source_name = N'Person', @capture_instance = N'"
                                + instance + "'");
                uncaptured = true;
                score.add(GAP, "instance dropped");
            }
            default -> {
                execute("EXEC sys.sp_cdc_disable_db");
                uncaptured = true;
                offUntil = write + 1 + score.random().nextInt(30);
                score.add(GAP, "CDC off");
            }
        }
        gaps++;
        nextGap = write + score.random().nextInt(2 * WRITES_PER_GAP);
    }

    /** Removes all before the newest captured write up to this one. False if there is none. */
    private boolean cleanUp(String instance, int write) {
        Optional<Kept> first = database
                .select(
                        Kept.class,
                        "SELECT TOP 1 [__$start_lsn] AS Mark, Department FROM cdc.[" + instance
                                + "_CT] WHERE [__$operation] = 4 AND CAST(Department AS int) <= ? ORDER BY [__$start_lsn] DESC",
                        write)
                .stream()
                .findFirst();
        first.ifPresent(kept -> {
            history.gapMayEndAfter(Integer.parseInt(kept.department()) - 1);
            execute("EXEC sys.sp_cdc_cleanup_change_table @capture_instance = N'" + instance + "', @low_water_mark = "
                    + kept.mark());
        });
        return first.isPresent();
    }

    /** The first write that a cleanup keeps. */
    public record Kept(Lsn mark, String department) {}

    private Optional<String> instance() {
        return database.with(handle -> handle.select(
                        "SELECT capture_instance FROM cdc.change_tables WHERE source_object_id = OBJECT_ID('dbo.Person')")
                .mapTo(String.class)
                .findFirst());
    }

    /** It can lose a deadlock to a daemon, or wait too long for one that is frozen. */
    private void execute(String sql) {
        await().pollDelay(Duration.ZERO)
                .pollInSameThread()
                .atMost(Duration.ofMinutes(1))
                .ignoreExceptionsInstanceOf(SqlProblem.class)
                .untilAsserted(() -> database.use(handle -> {
                    if (sandbox) {
                        SandboxSql.run(handle.getConnection(), sql);
                    } else {
                        handle.useTransaction(transaction -> transaction.execute(sql));
                    }
                }));
    }
}
