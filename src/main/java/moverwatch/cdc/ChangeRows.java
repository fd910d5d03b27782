package moverwatch.cdc;

import java.io.IOException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import moverwatch.base.Code;
import moverwatch.base.Problem;
import moverwatch.change.Change;
import moverwatch.change.Condenser;
import moverwatch.change.Layout;
import moverwatch.change.Lsn;
import moverwatch.db.WatchedResult;
import org.jspecify.annotations.Nullable;

/** Turns the rows of a change table, in its clustered order, into changes. */
final class ChangeRows {
    private static final int DELETE = 1;
    private static final int INSERT = 2;
    private static final int BEFORE = 3;
    private static final int AFTER = 4;

    // The procedure's columns. The driver is fastest when they are read from left to right.
    private static final int LSN = 1;
    private static final int SEQVAL = 2;
    private static final int OPERATION = 3;
    private static final int MASK = 4;
    private static final int COMMIT_TIME = 5;
    private static final int FIRST_VALUE = 6;

    private static final int ROWS_PER_SIGN_OF_LIFE = 1024;

    /** Only the first row of a commit has a {@code time}. */
    @SuppressWarnings("ArrayRecordComponent") // Rows are never compared.
    private record Row(
            Lsn lsn,
            Lsn seqval,
            int operation,
            byte @Nullable [] mask,
            @Nullable LocalDateTime time,
            List<@Nullable Object> image) {}

    private final Layout layout;
    private final ServerClock clock;
    private final Condenser condenser;
    private final Map<Lsn, LocalDateTime> times;
    private Lsn commitLsn = Lsn.ZERO;
    private Instant commitTime = Instant.EPOCH;
    private long ordinal;

    /** {@code times} has those of all commits, or is empty if the rows carry them. */
    ChangeRows(Layout layout, ServerClock clock, Condenser condenser, Map<Lsn, LocalDateTime> times) {
        this.times = times;
        this.layout = layout;
        this.clock = clock;
        this.condenser = condenser;
    }

    /** {@code alive} is called now and then, also while rows yield no change. */
    void read(ResultSet rows, Runnable alive, Consumer<Change> sink) throws SQLException {
        var result = WatchedResult.of(rows);
        var images = new ImageReader(
                rows.getMetaData(), FIRST_VALUE, layout.columns().size(), new LargeValues(condenser, result::renew));
        WatchedResult.Reading<Row> next = row -> row.next() ? row(row, images) : null;
        WatchedResult.Reading<List<@Nullable Object>> after = row -> row.next() ? afterImage(row, images) : null;
        Consumer<Delete> unpaired = delete -> sink.accept(deletion(delete));
        try (var deletes = new WaitingDeletes(layout)) {
            long count = 0;
            for (Row row = result.read(next); row != null; row = result.read(next)) {
                if (++count % ROWS_PER_SIGN_OF_LIFE == 0) {
                    alive.run();
                }
                if (!row.lsn().equals(commitLsn)) {
                    deletes.giveUp(unpaired);
                    begin(row);
                }
                ordinal++;
                Change change = switch (row.operation()) {
                    case BEFORE -> update(row, result.read(after));
                    case DELETE -> {
                        deletes.add(new Delete(row.seqval(), ordinal, row.image()));
                        yield null;
                    }
                    case INSERT -> insertion(row, deletes.take(row.seqval(), row.image()));
                    default -> throw damaged("a row with operation " + row.operation() + " where none can stand");
                };
                // Someone else's instance also records updates of columns that we do not ship.
                if (change != null && !Objects.equals(change.before(), change.after())) {
                    sink.accept(change);
                }
            }
            deletes.giveUp(unpaired);
        }
    }

    private Row row(ResultSet row, ImageReader images) throws SQLException {
        Lsn lsn = lsn(row, LSN);
        Lsn seqval = lsn(row, SEQVAL);
        int operation = row.getInt(OPERATION);
        byte[] mask = operation == BEFORE ? row.getBytes(MASK) : null;
        LocalDateTime time = lsn.equals(commitLsn)
                ? null
                : times.isEmpty() ? row.getObject(COMMIT_TIME, LocalDateTime.class) : times.get(lsn);
        // Also what the mask calls unchanged is read: nothing documents that it shows a change of case or padding.
        return new Row(lsn, seqval, operation, mask, time, images.from(row));
    }

    /** Null if the row is not the after-image that is due. */
    private @Nullable List<@Nullable Object> afterImage(ResultSet row, ImageReader images) throws SQLException {
        return lsn(row, LSN).equals(commitLsn) && row.getInt(OPERATION) == AFTER ? images.from(row) : null;
    }

    /**
     * mssql-jdbc links each packet to the next, and cuts a link only while a value is being streamed across it. Without
     * such cuts, one packet in the old generation drags the whole rest of the result there.
     */
    private static Lsn lsn(ResultSet row, int column) throws SQLException {
        try {
            return Lsn.of(row.getBinaryStream(column).readNBytes(Lsn.BYTES));
        } catch (IOException e) {
            throw new SQLException("The connection broke inside an LSN: " + e.getMessage(), "08S01", e);
        }
    }

    private void begin(Row first) {
        commitLsn = first.lsn();
        ordinal = 0;
        LocalDateTime local = first.time();
        // Cleanup can take a commit's time a moment before its rows. The commit before it is then the best guess.
        if (local != null) {
            commitTime = clock.instant(local);
        } else if (commitTime.equals(Instant.EPOCH)) {
            commitTime = Instant.now();
        }
    }

    private Change insertion(Row row, @Nullable Delete partner) {
        return new Change(
                commitLsn,
                row.seqval(),
                INSERT,
                partner == null ? ordinal : partner.ordinal(),
                ordinal,
                commitTime,
                partner == null ? null : deletedImage(partner),
                row.image());
    }

    private Change update(Row row, @Nullable List<@Nullable Object> after) {
        if (after == null) {
            throw damaged("a before-image without its after-image");
        }
        ordinal++;
        List<@Nullable Object> before = row.image();
        for (int i = 0; i < before.size(); i++) {
            Layout.Column column = layout.columns().get(i);
            if (before.get(i) != null) {
                continue;
            }
            // CDC leaves a large value out of the before-image unless it changed.
            if (!isSet(row.mask(), column.maskOrdinal())) {
                before.set(i, after.get(i));
            } else if (!column.keepsBefore()) {
                before.set(i, Change.UNAVAILABLE);
            }
        }
        return new Change(commitLsn, row.seqval(), AFTER, ordinal - 1, ordinal, commitTime, before, after);
    }

    private Change deletion(Delete delete) {
        return new Change(
                commitLsn,
                delete.seqval(),
                DELETE,
                delete.ordinal(),
                delete.ordinal(),
                commitTime,
                deletedImage(delete),
                null);
    }

    private List<@Nullable Object> deletedImage(Delete delete) {
        List<@Nullable Object> image = new ArrayList<>(delete.image());
        for (int i = 0; i < image.size(); i++) {
            if (!layout.columns().get(i).keepsBefore()) {
                image.set(i, Change.UNAVAILABLE);
            }
        }
        return image;
    }

    /** Ordinals 1 to 8 are in the mask's last byte. */
    private static boolean isSet(byte @Nullable [] mask, int ordinal) {
        if (mask == null) {
            return true;
        }
        int index = mask.length - 1 - (ordinal - 1) / 8;
        return index >= 0 && (mask[index] >> ((ordinal - 1) % 8) & 1) != 0;
    }

    private Problem damaged(String what) {
        return new Problem(
                Code.CHANGE_TABLE_DAMAGED,
                "The change table holds " + what + " in the commit " + commitLsn
                        + ". If cleanup was running, the next cycle"
                        + " reports a gap. Otherwise have a DBA look at sys.dm_cdc_errors and at that commit's rows.");
    }
}
