package moverwatch.config;

import java.util.List;

/**
 * A table to track.
 *
 * @param columns every column to ship beside the key, the hashed ones included
 * @param hash the columns that leave the database only as a keyed hash
 * @param acceptTextLimit whether the site accepts that {@code max text repl size} rejects large writes
 * @param baseline whether a copy of its tracked columns is kept, by which gaps are bridged
 */
public record TableConfig(
        TableName name, List<String> columns, List<String> hash, boolean acceptTextLimit, boolean baseline) {}
