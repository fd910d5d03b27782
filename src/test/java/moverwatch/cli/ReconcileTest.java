package moverwatch.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReconcileTest {
    private static void assertPrintedAndNotLogged(Terminal.Result result, String... texts) {
        assertThat(result.status()).as(result.log()).isZero();
        assertThat(result.out()).contains(texts);
        assertThat(result.log()).doesNotContain(texts);
    }

    @Test
    void anUpgradeFromBeginToEnd(@TempDir Path dir) throws Exception {
        try (var terminal = new Terminal(dir)) {
            assertThat(terminal.attempt("run", "--once").log())
                    .containsOnlyOnce("Took the first baseline of dbo.Person");
            assertPrintedAndNotLogged(terminal.attempt("reconcile", "dbo.Person"), "none of its 7 rows differed");

            assertThat(terminal.run("maintenance", "begin")).contains("has begun");
            terminal.sql("UPDATE dbo.Person SET Department = 'Legal' WHERE PersonID = 2");
            assertThat(terminal.attempt("status", "--json")
                            .json()
                            .at("/tables/0/state")
                            .asText())
                    .isEqualTo("maintenance");
            assertThat(terminal.attempt("reconcile", "dbo.Person").log()).contains("maintenance end");
            assertThat(terminal.run("check")).contains("MAINTENANCE").doesNotContain("All is ready");
            assertPrintedAndNotLogged(
                    terminal.attempt("maintenance", "end"), "Bridged the gap in dbo.Person", "1 row differed");
            terminal.cycle();

            assertThat(terminal.inbox()).containsExactly("2");
            JsonNode bridged = terminal.attempt("status", "--json").json().at("/comparisons/2");
            assertThat(bridged.path("cause").asText() + " " + bridged.path("updated"))
                    .isEqualTo("gap 1");
            assertThat(terminal.run("accept-gap", "dbo.Person", "--reason", "checked with HR"))
                    .contains("no gap");
        }
    }

    @Test
    void aBaselineThatIsOffIsToldFromOneThatIsYetToBeTaken(@TempDir Path dir) throws Exception {
        try (var terminal = new Terminal(dir)) {
            String table = "\"tables\": [{\"name\": \"dbo.Person\", \"columns\": [\"Department\"], \"baseline\": %s}]";
            terminal.configure(table.formatted(false));
            terminal.cycle();
            Terminal.Result off = terminal.attempt("reconcile", "dbo.Person");
            assertThat(off.log()).contains("NO_BASELINE");
            assertThat(off.status()).isEqualTo(2);

            terminal.configure(table.formatted(true));
            Terminal.Result notYet = terminal.attempt("reconcile", "dbo.Person", "--dry-run");
            assertThat(notYet.log()).contains("WORK_REMAINS", "no baseline to compare with yet");
            assertThat(notYet.status()).isEqualTo(1);

            terminal.configure(table.formatted(false));
            assertThat(terminal.attempt("maintenance", "begin").log()).contains("NO_BASELINE");
        }
    }

    @Test
    void aDryRunListsWhatDiffersAndShipsNothing(@TempDir Path dir) throws Exception {
        try (var terminal = new Terminal(dir)) {
            terminal.cycle();
            terminal.sql("UPDATE dbo.Person SET Department = 'Legal' WHERE PersonID = 2");
            terminal.sql(
                    "EXEC sandbox.idle_marker; EXEC sandbox.await_capture; EXEC sandbox.retention 0; EXEC sandbox.cleanup");

            assertThat(terminal.attempt("changes", "dbo.Person").log()).contains("BRIDGE_PENDING", "has a gap");
            for (int run = 0; run < 2; run++) {
                assertThat(terminal.run("reconcile", "dbo.Person", "--dry-run"))
                        .containsPattern("update 2: .*Sales.* -> .*Legal")
                        .contains("Nothing was shipped");
            }
        }
    }
}
