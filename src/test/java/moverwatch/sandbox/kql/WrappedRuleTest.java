package moverwatch.sandbox.kql;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import moverwatch.config.BuiltIns;
import org.junit.jupiter.api.Test;

/** The default rule, inside a query of the shape that the daemon sends. */
class WrappedRuleTest {
    static final Instant SENT = Instant.parse("2027-01-01T11:00:00Z");
    static final List<Column> COLUMNS = Stream.of("""
                    TimeGenerated:datetime CommitTime:datetime Source:string SourceTable:string Operation:string
                    RowKey:string ChangeId:string ShipmentId:string CommitLsn:string Ordinal:long Before:dynamic
                    After:dynamic ChangedColumns:dynamic IncompleteColumns:dynamic""".split("\\s+", -1))
            .map(column -> column.split(":", -1))
            .map(column -> new Column(column[0], KqlType.of(column[1])))
            .toList();

    static String query() throws IOException {
        return """
                let _Shipped = materialize(MoverwatchChanges_CL
                | where TimeGenerated >= datetime(2027-01-01T10:00:00.123Z) and Source == "ab12"
                    and SourceTable in ("dbo.Person")
                | where strcmp(CommitLsn, "002A") <= 0
                    and (strcmp(CommitLsn, "0001") >= 0 or CommitTime >= datetime(2027-01-01T00:00:00Z))
                | where (Operation == "insert" or isnotnull(Before)) and isnotnull(ChangedColumns)
                | project TimeGenerated, CommitTime, Source, SourceTable, Operation, RowKey, ChangeId, ShipmentId,
                    CommitLsn, Ordinal, Before, After, ChangedColumns, IncompleteColumns);
                let Lookback = 86400s;
                let Changes = materialize(_Shipped | summarize arg_max(TimeGenerated, *) by ChangeId);
                let _Rule = () {
                %s
                };
                _Rule()
                | extend ChangeId = tostring(ChangeId), Subject = tostring(Subject)
                | join kind=inner (Changes | project _ChangeId = ChangeId, _CommitLsn = CommitLsn,
                    _Old = substring(tostring(Before[tostring(ChangedColumns[0])]), 0, 200))
                    on $left.ChangeId == $right._ChangeId
                | extend _Key = strcat(ChangeId, "/", Subject)
                | where strcmp(_Key, "") > 0
                | top 10000 by _Key asc
                | project-away _ChangeId
                | union (_Shipped | distinct ShipmentId, ChangeId | summarize _Seen = count() by _ShipmentId = ShipmentId)
                """.formatted(BuiltIns.text(BuiltIns.RULE));
    }

    static Object[] update(int person, String before, String after) {
        var json = JsonNodeFactory.instance;
        return new Object[] {
            SENT,
            SENT,
            "ab12",
            "dbo.Person",
            "update",
            "" + person,
            "c" + person,
            "s1",
            "0002",
            (long) person,
            json.objectNode().put("Department", before),
            json.objectNode().put("Department", after),
            json.arrayNode().add("Department"),
            json.arrayNode()
        };
    }

    @Test
    void findsEachMoverOnceAndCountsTheChanges() throws IOException {
        var rows = List.of(
                update(2, "Sales", null),
                update(1, "Sales", "Legal"),
                update(1, "Sales", "Legal"),
                update(3, null, "Legal"),
                update(4, "Finance", "\u00a0 FINANCE "));

        Table result = Kql.run(query(), Map.of("MoverwatchChanges_CL", new Table(COLUMNS, rows)), SENT);

        assertThat(result.rows())
                .containsExactly(
                        new Object[] {"c1", "1", "Sales", "Legal", "0002", "Sales", "c1/1", "", null},
                        new Object[] {"c2", "2", "Sales", "", "0002", "Sales", "c2/2", "", null},
                        new Object[] {"", "", "", "", "", "", "", "s1", 4L});
    }
}
