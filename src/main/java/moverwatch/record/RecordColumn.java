package moverwatch.record;

import moverwatch.workspace.Workspace;

/** The columns of the workspace table, in the order in which they are written. */
public enum RecordColumn {
    TIME_GENERATED("TimeGenerated", "datetime"),
    COMMIT_TIME("CommitTime", "datetime"),
    SOURCE("Source", "string"),
    SOURCE_TABLE("SourceTable", "string"),
    OPERATION("Operation", "string"),
    ROW_KEY("RowKey", "string"),
    CHANGE_ID("ChangeId", "string"),
    SHIPMENT_ID("ShipmentId", "string"),
    COMMIT_LSN("CommitLsn", "string"),
    ORDINAL("Ordinal", "long"),
    BEFORE("Before", "dynamic"),
    AFTER("After", "dynamic"),
    CHANGED_COLUMNS("ChangedColumns", "dynamic"),
    INCOMPLETE_COLUMNS("IncompleteColumns", "dynamic");

    public static final String TABLE = Workspace.TABLE;

    private final String columnName;
    private final String kustoType;

    RecordColumn(String columnName, String kustoType) {
        this.columnName = columnName;
        this.kustoType = kustoType;
    }

    public String columnName() {
        return columnName;
    }

    public String kustoType() {
        return kustoType;
    }
}
