package moverwatch.db;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class StatementLogTest {
    @Test
    void literalsAndCommentsAreLeftOutWhateverQuotesTheyHold() {
        String sql = """
                -- EmpowerID's inbox, hush
                INSERT INTO [O'Brien $1] /* it's hush */
                VALUES (?, N'hush''s -- hush', 0x68757368, '/* hush', 'hush
                """;

        assertThat(StatementLog.withoutLiterals(sql))
                .isEqualTo("INSERT INTO [O'Brien $1] VALUES (?, N'…', '…', '…', '…'");
    }
}
