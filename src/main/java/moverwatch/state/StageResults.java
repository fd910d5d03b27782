package moverwatch.state;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import moverwatch.base.Code;
import moverwatch.base.Digest;
import moverwatch.base.Problem;
import moverwatch.db.Database;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.statement.PreparedBatch;
import org.jspecify.annotations.Nullable;

/** The stored account of where things stand: each task's latest result. Nothing depends on it for being right. */
public final class StageResults {
    private static final ObjectMapper JSON = new ObjectMapper();

    /** A result, and since when its task has had that state and cause. */
    public record Entry(StageResult result, Instant since) {
        public Status status() {
            return result.status();
        }
    }

    /** As the table has it. */
    public record Stored(
            Stage stage,
            String item,
            String state,
            @Nullable String cause,
            String detail,
            String warnings,
            Instant since) {
        static Stored of(StageResult result, Instant since) {
            Status status = result.status();
            return new Stored(
                    result.task().stage(),
                    result.task().item(),
                    status.state(),
                    status.cause(),
                    status.detail(),
                    JSON.valueToTree(result.warnings()).toString(),
                    since);
        }

        Entry read() {
            Status status = switch (state) {
                case "blocked" -> new Status.Blocked(new Problem(Code.valueOf(requireNonNull(cause)), detail));
                case "waiting" -> new Status.Waiting(Status.Reason.valueOf(requireNonNull(cause)), detail);
                default -> new Status.Done(detail);
            };
            try {
                List<StageResult.Warning> read = List.of(JSON.readValue(warnings, StageResult.Warning[].class));
                return new Entry(new StageResult(new Task(stage, item), status, read), since);
            } catch (JsonProcessingException e) {
                throw new Problem(Code.STATE_DAMAGED, "dbo.ChangeStreaming_Results was edited. Delete its rows.", e);
            }
        }
    }

    private final Database database;
    private final @Nullable String leaseHolder;

    public StageResults(Database database) {
        this(database, null);
    }

    private StageResults(Database database, @Nullable String leaseHolder) {
        this.database = database;
        this.leaseHolder = leaseHolder;
    }

    /** For a replica. Once another has had the lease, the account is that one's, and this one's writes are dropped. */
    public StageResults whileHeldBy(String holder) {
        return new StageResults(database, holder);
    }

    /** In the order of the stages. */
    public Map<Task, Entry> all() {
        Map<Task, Entry> entries = new TreeMap<>(comparing(Task::stage).thenComparing(Task::item));
        for (Stored row : database.select(Stored.class, "SELECT * FROM dbo.ChangeStreaming_Results")) {
            Entry entry = row.read();
            entries.put(entry.result().task(), entry);
        }
        return entries;
    }

    /**
     * Writes only what differs from {@code known}, which is what {@link #all} gave and is kept up to date.
     *
     * @param gone which of the tasks without a new result no longer exist
     */
    public void update(Map<Task, Entry> known, Collection<StageResult> results, Predicate<Task> gone, Instant now) {
        Set<Task> removed = known.keySet().stream().filter(gone).collect(Collectors.toCollection(HashSet::new));
        List<Entry> changed = new ArrayList<>();
        for (StageResult result : results) {
            removed.remove(result.task());
            Entry old = known.get(result.task());
            boolean goesOn = old != null
                    && Objects.equals(old.status().cause(), result.status().cause());
            Instant since = goesOn ? requireNonNull(old).since() : now;
            if (old == null || !Stored.of(old.result(), old.since()).equals(Stored.of(result, since))) {
                changed.add(new Entry(result, since));
            }
        }
        changed.forEach(entry -> removed.add(entry.result().task()));
        if (!removed.isEmpty()) {
            Conflicts.inserting(
                    "the stages' results", () -> database.useTransaction(handle -> replace(handle, removed, changed)));
            known.keySet().removeAll(removed);
            changed.forEach(entry -> known.put(entry.result().task(), entry));
        }
    }

    private void replace(Handle handle, Set<Task> removed, List<Entry> added) {
        if (leaseHolder != null && !LeaseTable.isStillWith(handle, leaseHolder)) {
            return;
        }
        PreparedBatch deletes = handle.prepareBatch("DELETE FROM dbo.ChangeStreaming_Results WHERE TaskKey = ?");
        removed.stream().map(StageResults::key).sorted().forEach(deletes::add);
        deletes.execute();
        PreparedBatch inserts = handle.prepareBatch("""
                INSERT INTO dbo.ChangeStreaming_Results (TaskKey, Stage, Item, State, Cause, Detail, Warnings, Since)
                VALUES (:key, :stage.toString, :item, :state, :cause, :detail, :warnings, :since)""");
        added.forEach(entry -> inserts.bind("key", key(entry.result().task()))
                .bindMethods(Stored.of(entry.result(), entry.since()))
                .add());
        inserts.execute();
    }

    /** The database's collation may take two names for one. */
    private static String key(Task task) {
        return Digest.of(task.stage(), task.item());
    }
}
