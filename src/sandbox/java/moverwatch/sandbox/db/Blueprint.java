package moverwatch.sandbox.db;

import java.sql.SQLException;
import java.util.List;
import java.util.Map;

/** Sets up a new database: SQL Server's types, catalog and routines, and then the sample schema. */
final class Blueprint {
    /** The types that H2 lacks, or would not tell from others. */
    private static final Map<String, String> TYPES = Map.of(
            "text", "varchar",
            "ntext", "varchar",
            "image", "varbinary",
            "xml", "varchar",
            "money", "numeric(19, 4)",
            "smallmoney", "numeric(10, 4)",
            "datetime", "timestamp(3)",
            "smalldatetime", "timestamp(0)",
            "hierarchyid", "varchar(446)",
            "sysname", "varchar(128)");

    private Blueprint() {}

    static void build(Sql sql, String password) throws SQLException {
        sql.run("CREATE USER " + SandboxDatabase.LOGIN + " PASSWORD ? ADMIN", password);
        sql.run("CREATE SCHEMA dbo; CREATE SCHEMA sys; CREATE SCHEMA cdc; CREATE SCHEMA sandbox");
        // H2 looks for a type only in the current schema.
        for (String schema : List.of("PUBLIC", "dbo")) {
            for (var type : TYPES.entrySet()) {
                sql.run("CREATE DOMAIN " + schema + "." + type.getKey() + " AS " + type.getValue());
            }
        }
        sql.run("RUNSCRIPT FROM 'classpath:/moverwatch/sandbox/db/system.sql' CHARSET 'UTF-8'");
        update(sql);
        sql.run("RUNSCRIPT FROM 'classpath:/moverwatch/sql/sample-schema.sql' CHARSET 'UTF-8'");
    }

    /** Gives a database, which an earlier release may have made, this release's routines and views. */
    static void update(Sql sql) throws SQLException {
        Routines.install(sql);
        sql.run("RUNSCRIPT FROM 'classpath:/moverwatch/sandbox/db/views.sql' CHARSET 'UTF-8'");
    }
}
