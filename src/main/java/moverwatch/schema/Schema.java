package moverwatch.schema;

/** What this release expects to find in the database. */
public final class Schema {
    /** The number of the last step in sql/migrations. */
    public static final int VERSION =
            Migration.ALL.get(Migration.ALL.size() - 1).step();

    /** A condition that is false once a newer release has migrated the tables. */
    public static final String NOT_SUPERSEDED =
            "NOT EXISTS (SELECT 1 FROM dbo.ChangeStreaming_Schema WHERE SchemaVersion > " + VERSION + ")";

    static final String ROLE = "moverwatch";

    /** The application lock that every upgrade holds, by a daemon or by the script. */
    static final String LOCK = "moverwatch schema";

    private Schema() {}

    static String tooNew(String stored) {
        return "The dbo.ChangeStreaming objects are at " + stored + ", and this moverwatch knows version " + VERSION
                + ". Run the newer moverwatch that installed them.";
    }
}
