package moverwatch.schema;

import java.util.List;
import java.util.stream.Stream;

/**
 * One of our objects in the schema dbo: a table of sql/migrations, or the procedure of that name in sql/procedures.
 *
 * @param rights what the daemon's role is granted on it
 */
record SchemaObject(String name, String rights) {
    static final String VERSIONS = "ChangeStreaming_Schema";
    static final String DIGESTS = "ChangeStreaming_Procedures";

    /** EmpowerID's sample has procedures of these names too. They are ours only beside another object of ours. */
    static final List<String> SAMPLE_NAMES = List.of("ChangeStreaming", "ChangeStreaming_Changes");

    static final String NAMES_TAKEN =
            "dbo.ChangeStreaming or dbo.ChangeStreaming_Changes exists and was not made by moverwatch."
                    + " If it belongs to the PowerShell sample, have a DBA rename it first, as docs/migrating.md describes.";

    private static final String WRITE = "SELECT, INSERT, UPDATE, DELETE";

    static final List<SchemaObject> TABLES = Migration.tables().stream()
            .map(name -> new SchemaObject(name, name.equals(VERSIONS) || name.equals(DIGESTS) ? "SELECT" : WRITE))
            .toList();

    /** In the order of creation. */
    static final List<SchemaObject> PROCEDURES = List.of(
            procedure("ChangeStreaming_Names"),
            procedure("ChangeStreaming_ZoneOffset"),
            procedure("ChangeStreaming_Read"),
            procedure("ChangeStreaming_Changes"),
            procedure("ChangeStreaming"),
            procedure("ChangeStreaming_Enable"),
            procedure("ChangeStreaming_Disable"));

    /**
     * The role gets a right on every one, because a login cannot see that an object exists without. That gives nothing
     * away: the procedures run with their caller's rights.
     */
    static final List<SchemaObject> ALL =
            Stream.concat(TABLES.stream(), PROCEDURES.stream()).toList();

    private static SchemaObject procedure(String name) {
        return new SchemaObject(name, "EXECUTE");
    }

    static List<String> namesOnlyWeUse() {
        return ALL.stream()
                .map(SchemaObject::name)
                .filter(name -> !SAMPLE_NAMES.contains(name))
                .toList();
    }

    boolean isWritable() {
        return rights.equals(WRITE);
    }

    String qualified() {
        return "dbo." + name;
    }

    String grant() {
        return "GRANT " + rights + " ON " + qualified() + " TO " + Schema.ROLE + ";";
    }
}
