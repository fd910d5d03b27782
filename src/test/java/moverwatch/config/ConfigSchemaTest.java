package moverwatch.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.networknt.schema.InputFormat;
import com.networknt.schema.Schema;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import moverwatch.base.Problem;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Holds the schema that editors use to the loader. */
class ConfigSchemaTest {
    private static final ObjectMapper JSON = JsonMapper.builder()
            .enable(JsonReadFeature.ALLOW_JAVA_COMMENTS, JsonReadFeature.ALLOW_TRAILING_COMMA)
            .build();
    private static JsonNode source;
    private static Schema schema;

    @TempDir
    Path dir;

    @BeforeAll
    static void readSchema() throws IOException {
        source = JSON.readTree(new File("config/config.schema.json"));
        schema = SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_7).getSchema(source.toString());
    }

    @Test
    void theSchemaAndTheManualHaveTheLoadersKeys() throws IOException {
        String manual = Files.readString(Path.of("docs/configuration.md"));
        Map.of(
                        "", ConfigFile.KEYS,
                        "/properties/brake", ConfigFile.BRAKE_KEYS,
                        "/properties/inbox", InboxSection.KEYS,
                        "/definitions/table", TableSection.KEYS,
                        "/definitions/rule", RuleSection.KEYS)
                .forEach((object, keys) -> {
                    assertThat(source.at(object + "/properties").fieldNames())
                            .toIterable()
                            .containsExactlyInAnyOrderElementsOf(keys);
                    assertThat(keys).allSatisfy(key -> assertThat(manual).contains(key + "` |"));
                });
    }

    @Test
    void theSchemasDefaultsAreTheLoaders() throws IOException {
        ObjectNode bare = config("'rules': [{'name': 'department-change'}]");
        ObjectNode full = bare.deepCopy();
        fillDefaults(full, "");
        fillDefaults(full.putObject("inbox"), "/properties/inbox");
        fillDefaults(full.putObject("brake"), "/properties/brake");
        fillDefaults((ObjectNode) full.at("/tables/0"), "/definitions/table");
        fillDefaults((ObjectNode) full.at("/rules/0"), "/definitions/rule");

        assertThat(full).isNotEqualTo(bare);
        Files.writeString(dir.resolve(BuiltIns.INBOX), BuiltIns.DIRECTIVE + BuiltIns.INBOX);
        assertThat(load(full)).isEqualTo(load(bare));
        assertThat(source.at("/properties/tables/maxItems").asInt()).isEqualTo(TableSection.MAX_TABLES);
        assertThat(source.at("/properties/rules/maxItems").asInt()).isEqualTo(RuleSection.MAX_RULES);
        assertThat(violations(full)).isEmpty();
        assertThat(violations(JSON.readTree(new File("config/config.json")))).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            true  | 'startAt': 'now', 'interval': '1h30m', 'serverTimeZone': 'UTC', 'rules': []
            true  | 'startAt': '2027-01-31 09:00 +01:00'
            true  | 'tables': [{'name': 'Pay', 'hash': ['Amount']}]
            false | 'tables': [{'name': 'Pay', 'hash': []}]
            false | 'tables': []
            false | 'startAt': '2027-01-31T09:00'
            false | 'interval': '5'
            false | 'interval': null
            false | 'Interval': '5m'
            false | 'brake': {'maxEventsPerHour': 0}
            true  | 'brake': {'maxPercentPerHour': 0.5}
            true  | 'brake': {'maxPercentPerHour': 1e-4}
            false | 'brake': {'maxPercentPerHour': 0}
            false | 'brake': {'maxPercentPerHour': 100.5}
            false | 'brake': {'maxPercentPerHour': '5%'}
            false | 'inbox': {'initiator': ' '}
            false | 'inbox': {'initiator': 'a\\nb'}
            false | 'rules': [{'name': 'department-change', 'eventType': 'a\\u0000'}]
            false | 'rules': [{'name': 'department-change', 'shadow': 'true'}]
            false | 'rules': [{'name': 'department-change', 'tables': []}]
            """)
    void bothJudgeAConfigAlike(boolean valid, String settings) throws IOException {
        ObjectNode config = config(settings);

        assertThat(violations(config).isEmpty()).as("the schema accepts it").isEqualTo(valid);
        assertThat(catchThrowable(() -> load(config)) instanceof Problem)
                .as("the loader refuses it")
                .isEqualTo(!valid);
    }

    private static List<?> violations(JsonNode config) {
        return schema.validate(config.toString(), InputFormat.JSON);
    }

    private static ObjectNode config(String settings) throws IOException {
        String json = "{'tables': [{'name': 'Person', 'columns': ['Department']}], " + settings + "}";
        return (ObjectNode) JSON.readTree(json.replace('\'', '"'));
    }

    private static void fillDefaults(ObjectNode target, String object) {
        source.at(object + "/properties").properties().stream()
                .filter(property -> property.getValue().has("default"))
                .forEach(property ->
                        target.set(property.getKey(), property.getValue().get("default")));
    }

    private Config load(JsonNode config) throws IOException {
        return ConfigFile.load(Files.writeString(dir.resolve("config.json"), config.toString()));
    }
}
