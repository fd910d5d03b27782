package moverwatch.cli;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code report} and {@code explain} as they are printed. */
class AuditTest {
    private static final List<String> VALUES =
            List.of("=1+1", " @SUM(A1)", "-2+3", "007", "1-2", "-5", "Comptabilité, \"Zürich\"; 経理", "a\nb");

    private static Terminal terminal;

    @BeforeAll
    static void moveUnderEightRules(@TempDir Path dir) throws IOException {
        terminal = new Terminal(dir);
        terminal.configure(
                "\"tables\": [{\"name\": \"dbo.Person\", \"columns\": [\"Department\", \"Title\"]}], \"rules\": [{\"name\": \"department-change\"}"
                        + IntStream.range(1, 8)
                                .mapToObj(
                                        n -> ", {\"name\": \"title-change-in-region-" + n
                                                + "\", \"eventType\": \"Person Leaver\", \"watch\": {\"columns\": [\"Title\"]}}")
                                .collect(joining())
                        + "]");
        terminal.cycle();
        terminal.sql(VALUES.stream()
                        .map(value -> "UPDATE Person SET Department = N'" + value + "' WHERE PersonID = 2")
                        .collect(joining("; "))
                + "; UPDATE Person SET Department = 'Legal' WHERE PersonID = 6; UPDATE Person SET Department = '"
                + "x".repeat(250) + "' WHERE PersonID = 6");
        terminal.run("pause", "--by", "operator.1", "--reason", "=cmd|' /C calc'!A0");
        terminal.cycle();
        terminal.run("events", "release", "--state", "pending", "--all", "--by", "operator.2", "--reason", "vérifié");
        terminal.run("resume");
        terminal.cycle();
    }

    @AfterAll
    static void close() {
        terminal.close();
    }

    @Test
    void theCsvIsOneTableThatExcelReadsAsText() throws IOException {
        for (String separator : List.of(",", ";")) {
            String csv = terminal.run("report", "--from", "1d", "--csv", "--separator", separator);

            assertThat(csv).startsWith("\uFEFF\"kind\"" + separator).endsWith("\r\n");
            List<CSVRecord> rows = CSVParser.parse(
                            csv.substring(1),
                            CSVFormat.RFC4180
                                    .builder()
                                    .setDelimiter(separator)
                                    .setHeader()
                                    .get())
                    .getRecords();
            assertThat(rows).allMatch(CSVRecord::isConsistent);
            assertThat(rows)
                    .filteredOn(row -> row.get("subject").equals("2"))
                    .allSatisfy(row -> assertThat(List.of(
                                    row.get("outcome"), row.get("decision"), row.get("decidedBy"), row.get("reason")))
                            .containsExactly("raised", "release", "operator.2", "vérifié"))
                    .allMatch(row -> row.get("raisedAt").matches("[-\\d]{10} [:\\d]{8}"))
                    .map(row -> row.get("newValue"))
                    .containsExactly("'=1+1", "' @SUM(A1)", "'-2+3", "'007", "'1-2", "-5", VALUES.get(6), "a\\u000Ab");
            assertThat(rows)
                    .filteredOn(row -> row.get("kind").equals("pause"))
                    .map(row -> row.get("reason"))
                    .containsExactly("'=cmd|' /C calc'!A0");
            assertThat(rows.getLast().get("detail"))
                    .isEqualTo("9 events, by state: 9 raised. An event counts once, however many rows name it.");
        }
    }

    @Test
    void jsonHasTheValuesAsTheyAreAndTheTextOfEachRule() throws IOException {
        JsonNode report = terminal.attempt("report", "--from", "1d", "--json").json();

        assertThat(report.get("rows").findValuesAsText("newValue")).startsWith(VALUES.toArray(String[]::new));
        assertThat(report.get("totals"))
                .hasToString("{\"changes\":10,\"events\":{\"raised\":9},\"rows\":{\"raised\":9,\"no match\":1}}");
        assertThat(report.get("remarks").findValuesAsText("definition"))
                .hasSize(8)
                .allMatch(text -> text.contains("Changes"));
        assertThat(terminal.attempt("report", "--from", "2020-01-01", "--to", "2020-12-31", "--json")
                        .json()
                        .get("rows"))
                .isEmpty();
    }

    @Test
    void theTextHasALineForEachRowBetweenItsRemarksAndTotals() {
        assertThat(terminal.run("report", "--from", "1d"))
                .containsSubsequence(
                        "All times are UTC",
                        "paused by operator.1",
                        "Release by operator.2: vérifié",
                        "10 rows in this report, by outcome: 9 raised, 1 no match.")
                .containsPattern("6 +no match +Department: null -> \"Legal\" .*Department was blank");
    }

    @Test
    void aRowNamesEachRuleOnceWithItsOwnReason() {
        assertThat(terminal.run("report", "--from", "1d").lines())
                .filteredOn(line -> line.contains("null -> \"Legal\""))
                .singleElement()
                .asString()
                .containsOnlyOnce("department-change")
                .containsOnlyOnce("title-change-in-region-7")
                .containsPattern("department-change v\\p{XDigit}{10}: Department was blank")
                .containsPattern("region-7 v\\p{XDigit}{10}: The rule watches Title");
    }

    @Test
    void explainFits120ColumnsAndSaysWhyNothingFired() {
        String out = terminal.run("explain", "--login", "sample.6");

        assertThat(out.lines()).allMatch(line -> line.length() <= 120);
        assertThat(out)
                .containsPattern(
                        "no match +department-change v\\p{XDigit}{10}: Department was blank, and a first value is no move")
                .containsPattern(
                        "no match +title-change-in-region-7 v\\p{XDigit}{10}: The rule watches Title, which did not change");
    }

    @Test
    void badUsageNamesItsFix() {
        Map.of(
                        List.of("report"), "Say from when",
                        List.of("report", "--from", "1d", "--csv", "--json"), "not both",
                        List.of("report", "--from", "1d", "--csv", "--separator", "\""), "is ',' or ';'",
                        List.of("explain"), "explain --login NAME",
                        List.of("explain", "--login", "x' OR 1 = 1 --"), "Nobody in dbo.Person has the login")
                .forEach((arguments, fix) -> {
                    Terminal.Result result = terminal.attempt(arguments.toArray(String[]::new));
                    assertThat(result.status()).isEqualTo(2);
                    assertThat(result.log()).contains(fix);
                    assertThat(result.out()).isEmpty();
                });
    }
}
