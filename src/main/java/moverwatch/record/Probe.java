package moverwatch.record;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.random.RandomGenerator;
import moverwatch.base.Digest;
import moverwatch.workspace.Kusto;
import moverwatch.workspace.Row;
import moverwatch.workspace.Upload;
import moverwatch.workspace.Workspace;

/** One small record that shows whether the workspace keeps what it is sent. Its own Source hides it from every rule. */
public record Probe(Workspace workspace, String id, Instant sentAt) {

    private static final String PREFIX = "probe-";

    public static Probe send(Workspace workspace, RandomGenerator random, Instant now) {
        var probe = new Probe(workspace, PREFIX + Digest.randomId(random), now);
        ObjectNode json = JsonNodeFactory.instance.objectNode();
        for (RecordColumn column : RecordColumn.values()) {
            switch (column.kustoType()) {
                case "datetime" -> json.put(column.columnName(), now.toString());
                case "long" -> json.put(column.columnName(), 1);
                case "dynamic" -> json.putArray(column.columnName()).add("probe");
                default -> json.put(column.columnName(), probe.id);
            }
        }
        byte[] bytes = json.toString().getBytes(UTF_8);
        try (Upload upload = workspace.upload()) {
            upload.add(bytes, bytes.length);
            upload.finish();
        }
        return probe;
    }

    /** Nothing while the record does not show, and then the columns that it lost on its way. */
    public Optional<List<String>> lostColumns() {
        String text = Kusto.string(id);
        List<Row> rows = workspace.query(
                RecordColumn.TABLE + " | where TimeGenerated >= " + Kusto.datetime(sentAt.minus(Duration.ofDays(1)))
                        + " and (Source == " + text + " or ChangeId == " + text + ") | take 1");
        return rows.stream().findFirst().map(Probe::lostColumns);
    }

    /** When the newest probe since a time was sent, by whichever process, if it has arrived whole. */
    public static Optional<Instant> lastThrough(Workspace workspace, Instant since) {
        return workspace
                .query(RecordColumn.TABLE + " | where TimeGenerated >= " + Kusto.datetime(since)
                        + " and Source startswith " + Kusto.string(PREFIX) + " | top 1 by TimeGenerated desc")
                .stream()
                .filter(row -> lostColumns(row).isEmpty())
                .map(row -> row.time("TimeGenerated"))
                .findFirst();
    }

    private static List<String> lostColumns(Row row) {
        return Arrays.stream(RecordColumn.values())
                .map(RecordColumn::columnName)
                .filter(column ->
                        !row.columns().contains(column) || row.text(column).isEmpty())
                .toList();
    }
}
