package moverwatch.schema;

import java.util.List;
import java.util.stream.Collectors;
import moverwatch.base.Digest;

/** A procedure as this release has it in sql/procedures. */
record ProcedureFile(String name, String create, String digest) {
    static final List<ProcedureFile> ALL =
            SchemaObject.PROCEDURES.stream().map(object -> read(object.name())).toList();

    /** Released procedures that may go. Each is dropped once sql/procedures no longer has it. */
    private static final List<String> RELEASED = List.of(
            "ChangeStreaming_Catalog",
            "ChangeStreaming_Cuts",
            "ChangeStreaming_Database",
            "ChangeStreaming_LsnAt",
            "ChangeStreaming_Names",
            "ChangeStreaming_Read",
            "ChangeStreaming_UtcOffset",
            "ChangeStreaming_Zone");

    /** The version is part of the digest, so that each procedure is compiled again when the tables change. */
    private static ProcedureFile read(String name) {
        String text = SqlFiles.read("procedures/" + name + ".sql");
        return new ProcedureFile(name, text, Digest.of(Schema.VERSION, text));
    }

    /** Unlike dropping and creating, this keeps the grants. Babelfish has no CREATE OR ALTER. */
    String alter() {
        return create.replaceFirst("(?m)^CREATE PROCEDURE\\b", "ALTER PROCEDURE");
    }

    static List<String> dropRetired() {
        return RELEASED.stream()
                .filter(name -> ALL.stream().noneMatch(file -> file.name.equals(name)))
                .map(name -> "DROP PROCEDURE IF EXISTS dbo." + name)
                .toList();
    }

    /** Leaves the stored digests as this release has them. */
    static List<String> recordAll() {
        return List.of(
                "DELETE FROM dbo.ChangeStreaming_Procedures",
                ALL.stream()
                        .map(file -> "\n    (" + TSql.quoted(file.name) + ", " + TSql.quoted(file.digest) + ")")
                        .collect(Collectors.joining(
                                ",", "INSERT INTO dbo.ChangeStreaming_Procedures (ProcedureName, Digest) VALUES", "")));
    }
}
