package moverwatch.sandbox.db;

import static moverwatch.contract.Errors.assertError;
import static org.assertj.core.api.Assertions.assertThat;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.InstantSource;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SandboxDriverTest {
    private static final SandboxDatabase DATABASE = SandboxDatabase.inMemory(InstantSource.system());
    private static final String URL = DATABASE.environment().get("MOVERWATCH_SQL_URL");

    @AfterAll
    static void close() {
        DATABASE.close();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            2627 | INSERT INTO dbo.Person (PersonID) VALUES (2)
            515  | INSERT INTO dbo.Person (PersonID) VALUES (NULL)
            2628 | UPDATE dbo.Person SET Department = REPEAT('x', 5000)
            245  | SELECT CAST('x' AS int)
            207  | SELECT Nothing FROM dbo.Person
            208  | SELECT * FROM dbo.Nothing
            102  | SELEC 1
            """)
    void errorsHaveSqlServersNumbers(int number, String sql) throws SQLException {
        try (Connection connection = DATABASE.dataSource().getConnection();
                Statement statement = connection.createStatement()) {
            assertError(number, () -> statement.execute(sql)).hasMessageNotContaining("; SQL statement:");
            assertError(number, () -> {
                try (PreparedStatement prepared = connection.prepareStatement(sql)) {
                    prepared.execute();
                }
            });
        }
    }

    @Test
    void aLockTimesOutAsOnSqlServer() throws SQLException {
        String update = "UPDATE dbo.Person SET Title = 'x' WHERE PersonID = 2";
        try (Connection holder = DATABASE.dataSource().getConnection();
                Connection waiter = DATABASE.dataSource().getConnection();
                Statement holding = holder.createStatement();
                Statement waiting = waiter.createStatement()) {
            holder.setAutoCommit(false);
            holding.execute(update);
            waiting.execute("SET LOCK_TIMEOUT 1");

            assertError(1222, () -> waiting.execute(update));
        }
    }

    @Test
    void aWrongPasswordIsARefusedLogin() {
        assertError(18456, () -> DriverManager.getConnection(URL, SandboxDatabase.LOGIN, "wrong"));
    }

    @Test
    void noOtherDriverLeadsToTheSandbox() {
        assertThat(DriverManager.drivers().filter(org.h2.Driver.class::isInstance))
                .singleElement()
                .isInstanceOf(SandboxDriver.class);
    }
}
