package moverwatch.schema;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import moverwatch.base.Digest;
import moverwatch.base.Problem;
import moverwatch.config.BrakeConfig;
import moverwatch.config.Config;
import moverwatch.config.InboxConfig;
import moverwatch.config.TableConfig;
import moverwatch.config.TableName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SetupScriptTest {
    @Test
    void everyFileOfSqlIsInstalled() throws IOException {
        try (Stream<Path> files = Files.find(Path.of("sql"), 2, (path, file) -> path.getNameCount() == 3)) {
            assertThat(files)
                    .containsExactlyInAnyOrderElementsOf(Stream.concat(
                                    ProcedureFile.ALL.stream().map(file -> "procedures/" + file.name()),
                                    IntStream.rangeClosed(1, Schema.VERSION).mapToObj("migrations/%03d"::formatted))
                            .map(name -> Path.of("sql", name + ".sql"))
                            .toList());
        }
    }

    /** Only a higher version stops an old replica from putting its own procedures back. */
    @Test
    void aStepAnnouncesTheProceduresAsTheyAre() {
        String line = "-- Procedures: "
                + Digest.of(ProcedureFile.ALL.stream()
                        .flatMap(file -> file.create().lines())
                        .toArray());

        assertThat(IntStream.rangeClosed(1, Schema.VERSION)
                        .mapToObj(step -> SqlFiles.read("migrations/%03d.sql".formatted(step)))
                        .flatMap(String::lines)
                        .filter(each -> each.startsWith("-- Procedures: ")))
                .as("A procedure changed. Put this line into a step that is not released yet: %s", line)
                .endsWith(line);
    }

    @Test
    void theInboxStatementGetsInsertOnItsTargetAndSelectOnWhatItReads() {
        assertThat(InboxRights.of("""
                        -- Not FROM dbo.Comment
                        insert [flow].[In--box] (A, B)
                        SELECT t.A, 'FROM dbo.Text' FROM dbo.Types AS t WITH (NOLOCK), Sites s
                        cross join [dbo].[Person] i WHERE i.Id IN (SELECT Id FROM hr.Staff)"""))
                .extracting(right -> right.permission() + " " + right.object())
                .containsExactly(
                        "INSERT flow.[In--box]",
                        "SELECT dbo.Types",
                        "SELECT dbo.Sites",
                        "SELECT dbo.Person",
                        "SELECT hr.Staff");
    }

    @Test
    void aStatementThatOutputsItsNewRowMayAlsoReadItsTarget() {
        assertThat(
                        InboxRights.of(
                                "INSERT INTO dbo.Inbox (A) OUTPUT :eventId, inserted.Id INTO dbo.ChangeStreaming_InboxRows SELECT 1"))
                .extracting(right -> right.permission() + " " + right.object())
                .containsExactly("INSERT dbo.Inbox", "SELECT dbo.Inbox");
    }

    @Test
    void theWordsOfAStatementAreItsNamesWithoutCommentsAndTexts() {
        assertThat(
                        InboxRights.words(
                                "SELECT p.[Cost]]1], \"Job Code\", 2 * Größe, 1.*2 /* Pay */ FROM P p WHERE x = 'Bonus' -- Age"))
                .containsExactlyInAnyOrder("SELECT", "p", "Cost]1", "Job Code", "Größe", "FROM", "P", "WHERE", "x");
    }

    @ParameterizedTest
    @ValueSource(strings = {"*", "p.*, 1", "COUNT(*)", "TOP (@n) *", "TOP 1 WITH TIES *", "TOP 5 PERCENT *", "ALL *"})
    void aStarAsksForAllColumns(String list) {
        assertThat(InboxRights.words("SELECT " + list + " FROM dbo.Person p")).contains(InboxRights.ALL_COLUMNS);
    }

    @Test
    void namesStayTextEvenForSqlcmd() {
        assertThat(SetupScript.enable(
                        new TableConfig(new TableName("dbo", "O'x]"), List.of("A", "B"), List.of(), true, true)))
                .isEqualTo("EXEC dbo.ChangeStreaming_Enable @table = N'[dbo].[O''x]]]', @columns = N'[A],[B]',"
                        + " @accept_text_limit = 1;");
        assertThat(SetupScript.disable(new TableName("dbo", "a\nGO\n$(b)"), "moverwatch_1"))
                .matches(
                        "EXEC dbo.ChangeStreaming_Disable @table = 0x\\p{XDigit}+, @capture_instance = N'moverwatch_1';");
    }

    @Test
    void aLoginGetsAUserThatCannotClashWithTheRole() {
        assertThat(script("CORP\\svc]")).contains("CREATE USER [CORP\\svc]]] FOR LOGIN [CORP\\svc]]];");
        assertThat(script("moverwatch")).contains("ALTER ROLE moverwatch ADD MEMBER [moverwatch_user];");
        assertThat(script(null).lines().filter(line -> line.contains("ADD MEMBER")))
                .singleElement()
                .asString()
                .startsWith("--");
        assertThatThrownBy(() -> script("a\nGO")).isInstanceOf(Problem.class);
    }

    private static String script(String login) {
        Duration any = Duration.ofMinutes(5);
        return SetupScript.of(
                new Config(
                        List.of(),
                        List.of(),
                        new InboxConfig("inbox.sql", "", ""),
                        any,
                        null,
                        any,
                        any,
                        Duration.ofDays(1),
                        BrakeConfig.DEFAULT,
                        null),
                login);
    }
}
