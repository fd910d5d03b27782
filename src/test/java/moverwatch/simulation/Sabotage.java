package moverwatch.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.StreamSupport;
import moverwatch.base.Clock;
import moverwatch.config.BuiltIns;
import moverwatch.sandbox.workspace.Reply;

/** Takes one safeguard away from outside, by rewriting what passes the proxies. A rewrite that no longer fits throws. */
enum Sabotage {
    NONE,

    NO_EVENT_KEY {
        @Override
        String statement(String sql, Clock clock) {
            if (sql.contains("CREATE TABLE dbo.ChangeStreaming_Events")) {
                return replace(sql, "CONSTRAINT ChangeStreaming_Events_Key UNIQUE \\([^)]*\\),", "");
            }
            return sql.matches("(?s).*(INSERT|MERGE)( INTO)? dbo.ChangeStreaming_Events\\b.*")
                    ? replace(sql, "WHERE 0 = \\(", "WHERE 1 = 1 OR 0 = (")
                    : sql;
        }
    },

    NO_COMPARE_AND_SET {
        @Override
        String statement(String sql, Clock clock) {
            return sql.contains("SET State = 'raised'")
                    ? replace(sql, "State = 'pending'", "State IN ('pending', 'raised')")
                    : sql;
        }
    },

    /** Every count says that every shipment is whole. */
    NO_CONFIRMATION {
        @Override
        Reply answer(Reply reply, Supplier<List<String>> shipments) throws IOException {
            JsonNode body = new ObjectMapper().readTree(reply.body());
            JsonNode table = body.path("tables").path(0);
            List<String> columns = StreamSupport.stream(table.path("columns").spliterator(), false)
                    .map(column -> column.path("name").asText())
                    .toList();
            if (!columns.contains("_Seen")) {
                return reply;
            }
            for (String shipment : shipments.get()) {
                ArrayNode row = ((ArrayNode) table.get("rows")).addArray();
                for (String column : columns) {
                    switch (column) {
                        case "_ShipmentId" -> row.add(shipment);
                        case "_Seen" -> row.add(1_000_000);
                        default -> row.addNull();
                    }
                }
            }
            return Reply.json(200, body.toString().getBytes(UTF_8));
        }
    },

    /** A rule stands at one LSN in all of its tables. */
    NO_PROGRESS_BY_TABLE {
        @Override
        List<String> meddling(String sql) {
            return before(sql, "Progress", """
                    UPDATE dbo.ChangeStreaming_Progress SET ProgressLsn = (SELECT MAX(o.ProgressLsn)
                        FROM dbo.ChangeStreaming_Progress o WHERE o.RuleName = ChangeStreaming_Progress.RuleName)""");
        }
    },

    /** A rule that has left is forgotten. */
    NO_RETURN {
        @Override
        List<String> meddling(String sql) {
            return before(sql, "Progress", """
                    DELETE FROM dbo.ChangeStreaming_Progress
                    WHERE RuleName IN (SELECT RuleName FROM dbo.ChangeStreaming_Rules WHERE LeftAt IS NOT NULL)""");
        }
    },

    /** A renamed rule finds no predecessor of its type. */
    NO_INHERITANCE {
        @Override
        List<String> meddling(String sql) {
            return before(sql, "Rules", "UPDATE dbo.ChangeStreaming_Rules SET EventType = 'other'");
        }
    },

    /** A new rule starts with the first shipment there is. */
    NO_STARTING_POINT {
        @Override
        List<String> meddling(String sql) {
            return before(sql, "Progress", """
                    UPDATE dbo.ChangeStreaming_Progress SET ProgressLsn = 0x00000000000000000000,
                        StartLsn = 0x00000000000000000000 WHERE ProgressLsn = StartLsn""");
        }
    },

    /** No lookback seems to have a shipment that its query must see. */
    NO_LOOKBACK_COUNT {
        @Override
        String statement(String sql, Clock clock) {
            return sql.contains("SUM(ChangeCount)") ? replace(sql, "WHERE ", "WHERE 1 = 0 AND ") : sql;
        }
    },

    /** Nothing that waits or is blocked stays in the stored account. */
    NO_STORED_ACCOUNT {
        @Override
        List<String> afterCycle() {
            return List.of("DELETE FROM dbo.ChangeStreaming_Results WHERE State <> 'done'");
        }
    },

    /** The daemon overlooks the stored result of a table that is no longer listed. */
    NO_CLEARING_OF_THE_ACCOUNT {
        @Override
        String statement(String sql, Clock clock) {
            return sql.startsWith("SELECT * FROM dbo.ChangeStreaming_Results")
                    ? sql + " WHERE Item <> '" + SiteTable.MISTYPED.tableName() + "'"
                    : sql;
        }
    },

    /** The brake takes what it has been shown for the whole. */
    NO_WAIT_FOR_THE_WHOLE {
        @Override
        String statement(String sql, Clock clock) {
            return sql.contains("State = 'pending'") && sql.contains("CommitLsn")
                    ? sql.replace("CommitLsn < ?", "(CommitLsn < ? OR 1 = 1)")
                    : sql;
        }
    },

    /** A match without a subject cannot be stored, and so stops its rule. */
    NO_SETTING_ASIDE {
        @Override
        String statement(String sql, Clock clock) {
            return sql.contains("CREATE TABLE dbo.ChangeStreaming_Events")
                    ? replace(sql, "CONSTRAINT ChangeStreaming_Events_Key", "CHECK (LEN(Subject) > 0), $0")
                    : sql;
        }
    },

    /** The daemon sees a comment where Kusto sees the flaw. */
    NO_LINT {
        @Override
        String flaw(String line) {
            return "//flaw" + line;
        }

        @Override
        String query(String kql) {
            return kql.replace("//flaw", "");
        }
    },

    /** A comparison takes max LSN to have caught up with the table that it has read. */
    NO_HEARTBEAT_WAIT {
        @Override
        String statement(String sql, Clock clock) {
            return sql.endsWith("AND Beat = ?")
                    ? "SELECT sys.fn_cdc_get_max_lsn() WHERE CAST(? AS bigint) IS NOT NULL"
                    : sql;
        }
    },

    /** The baseline does not follow what is shipped. */
    NO_JOURNAL {
        @Override
        String statement(String sql, Clock clock) {
            return sql.startsWith("INSERT INTO dbo.ChangeStreaming_Journal")
                    ? replace(sql, "VALUES \\(\\?,", "VALUES (-CAST(? AS int),")
                    : sql;
        }
    },

    LEASE_BY_OWN_CLOCK {
        @Override
        String statement(String sql, Clock clock) {
            return sql.contains("ChangeStreaming_Lease")
                    ? sql.replace(
                            "SYSUTCDATETIME()",
                            "CAST('" + clock.now().toString().replace("Z", "") + "' AS datetime2(3))")
                    : sql;
        }
    },

    WAITS_BY_WALL_CLOCK {
        @Override
        boolean waitsByWallClock() {
            return true;
        }
    },

    /** The daemon forgets that the site has a rule file of its own. */
    NO_OWN_RULE_FILE {
        @Override
        String statement(String sql, Clock clock) {
            return forgetting(BuiltIns.RULE, sql);
        }
    },

    /** Likewise for the inbox statement. */
    NO_OWN_INBOX_FILE {
        @Override
        String statement(String sql, Clock clock) {
            return forgetting(BuiltIns.INBOX, sql);
        }
    },

    /** An event is only that of the first rule that matched, and goes with it to another type. */
    NO_SHARED_MATCHES {
        @Override
        String statement(String sql, Clock clock) {
            return sql.startsWith("INSERT INTO dbo.ChangeStreaming_SharedMatches")
                    ? replace(sql, "WHERE e.EventType", "WHERE 1 = 0 AND e.EventType")
                    : sql;
        }
    },

    /** The inbox statement always seems to have made one row. */
    NO_ROW_COUNT {
        @Override
        Object result(String sql, Object result) {
            return sql.contains(Link.INTO_INBOX) && result instanceof int[] ? new int[] {1} : result;
        }
    },

    /** A lock on one person's row looks like any other outage of the database. */
    NO_LOCK_ISOLATION {
        @Override
        SQLException lockTimeout() {
            return new SQLException("The query has timed out.", "HY008");
        }
    },

    /** An upload that broke off is never counted. */
    NO_UPLOAD_BACK_OFF {
        @Override
        String statement(String sql, Clock clock) {
            return sql.contains("ChangeStreaming_Shipments") && sql.contains("SET ToLsn = ")
                    ? replace(sql, "Attempts = \\?", "Attempts = 0 * CAST(? AS int)")
                    : sql;
        }
    },

    /** The brake holds events that then take in nothing, so that a repaired feed is released as it was. */
    NO_FOLLOWING {
        @Override
        String statement(String sql, Clock clock) {
            return sql.contains("SET State = 'held'") ? replace(sql, "THEN 1 END", "THEN 0 END") : sql;
        }
    },

    /** An event that is discarded forgets its row, so that a blank's refill is no move. */
    NO_MEMORY_OF_DISCARDS {
        @Override
        List<String> meddling(String sql) {
            return sql.contains("FROM dbo.ChangeStreaming_Following")
                    ? List.of("UPDATE dbo.ChangeStreaming_Events SET Follows = NULL WHERE State = 'discarded'")
                    : List.of();
        }
    },

    /** A backfill sees no earlier event. Its own get keys apart, or the key would hide that in nearly every run. */
    NO_HINDSIGHT {
        @Override
        String statement(String sql, Clock clock) {
            if (!(clock instanceof Node node && node.name.equals("backfill"))) {
                return sql;
            }
            if (sql.startsWith("INSERT INTO dbo.ChangeStreaming_Events")) {
                return replace(sql, "m\\.ChangeId", "CONCAT($0, '+')");
            }
            return sql.contains("WHERE Subject IN") ? replace(sql, "WHERE ", "WHERE 1 = 0 AND ") : sql;
        }
    },

    /** An idle cycle takes every change table to be as it was. */
    NO_GLANCE_AT_CHANGES {
        @Override
        String statement(String sql, Clock clock) {
            return sql.contains("DECLARE @max") && sql.contains("newest (id, lsn)")
                    ? replace(sql, "SELECT id, lsn FROM", "SELECT id FROM")
                    : sql;
        }
    },

    /** The lease stays with a leader that offers it. */
    NO_HAND_OVER {
        @Override
        String statement(String sql, Clock clock) {
            return sql.contains("SET HeldBy = NULL") ? sql + " AND 1 = 0" : sql;
        }
    };

    /** @param clock that of the process which sends it */
    String statement(String sql, Clock clock) {
        return sql;
    }

    /** What a call on a prepared statement returns. */
    Object result(String sql, Object result) {
        return result;
    }

    SQLException lockTimeout() {
        return new SQLException("Lock request time out period exceeded.", "S0051", 1222);
    }

    /** What to do to our tables just before a statement. */
    List<String> meddling(String sql) {
        return List.of();
    }

    /** What to do to them just after a cycle. */
    List<String> afterCycle() {
        return List.of();
    }

    /** How the config shows a rule's flawed line. */
    String flaw(String line) {
        return line;
    }

    String query(String kql) {
        return kql;
    }

    boolean waitsByWallClock() {
        return false;
    }

    private static String forgetting(String builtIn, String sql) {
        return sql.startsWith("SELECT BuiltIn FROM") ? sql + " WHERE BuiltIn <> '" + builtIn + "'" : sql;
    }

    private static List<String> before(String sql, String table, String meddling) {
        return sql.startsWith("SELECT * FROM dbo.ChangeStreaming_" + table) ? List.of(meddling) : List.of();
    }

    /** What a query that was answered with HTTP 200 gets to see. */
    Reply answer(Reply reply, Supplier<List<String>> shipments) throws IOException {
        return reply;
    }

    /** An Error, because the daemon would survive an exception. */
    static String replace(String sql, String pattern, String replacement) {
        String changed = sql.replaceAll(pattern, replacement);
        if (changed.equals(sql)) {
            throw new AssertionError("Sabotage looks for " + pattern + " and must be adapted to: " + sql);
        }
        return changed;
    }
}
