package moverwatch.schema;

import static org.assertj.core.api.Assertions.assertThat;

import com.azure.core.credential.TokenRequestContext;
import com.azure.core.http.HttpHeaderName;
import com.azure.core.http.HttpMethod;
import com.azure.core.http.HttpRequest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import moverwatch.change.Lsn;
import moverwatch.config.AzureSettings;
import moverwatch.config.BuiltIns;
import moverwatch.config.Cloud;
import moverwatch.contract.Capability;
import moverwatch.contract.SqlRow;
import moverwatch.contract.Target;
import moverwatch.sandbox.workspace.Reply;
import moverwatch.testing.Job;

/** Puts src/test/resources/version-1 on a target, with that target's LSNs and ids and with times that end now. */
final class VersionOne {
    static final List<Integer> MOVERS = List.of(11, 13, 14, 12, 15, 16, 17, 18, 19);
    static final String CONFIG = Job.PERSON + """
            , "interval": "1s", "rules": [{"name": "department-change"},
                {"name": "trial", "query": "trial.kql", "shadow": true}]""";

    private static final Instant LAST_WRITTEN = Instant.parse("2027-01-04T18:10:49.889Z");
    private static final Pattern TIME = Pattern.compile("\\d{4}-\\d\\d-\\d\\dT[\\d:]{8}\\.\\d{3}");
    private static final Pattern LSN = Pattern.compile("0000002A\\p{XDigit}{12}");

    private final Target target;
    private final Map<String, String> lsns = new HashMap<>();
    private final Duration age = Duration.between(LAST_WRITTEN, Instant.now().truncatedTo(ChronoUnit.MILLIS));

    private VersionOne(Target target) {
        this.target = target;
    }

    static VersionOne storedOn(Target target) throws IOException, SQLException {
        var stored = new VersionOne(target);
        target.execute(file("tables.sql"));
        if (Capability.T_SQL.isOn(target.engine())) {
            target.execute(file("procedures.sql"));
        }
        stored.moveEveryone();
        int person = target.database()
                .with(handle -> handle.select("SELECT OBJECT_ID('dbo.Person')")
                        .mapTo(int.class)
                        .one());
        target.execute(stored.translate(file("rows.sql")));
        target.query("UPDATE dbo.ChangeStreaming_Tables SET ObjectId = ?, RecoveryFork = NULL", person);
        return stored;
    }

    static String file(String name) throws IOException {
        return Files.readString(Path.of("src/test/resources/version-1", name));
    }

    /** Today's daemon on this database, with the workspace as version 1 left it. */
    Job job(Path dir) throws IOException {
        Job job = new Job(target, dir)
                .write("trial.kql", BuiltIns.text(BuiltIns.RULE))
                .configure(CONFIG);
        AzureSettings settings = job.azure.settings();
        String token = job.azure
                .access()
                .credential()
                .getTokenSync(new TokenRequestContext().addScopes(Cloud.PUBLIC.ingestionScope()))
                .getToken();
        Reply reply = job.azure.handle(new HttpRequest(
                        HttpMethod.POST,
                        "https://127.0.0.1/dataCollectionRules/" + settings.dcrId()
                                + "/streams/Custom-MoverwatchChanges_CL?api-version=2023-01-01")
                .setHeader(HttpHeaderName.AUTHORIZATION, "Bearer " + token)
                .setBody(translate(file("records.jsonl")).lines().collect(Collectors.joining(",", "[", "]"))));
        assertThat(reply.status()).isEqualTo(204);
        return job;
    }

    /** Every column and row of version 1's tables, and which objects of today's are there. */
    List<Object> contents() throws IOException, SQLException {
        List<Object> contents = new ArrayList<>(new Installer(target.database()).missing());
        for (MatchResult table : Pattern.compile("CREATE TABLE (\\S+)")
                .matcher(file("tables.sql"))
                .results()
                .toList()) {
            contents.add(target.query("SELECT * FROM " + table.group(1) + " ORDER BY 1")
                    .toString());
        }
        return contents;
    }

    private void moveEveryone() throws IOException, SQLException {
        for (int person : MOVERS) {
            target.query("INSERT INTO dbo.Person (PersonID, Department) VALUES (?, N'Sales')", person);
        }
        target.execute("EXEC dbo.ChangeStreaming_Enable @table = N'[dbo].[Person]', @columns = N'[Department]'");
        for (int person : MOVERS) {
            target.query("UPDATE dbo.Person SET Department = N'Legal' WHERE PersonID = ?", person);
        }
        target.awaitCapture();
        SqlRow instance = target.query("SELECT capture_instance, start_lsn FROM cdc.change_tables"
                        + " WHERE source_object_id = OBJECT_ID('dbo.Person')")
                .getFirst();
        List<Lsn> here = new ArrayList<>(List.of(instance.lsn("start_lsn")));
        for (SqlRow change : target.query("SELECT [__$start_lsn] AS c, [__$seqval] AS s FROM cdc.["
                + instance.show("capture_instance") + "_CT] WHERE [__$operation] = 4 ORDER BY 1")) {
            here.addAll(List.of(change.lsn("c"), change.lsn("s")));
        }
        List<String> there = file("lsns.txt").lines().toList();
        assertThat(here).hasSameSizeAs(there);
        for (int i = 0; i < here.size(); i++) {
            lsns.put(there.get(i), hex(here.get(i)));
            lsns.put(
                    hex(Lsn.of(HexFormat.of().parseHex(there.get(i))).next()),
                    hex(here.get(i).next()));
        }
    }

    private String translate(String text) {
        String placed = LSN.matcher(text).replaceAll(lsn -> lsns.get(lsn.group()));
        return TIME.matcher(placed)
                .replaceAll(time -> LocalDateTime.parse(time.group())
                        .plus(age)
                        .format(DateTimeFormatter.ofPattern("yyyy-MM-dd'T'HH:mm:ss.SSS", Locale.ROOT)));
    }

    private static String hex(Lsn lsn) {
        return HexFormat.of().withUpperCase().formatHex(lsn.bytes());
    }
}
