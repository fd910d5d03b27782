package moverwatch.sandbox.db;

import static java.util.Objects.requireNonNull;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import moverwatch.change.Lsn;
import org.jspecify.annotations.Nullable;

/** Writes logged rows into one instance's change table, by SQL Server's rules for masks and before-images. */
final class ChangeWriter {
    private static final int DELETE = 1;
    private static final int INSERT = 2;
    private static final int BEFORE = 3;
    private static final int AFTER = 4;

    private final Sql sql;
    private final ChangeTable instance;
    private final List<H2Column> columns;
    private final String insert;
    private final BitSet everyColumn = new BitSet();
    private int commandId;

    /** Brings the change table's types up to date first: SQL Server too applies ALTER COLUMN when it captures. */
    ChangeWriter(Imitation server, ChangeTable instance) throws SQLException {
        this.sql = server.sql;
        this.instance = instance;
        H2Table source = server.sources.withId(instance.sourceId()).orElseThrow();
        List<H2Column> stored = server.sources.columnsOf(instance);
        for (int i = 0; i < stored.size(); i++) {
            H2Column now = source.column(instance.columnIds().get(i)).orElse(stored.get(i));
            if (!now.declaration().equals(stored.get(i).declaration())) {
                sql.run("ALTER TABLE " + instance.changeTable() + " ALTER COLUMN "
                        + Sql.quote(stored.get(i).name()) + " SET DATA TYPE " + now.declaration());
            }
        }
        columns = server.sources.columnsOf(instance);
        everyColumn.set(0, columns.size());
        insert = "INSERT INTO " + instance.changeTable() + " VALUES (?, NULL, ?, ?, ?, " + "?, ".repeat(columns.size())
                + "?)";
    }

    boolean captures(int sourceId, Lsn commit) {
        return instance.sourceId() == sourceId && commit.isAfter(instance.enabledLsn());
    }

    void beginTransaction() {
        commandId = 0;
    }

    boolean hasWritten() {
        return commandId > 0;
    }

    /** Writes an insert, a delete or an update in place. */
    void write(Lsn commit, long position, @Nullable String @Nullable [] before, @Nullable String @Nullable [] after)
            throws SQLException {
        if (before != null && after != null) {
            BitSet changed = new BitSet();
            for (int i = 0; i < columns.size(); i++) {
                changed.set(i, !Objects.equals(value(before, i), value(after, i)));
            }
            if (!changed.isEmpty()) {
                commandId++;
                row(commit, position, BEFORE, changed, before);
                row(commit, position, AFTER, changed, after);
            }
        } else {
            commandId++;
            row(
                    commit,
                    position,
                    after == null ? DELETE : INSERT,
                    everyColumn,
                    after == null ? requireNonNull(before) : after);
        }
    }

    private void row(Lsn commit, long position, int operation, BitSet changed, @Nullable String[] image)
            throws SQLException {
        byte[] mask = new byte[(columns.size() + 7) / 8];
        changed.stream().forEach(i -> mask[mask.length - 1 - i / 8] |= (byte) (1 << (i % 8)));
        List<@Nullable Object> values = new ArrayList<>(List.of(commit, TransactionLog.lsn(position), operation, mask));
        for (int i = 0; i < columns.size(); i++) {
            H2Column column = columns.get(i);
            boolean withheld = column.isOldLargeType()
                    ? operation == DELETE || operation == BEFORE
                    : column.isLarge() && operation == BEFORE && !changed.get(i);
            String text = withheld ? null : value(image, i);
            values.add(text != null && column.isBinary() ? HexFormat.of().parseHex(text) : text);
        }
        values.add(commandId);
        sql.run(insert, values.toArray());
    }

    /** A column that was dropped is in no later image. */
    private @Nullable String value(@Nullable String[] image, int ordinal) {
        int id = instance.columnIds().get(ordinal);
        return id < image.length ? image[id] : null;
    }
}
