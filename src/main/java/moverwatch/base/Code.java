package moverwatch.base;

/** The stable code on a warning or an error. Each has one meaning, and a section in the runbook. */
public enum Code {
    CONFIG_INVALID(Kind.USAGE),
    ENVIRONMENT_INVALID(Kind.USAGE),
    USAGE(Kind.USAGE),

    SQL_UNAVAILABLE(Kind.PASSING),
    SQL_LOCKED(Kind.PASSING),
    SQL_FULL(Kind.PASSING),
    SQL_LOGIN_FAILED(Kind.LASTING),
    SQL_FIREWALL(Kind.LASTING),
    SQL_CERTIFICATE_REFUSED(Kind.LASTING),
    SQL_PERMISSION_MISSING(Kind.LASTING),
    SQL_FAILED(Kind.LASTING),
    WRONG_DATABASE(Kind.LASTING),
    NAMES_TAKEN(Kind.LASTING),
    SCHEMA_MISSING(Kind.LASTING),
    SCHEMA_TOO_OLD(Kind.LASTING),
    SCHEMA_TOO_NEW(Kind.LASTING),
    STATE_DAMAGED(Kind.LASTING),
    STATE_CONFLICT(Kind.PASSING),

    CDC_OFF(Kind.LASTING),
    SERVER_UNSUITED(Kind.LASTING),
    CAPTURE_STOPPED(Kind.LASTING),
    CAPTURE_INSTANCES_FULL(Kind.LASTING),
    COLUMNS_WAITING(Kind.LASTING),
    CAPTURE_INSTANCE_UNUSED(Kind.LASTING),
    CHANGE_TABLE_DAMAGED(Kind.LASTING),
    TIME_ZONE_UNKNOWN(Kind.LASTING),
    TABLE_BUSY(Kind.LASTING),
    TABLE_UNKNOWN(Kind.LASTING),
    TABLE_UNSUPPORTED(Kind.LASTING),
    RECORD_TOO_LARGE(Kind.LASTING),
    TRANSACTION_TOO_LARGE(Kind.LASTING),
    COLUMN_UNKNOWN(Kind.LASTING),
    COLUMN_DROPPED(Kind.LASTING),
    COLUMN_EMPTIED(Kind.LASTING),
    TEXT_LIMIT(Kind.LASTING),
    START_AT_NEEDED(Kind.LASTING),
    GAP(Kind.LASTING),
    BRIDGE_PENDING(Kind.PASSING),
    NO_BASELINE(Kind.USAGE),
    COMPARISON_FAILED(Kind.LASTING),
    UNEXPLAINED_CHANGES(Kind.LASTING),
    MAINTENANCE(Kind.LASTING),
    FAILOVER(Kind.LASTING),
    DATABASE_RESTORED(Kind.LASTING),
    RETENTION_NEAR(Kind.LASTING),
    HISTORY_MISSING(Kind.LASTING),

    AZURE_SIGN_IN_FAILED(Kind.LASTING),
    AZURE_CERTIFICATE_REFUSED(Kind.LASTING),
    PROXY_LOGIN_FAILED(Kind.LASTING),
    WORKSPACE_UNAVAILABLE(Kind.PASSING),
    WORKSPACE_REFUSED(Kind.LASTING),
    WORKSPACE_LOSING(Kind.LASTING),
    WORKSPACE_DIFFERS(Kind.LASTING),
    QUERY_PARTIAL(Kind.PASSING),
    SHIPMENT_SHORT(Kind.PASSING),

    RULE_INVALID(Kind.LASTING),
    RULE_TIMEOUT(Kind.LASTING),
    LOOKBACK_TOO_LONG(Kind.LASTING),
    RULE_UNUSED(Kind.USAGE),
    INBOX_REJECTED(Kind.LASTING),
    LOOKUP_FAILED(Kind.LASTING),
    INBOX_UNSAFE(Kind.LASTING),
    EVENT_UNUSABLE(Kind.LASTING),
    BRAKE_ON(Kind.LASTING),
    EVENTS_HELD(Kind.LASTING),
    PAUSED(Kind.LASTING),

    LEASE_LOST(Kind.LASTING),
    LONG_WAIT(Kind.PASSING),
    NO_DAEMON(Kind.LASTING),
    WORK_REMAINS(Kind.LASTING),
    LOCAL_IO(Kind.LASTING),
    INTERNAL_ERROR(Kind.LASTING);

    /** What it takes for a problem to go away. */
    public enum Kind {
        /** The command line, the config or the environment must change. */
        USAGE,
        /** Trying again soon may be enough. */
        PASSING,
        /** Someone has to act. */
        LASTING
    }

    private final Kind kind;

    Code(Kind kind) {
        this.kind = kind;
    }

    public Kind kind() {
        return kind;
    }

    /** Whether the database cannot serve just now, through no fault of what it was asked. */
    public boolean isDatabaseOutage() {
        return this == SQL_UNAVAILABLE || this == SQL_LOCKED || this == SQL_FULL;
    }
}
