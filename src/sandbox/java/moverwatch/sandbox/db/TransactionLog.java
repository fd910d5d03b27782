package moverwatch.sandbox.db;

import static java.util.Comparator.comparingLong;
import static java.util.Objects.requireNonNull;

import java.sql.SQLException;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import moverwatch.change.Lsn;
import org.h2.engine.SessionLocal;
import org.h2.mvstore.tx.Transaction;
import org.h2.table.DualTable;

/** Hands out log positions, and gives each transaction that wrote to a tracked table its LSN as it ends. */
final class TransactionLog {
    private static final long FIRST_POSITION = 0x0000002A_00000100L;

    /**
     * A transaction that has ended. Its rows in sandbox.log lie from {@code first} to {@code last}; one that was rolled
     * back has none left, and a marker never had any.
     */
    record Commit(Lsn lsn, Instant time, long first, long last, BooleanSupplier visible) {
        boolean isMarker() {
            return first == 0;
        }
    }

    /** A transaction under way. It is known by its first position. */
    static final class Writer {
        final long first;
        final Map<Integer, LoggedStatement> statements = new HashMap<>();
        private long last;

        private Writer(long first) {
            this.first = first;
            last = first;
        }
    }

    private final InstantSource clock;
    private final Map<Transaction, Writer> open = new HashMap<>();
    private final Deque<Commit> ended = new ArrayDeque<>();
    private long position = FIRST_POSITION;

    /** Takes up whatever was not yet captured when the database was last closed. */
    TransactionLog(Sql sql, InstantSource clock) throws SQLException {
        this.clock = clock;
        Lsn enabled = sql.lsn("SELECT MAX(enabled_lsn) FROM cdc.change_tables");
        Stream.of(enabled, new Mapping(sql).maxLsn())
                .filter(Objects::nonNull)
                .forEach(used -> position = Math.max(position, used.high()));
        position = Math.max(
                position, requireNonNull(sql.value(Long.class, "SELECT COALESCE(MAX(seq), 0) FROM sandbox.log")));
        ended.addAll(sql.list(
                "SELECT txn, MAX(seq), MAX(written) FROM sandbox.log GROUP BY txn ORDER BY 2",
                row -> new Commit(
                        lsn(next()),
                        Instant.ofEpochMilli(row.getLong(3)),
                        row.getLong(1),
                        row.getLong(2),
                        () -> true)));
        if (enabled != null) {
            mark();
        }
    }

    /** Consecutive positions leave room between their LSNs, as SQL Server's do. */
    static Lsn lsn(long position) {
        return new Lsn(position, 1);
    }

    synchronized Writer writer(SessionLocal session) {
        return open.computeIfAbsent(session.getTransaction(), transaction -> {
            // H2 has no commit listener, but it unlocks a session's tables as its transaction ends.
            session.registerTableAsLocked(new DualTable(session.getDatabase()) {
                @Override
                public void unlock(SessionLocal ending) {
                    noteEnds();
                }
            });
            return new Writer(next());
        });
    }

    synchronized long append(Writer writer) {
        writer.last = next();
        return writer.last;
    }

    /** Adds an entry without changes, which becomes a marker row in the mapping. */
    synchronized Lsn mark() {
        noteEnds();
        Commit marker = new Commit(lsn(next()), clock.instant(), 0, 0, () -> true);
        ended.add(marker);
        return marker.lsn();
    }

    /** The oldest entries, as far as they ended by that time and other sessions can see their rows. */
    synchronized List<Commit> endedBy(Instant time) {
        noteEnds();
        return ended.stream()
                .takeWhile(commit ->
                        !commit.time().isAfter(time) && commit.visible().getAsBoolean())
                .toList();
    }

    synchronized Lsn end() {
        noteEnds();
        return lsn(position);
    }

    synchronized boolean isEmpty() {
        return ended.isEmpty();
    }

    synchronized void forget(int count) {
        for (int i = 0; i < count; i++) {
            ended.remove();
        }
    }

    /** Of two that end at the same moment, the one that waited for the other's locks wrote last. */
    private synchronized void noteEnds() {
        open.entrySet().stream()
                .filter(entry -> Set.of(Transaction.STATUS_COMMITTED, Transaction.STATUS_CLOSED)
                        .contains(entry.getKey().getStatus()))
                .sorted(comparingLong(entry -> entry.getValue().last))
                .map(Map.Entry::getKey)
                .toList()
                .forEach(transaction -> {
                    Writer writer = requireNonNull(open.remove(transaction));
                    ended.add(new Commit(
                            lsn(next()),
                            clock.instant(),
                            writer.first,
                            writer.last,
                            () -> transaction.getStatus() == Transaction.STATUS_CLOSED));
                });
    }

    private long next() {
        return ++position;
    }
}
