package moverwatch.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.TextNode;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import moverwatch.operate.Fate;
import moverwatch.operate.Report;
import moverwatch.operate.Ruling;
import org.junit.jupiter.api.Test;

class TextReportTest {
    private static Ruling noMatch(String rule, String why) {
        return new Ruling(rule, List.of("v1"), false, Fate.NO_MATCH, null, List.of(), why);
    }

    @Test
    void caveatsFollowTheReasonsOfAllRules() {
        var line = new Report.Line(
                Instant.EPOCH,
                "2",
                null,
                "",
                TextNode.valueOf(""),
                TextNode.valueOf(""),
                List.of(noMatch("a", "It was blank."), noMatch("b", "It is the same."), noMatch("c", "")),
                List.of("It is a net change.", "It is shortened."));
        var out = new ByteArrayOutputStream();

        new TextReport(new Shell(Map.of(), new PrintStream(out, true, UTF_8))).line(line);

        assertThat(out.toString(UTF_8).strip())
                .endsWith("  a v1: It was blank. b v1: It is the same. c v1. It is a net change. It is shortened.");
        assertThat(line.detail()).isEqualTo("a: It was blank. b: It is the same. It is a net change. It is shortened.");
    }
}
