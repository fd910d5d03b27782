package moverwatch.cdc;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import moverwatch.base.Code;
import moverwatch.base.Problem;
import moverwatch.change.Change;
import moverwatch.change.Condenser;
import moverwatch.change.Layout;
import moverwatch.change.Lsn;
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

    private final Layout layout;
    private final ServerClock clock;
    private final Condenser condenser;
    private Lsn commitLsn = Lsn.ZERO;
    private Instant commitTime = Instant.EPOCH;
    private long ordinal;

    ChangeRows(Layout layout, ServerClock clock, Condenser condenser) {
        this.layout = layout;
        this.clock = clock;
        this.condenser = condenser;
    }

    /** {@code alive} is called now and then, also while rows yield no change. */
    void read(ResultSet rows, Runnable alive, Consumer<Change> sink) throws SQLException {
        List<ValueReader> readers = new ArrayList<>();
        for (int i = 0; i < layout.columns().size(); i++) {
            readers.add(ValueReader.of(rows.getMetaData(), FIRST_VALUE + i, condenser));
        }
        Consumer<Delete> unpaired = delete -> sink.accept(deletion(delete));
        try (var deletes = new WaitingDeletes(layout)) {
            for (long row = 1; rows.next(); row++) {
                if (row % ROWS_PER_SIGN_OF_LIFE == 0) {
                    alive.run();
                }
                Lsn lsn = Lsn.of(rows.getBytes(LSN));
                if (!lsn.equals(commitLsn)) {
                    deletes.giveUp(unpaired);
                    begin(lsn, rows);
                }
                Change change = next(rows, readers, deletes);
                // Someone else's instance also records updates of columns that we do not ship.
                if (change != null && !Objects.equals(change.before(), change.after())) {
                    sink.accept(change);
                }
            }
            deletes.giveUp(unpaired);
        }
    }

    private void begin(Lsn lsn, ResultSet row) throws SQLException {
        commitLsn = lsn;
        ordinal = 0;
        LocalDateTime local = row.getObject(COMMIT_TIME, LocalDateTime.class);
        // Cleanup can take a commit's time a moment before its rows. The commit before it is then the best guess.
        if (local != null) {
            commitTime = clock.instant(local);
        } else if (commitTime.equals(Instant.EPOCH)) {
            commitTime = Instant.now();
        }
    }

    private @Nullable Change next(ResultSet rows, List<ValueReader> readers, WaitingDeletes deletes)
            throws SQLException {
        Lsn seqval = Lsn.of(rows.getBytes(SEQVAL));
        int operation = rows.getInt(OPERATION);
        ordinal++;
        return switch (operation) {
            case BEFORE -> update(rows, readers, seqval);
            case DELETE -> {
                deletes.add(new Delete(seqval, ordinal, image(rows, readers)));
                yield null;
            }
            case INSERT -> {
                List<@Nullable Object> after = image(rows, readers);
                Delete partner = deletes.take(seqval, after);
                yield new Change(
                        commitLsn,
                        seqval,
                        INSERT,
                        partner == null ? ordinal : partner.ordinal(),
                        ordinal,
                        commitTime,
                        partner == null ? null : deletedImage(partner),
                        after);
            }
            default -> throw damaged("a row with operation " + operation + " where none can stand");
        };
    }

    private Change update(ResultSet rows, List<ValueReader> readers, Lsn seqval) throws SQLException {
        byte[] mask = rows.getBytes(MASK);
        List<@Nullable Object> before = image(rows, readers);
        if (!rows.next() || !Lsn.of(rows.getBytes(LSN)).equals(commitLsn) || rows.getInt(OPERATION) != AFTER) {
            throw damaged("a before-image without its after-image");
        }
        ordinal++;
        List<@Nullable Object> after = image(rows, readers);
        for (int i = 0; i < before.size(); i++) {
            Layout.Column column = layout.columns().get(i);
            if (before.get(i) != null) {
                continue;
            }
            // CDC leaves a large value out of the before-image unless it changed.
            if (!isSet(mask, column.maskOrdinal())) {
                before.set(i, after.get(i));
            } else if (!column.keepsBefore()) {
                before.set(i, Change.UNAVAILABLE);
            }
        }
        return new Change(commitLsn, seqval, AFTER, ordinal - 1, ordinal, commitTime, before, after);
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

    private static List<@Nullable Object> image(ResultSet row, List<ValueReader> readers) throws SQLException {
        @Nullable Object[] values = new Object[readers.size()];
        for (int i = 0; i < values.length; i++) {
            values[i] = readers.get(i).read(row, FIRST_VALUE + i);
        }
        return Arrays.asList(values);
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
