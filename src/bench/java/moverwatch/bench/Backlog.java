package moverwatch.bench;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import moverwatch.change.Lsn;
import moverwatch.config.BuiltIns;
import picocli.CommandLine.Option;

/**
 * Updates of a staff table, written straight into its change table. No reader sees them until their commits are
 * published in the LSN mapping, so the same backlog can be read again and again.
 */
final class Backlog {
    static final String TABLE = "dbo.staff";

    private static final long FIRST_LSN = 0x0100_0000_0000_0000L;
    private static final List<String> COLUMNS = List.of(
            "Login nvarchar(64)",
            "FirstName nvarchar(64)",
            "LastName nvarchar(64)",
            "Email nvarchar(128)",
            "Department nvarchar(64)",
            "Title nvarchar(64)",
            "ManagerPersonID int",
            "Active bit",
            "Location nvarchar(64)",
            "Allowance decimal(12,2)",
            "Modified datetime2(3)");
    private static final int DEPARTMENT = 5;
    static final List<String> DEPARTMENTS =
            List.of("Sales", "Legal", "Finance", "Engineering", "Support", "Marketing", "Operations", "Research");
    private static final List<String> TITLES =
            List.of("Analyst", "Senior Engineer", "Account Manager", "Counsel", "Team Lead");
    private static final List<String> PLACES = List.of("Columbus", "Zürich", "São Paulo", "Singapore", "Leeds");

    /** The backlog's size and kind. */
    static final class Shape {
        @Option(names = "--changes", description = "Default: ${DEFAULT-VALUE}.")
        int changes;

        @Option(names = "--per-transaction", description = "Default: ${DEFAULT-VALUE}.")
        int perTransaction = 100;

        @Option(
                names = "--deferred",
                description = "Record each transaction as all of its deletes, then all of its inserts.")
        boolean deferred;

        @Option(names = "--more-columns", description = "Beyond the 12.")
        int moreColumns;

        @Option(names = "--text", description = "Add an nvarchar(max) column with so many characters.")
        int text;

        Shape(int changes) {
            this.changes = changes;
        }

        int transactions() {
            return (changes + perTransaction - 1) / perTransaction;
        }
    }

    private final Site site;
    private final Shape shape;
    private final List<String> columns = new ArrayList<>(COLUMNS);

    /** Creates the table. The daemon must have enabled CDC on it before {@link #fill}. */
    Backlog(Site site, Shape shape) throws SQLException, IOException {
        this.site = site;
        this.shape = shape;
        IntStream.range(0, shape.moreColumns).forEach(i -> columns.add("Extra" + i + " nvarchar(20)"));
        if (shape.text > 0) {
            columns.add("Notes nvarchar(max)");
        }
        site.execute(
                "CREATE TABLE " + TABLE + " (PersonID int NOT NULL PRIMARY KEY, " + String.join(", ", columns) + ")");
        site.write("mover.kql", BuiltIns.text(BuiltIns.RULE).replace("dbo.Person", TABLE));
    }

    /** For the config. */
    String settings(boolean baseline) {
        return """
                "tables": [{"name": "%s", "columns": [%s], "acceptTextLimit": true, "baseline": %s}],
                "rules": [{"name": "mover", "query": "mover.kql"}], "brake": {"maxEventsPerHour": 100000000}""".formatted(TABLE, names().collect(joining("\", \"", "\"", "\"")), baseline);
    }

    static String oldDepartment(int person) {
        return DEPARTMENTS.get(person % DEPARTMENTS.size());
    }

    static String newDepartment(int person) {
        return DEPARTMENTS.get((person + 1 + person / 8 % 7) % DEPARTMENTS.size());
    }

    /** Fills the change table. The table itself stays as it is. */
    void fill() throws SQLException {
        long started = System.nanoTime();
        copy(
                changeTable() + " SELECT Lsn, NULL, Seqval, Operation, Mask, %s, Command",
                2 * shape.changes,
                (insert, place) -> {
                    int transaction = place / 2 / shape.perTransaction;
                    int first = transaction * shape.perTransaction;
                    int size = Math.min(shape.perTransaction, shape.changes - first);
                    int row = place - 2 * first;
                    boolean after = shape.deferred ? row >= size : row % 2 == 1;
                    int person = first + (shape.deferred ? row % size : row / 2);
                    bind(insert, transaction, person, after, shape.deferred ? row : row / 2);
                });
        site.refreshStatistics(changeTable());
        Bench.require(site.count(changeTable()) == 2L * shape.changes, "the change table is not full");
        Bench.say(
                "Filled the change table with %,d updates of %d columns in %,d transactions (%.0f s).",
                shape.changes, columns.size() + 1, shape.transactions(), Bench.secondsSince(started));
    }

    /** Fills the table itself, with everyone as they are before their update. CDC must not be capturing it yet. */
    void fillTable() throws SQLException {
        copy(TABLE + " SELECT %s", shape.changes, (insert, person) -> bind(insert, 0, person, false, 0));
        site.refreshStatistics(TABLE);
    }

    /** Moves the first few people, and takes that out of the change table, so that only a comparison can find it. */
    void moveUnseen(int people, String department) throws SQLException {
        site.execute("UPDATE " + TABLE + " SET Department = '" + department + "' WHERE PersonID < " + people);
        site.awaitCapture();
        site.execute("DELETE FROM " + changeTable());
    }

    private interface Binder {
        void bind(PreparedStatement insert, int place) throws SQLException;
    }

    /** Through a staging table, because Babelfish garbles the times in a bulk copy. */
    private void copy(String into, int rows, Binder binder) throws SQLException {
        site.execute(
                "CREATE TABLE dbo.Staging (Lsn binary(10), Seqval binary(10), Operation int, Mask varbinary(128), PersonID int, "
                        + String.join(", ", columns).replace("datetime2(3)", "int") + ", Command int)");
        String values = names().collect(joining(", ", "PersonID, ", ""))
                .replace("Modified", "DATEADD(second, Modified, CAST('2024-01-01 00:00:00.125' AS datetime2(3)))");
        try (Connection connection = site.connect(true);
                PreparedStatement insert = connection.prepareStatement(
                        "INSERT INTO dbo.Staging VALUES (?" + ", ?".repeat(columns.size() + 5) + ")")) {
            for (int row = 1; row <= rows; row++) {
                binder.bind(insert, row - 1);
                if (row == rows || row % (shape.text + shape.moreColumns > 0 ? 2000 : 50_000) == 0) {
                    insert.executeBatch();
                    site.execute("INSERT INTO " + into.replace("%s", values)
                            + " FROM dbo.Staging; TRUNCATE TABLE dbo.Staging");
                }
            }
        }
        site.execute("DROP TABLE dbo.Staging");
    }

    Stream<String> names() {
        return columns.stream().map(column -> column.substring(0, column.indexOf(' ')));
    }

    String changeTable() throws SQLException {
        return "cdc."
                + site.one(
                        "SELECT capture_instance FROM cdc.change_tables WHERE source_object_id = OBJECT_ID('" + TABLE
                                + "')",
                        String.class)
                + "_CT";
    }

    private void bind(PreparedStatement insert, int transaction, int person, boolean after, int command)
            throws SQLException {
        List<Object> values = values(person, after);
        BigInteger all = BigInteger.ONE.shiftLeft(values.size()).subtract(BigInteger.ONE);
        BigInteger changed =
                shape.deferred ? all : BigInteger.ZERO.setBit(DEPARTMENT).setBit(COLUMNS.size());
        byte[] mask = new byte[(values.size() + 7) / 8];
        IntStream.range(0, values.size())
                .filter(changed::testBit)
                .forEach(bit -> mask[mask.length - 1 - bit / 8] |= (byte) (1 << bit % 8));
        insert.setBytes(1, lsn(transaction).bytes());
        insert.setBytes(2, new Lsn(FIRST_LSN + person, 2).bytes());
        insert.setInt(3, (shape.deferred ? 1 : 3) + (after ? 1 : 0));
        insert.setBytes(4, mask);
        for (int i = 0; i < values.size(); i++) {
            insert.setObject(5 + i, values.get(i));
        }
        insert.setInt(5 + values.size(), command + 1);
        insert.addBatch();
    }

    private List<Object> values(int person, boolean after) {
        var random = new SplittableRandom(person);
        String first = word(random, 4 + random.nextInt(5));
        String last = word(random, 5 + random.nextInt(7));
        List<Object> values = new ArrayList<>(List.of(
                person,
                first.charAt(0) + last + person,
                first,
                last,
                first + "." + last + "@example.com",
                after ? newDepartment(person) : oldDepartment(person),
                TITLES.get(random.nextInt(TITLES.size())),
                random.nextInt(50_000),
                random.nextInt(20) > 0,
                PLACES.get(random.nextInt(PLACES.size())),
                BigDecimal.valueOf(random.nextInt(1_000_000), 2),
                random.nextInt(30_000_000) + (after ? 40_000_000 : 0)));
        IntStream.range(0, shape.moreColumns).forEach(i -> values.add(word(random, 8)));
        if (shape.text > 0) {
            values.add(word(random, shape.text));
        }
        return values;
    }

    private static String word(SplittableRandom random, int length) {
        var word = new StringBuilder();
        for (int i = 0; i < length; i++) {
            String letters = i % 2 == 0 ? "bcdfghklmnprstvw" : "aeiou";
            word.append(letters.charAt(random.nextInt(letters.length())));
        }
        return word.toString();
    }

    private static Lsn lsn(int transaction) {
        return new Lsn(FIRST_LSN + transaction, 1);
    }

    /** Makes the whole backlog appear at once. Returns the number of commits. */
    int publish() throws SQLException {
        site.execute("INSERT INTO cdc.lsn_time_mapping SELECT [__$start_lsn], GETDATE(), GETDATE(), 0x01"
                + (site.speaksTsql() ? ", [__$start_lsn]" : "") + " FROM " + changeTable()
                + " WHERE [__$command_id] = 1 AND [__$operation] IN (1, 3)");
        site.refreshStatistics("cdc.lsn_time_mapping");
        return shape.transactions();
    }

    /** Hides the backlog again, and makes the daemon forget it. */
    void withdraw() throws SQLException {
        site.execute("DELETE FROM cdc.lsn_time_mapping WHERE start_lsn >= " + lsn(0));
        forgetBaseline();
        forget("Tables", "Rules", "Events", "Install");
        site.execute("DELETE FROM dbo.BusinessRequestFlowEventInbox");
    }

    void forgetBaseline() throws SQLException {
        forget("Shipments", "Baselines", "Journal", "Blocks", "Reconciliations");
    }

    private void forget(String... tables) throws SQLException {
        for (String table : tables) {
            site.execute("DELETE FROM dbo.ChangeStreaming_" + table);
        }
    }
}
