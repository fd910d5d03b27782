package moverwatch.schema;

/** Puts text into T-SQL. */
final class TSql {
    private TSql() {}

    static String quoted(String text) {
        return "N'" + text.replace("'", "''") + "'";
    }

    /** Runs text as a batch of its own, which is compiled only then and so may use what came just before it. */
    static String batch(String sql) {
        return "EXEC sp_executesql " + quoted(sql) + ";";
    }

    /** An expression that is NULL while the object of dbo is absent, or hidden from the login. */
    static String objectId(String name) {
        return "OBJECT_ID(" + quoted("dbo." + name) + ")";
    }
}
