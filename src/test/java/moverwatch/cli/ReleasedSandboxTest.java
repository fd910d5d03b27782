package moverwatch.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import moverwatch.record.RecordColumn;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The fixture is a sandbox directory as the jar of commit 0734234 left it. Person 1's move is raised, those of 2 and 3
 * are held, and that of 4 is pending behind a pause. Person 5 moved after the capture job was stopped.
 */
class ReleasedSandboxTest {
    @TempDir
    Path dir;

    @BeforeEach
    void unpack() throws IOException {
        try (var zip = new ZipInputStream(getClass().getResourceAsStream("sandbox-0734234.zip"))) {
            for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
                Files.copy(zip, dir.resolve(entry.getName()));
            }
        }
    }

    @Test
    void opensWholeAndRaisesEachMoverOnce() throws IOException {
        try (var terminal = new Terminal(dir)) {
            assertThat(events(terminal)).containsExactly("1 raised", "2 held", "3 held", "4 pending");
            assertThat(records(terminal)).isEqualTo(4);
            assertThat(terminal.column("SELECT COUNT(*) FROM sandbox.log")).containsExactly("1");
            assertThat(terminal.column("SELECT OBJECT_ID('dbo.ChangeStreaming_Catalog')"))
                    .containsExactly("null");

            terminal.sql("EXEC sys.sp_cdc_start_job; UPDATE Person SET Department = 'Audit' WHERE PersonID = 1");
            terminal.cycle();
            assertThat(terminal.inbox()).as("the pause still holds").containsExactly("1");

            terminal.run("resume", "--by", "tester");
            terminal.cycle();
            assertThat(events(terminal))
                    .containsExactly("1 raised", "2 held", "3 held", "4 raised", "5 raised", "1 raised");
            assertThat(terminal.inbox()).containsExactly("1", "4", "5", "1");
        }
        try (var terminal = new Terminal(dir)) {
            terminal.run("events", "release", "--all", "--by", "tester", "--reason", "planned");
            terminal.cycle();
            assertThat(terminal.inbox()).containsExactly("1", "4", "5", "1", "2", "3");
            assertThat(records(terminal)).isEqualTo(6);
        }
    }

    private static List<String> events(Terminal terminal) throws IOException {
        return terminal.column("SELECT CONCAT(Subject, ' ', State) FROM ChangeStreaming_Events ORDER BY EventId");
    }

    private static int records(Terminal terminal) throws IOException {
        return terminal.attempt("sandbox", "kql", "--json", RecordColumn.TABLE)
                .json()
                .size();
    }
}
