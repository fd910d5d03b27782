package moverwatch.db;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import moverwatch.base.Code;
import moverwatch.base.Problem;
import moverwatch.contract.SandboxTarget;
import moverwatch.deliver.Outlook;
import moverwatch.state.EventState;
import moverwatch.testing.CapturedLog;
import moverwatch.testing.Job;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A network that drops a connection's packets, and tells neither end. */
@Timeout(60)
class SilentConnectionTest {
    private static final Duration LIMIT = Duration.ofMillis(400);

    private final SandboxTarget target = new SandboxTarget();
    private final CapturedLog log = new CapturedLog();

    /** The server's ends of the connections that went silent. */
    private final List<Connection> orphans = new ArrayList<>();

    @AfterEach
    void close() {
        log.close();
        target.close();
    }

    @Test
    void inADeliveryItIsLoggedAndEndedAndTheMoverArrivesOnceTheOrphanIsKilled(@TempDir Path dir) throws Exception {
        Job job = new Job(target, dir).start().sql("UPDATE dbo.ChangeStreaming_Install SET Paused = 1");
        job.move(2, "Legal").run().sql("UPDATE dbo.ChangeStreaming_Install SET Paused = 0");
        job.connectThrough(silentAt("commit"));

        assertOutage(() -> job.wiring().deliverer(job.config()).deliverAll(new Outlook(rule -> false, Map.of())));

        assertThat(log.text()).contains("LONG_WAIT", "the database: commit");
        job.connectThrough(target.dataSource());
        assertThat(job.wiring().reports().counts()).isEqualTo(Map.of(EventState.PENDING, 1L));
        assertThat(orphans).hasSize(1);
        orphans.getFirst().close();
        assertThat(job.run().inbox()).containsExactly(2);
    }

    @ParameterizedTest
    @ValueSource(strings = {"next", "getString"})
    void inTheMiddleOfAResultItIsLoggedWithoutValuesAndEnded(String call) {
        assertOutage(() -> new Database(silentAt(call))
                .stream(handle -> handle.select("SELECT Department FROM dbo.Person WHERE Department <> 'Secret unit'")
                        .mapTo(String.class)
                        .list()));

        assertThat(log.text())
                .contains("LONG_WAIT", "the rest of a result from the database: SELECT Department")
                .doesNotContain("Secret unit");
    }

    @Test
    void inARowThatIsWatchedAsOneCallItIsLoggedAndEnded() {
        assertOutage(() -> new Database(silentAt("getString"))
                .stream(handle -> handle.select("SELECT Department FROM dbo.Person")
                        .map((rows, _) -> WatchedResult.of(rows).read(row -> row.getString(1)))
                        .list()));

        assertThat(log.text()).contains("LONG_WAIT", "the rest of a result from the database: SELECT Department");
    }

    private static void assertOutage(Runnable work) {
        assertThatThrownBy(work::run)
                .isInstanceOfSatisfying(
                        Problem.class, problem -> assertThat(problem.code()).isEqualTo(Code.SQL_UNAVAILABLE));
    }

    private Connector silentAt(String call) {
        return new Connector(() -> {
            Connection server = target.dataSource().getConnection();
            Connection client = new Silence(server, call).around(server);
            return new CallLimit(client, LIMIT).around(client);
        });
    }

    /** From one call on nothing reaches the server, not even the closing of the connection. */
    private final class Silence implements Interceptor {
        private final CountDownLatch aborted = new CountDownLatch(1);
        private final Connection server;
        private final String from;
        private volatile boolean silent;

        Silence(Connection server, String from) {
            this.server = server;
            this.from = from;
        }

        @Override
        public Object intercept(String method, String sql, Invocation invocation) throws Throwable {
            if (method.equals(from) && !silent) {
                silent = true;
                orphans.add(server);
            }
            if (!silent) {
                Object result = invocation.proceed();
                return result instanceof ResultSet rows ? through(rows, sql) : result;
            }
            return switch (method) {
                case "abort", "close" -> {
                    aborted.countDown();
                    yield null;
                }
                case "isClosed" -> aborted.getCount() == 0;
                default -> {
                    aborted.await();
                    throw new SQLException("The connection is closed.");
                }
            };
        }

        private Object through(ResultSet rows, String sql) {
            return Proxy.newProxyInstance(
                    getClass().getClassLoader(),
                    new Class<?>[] {ResultSet.class},
                    (self, method, arguments) ->
                            intercept(method.getName(), sql, () -> method.invoke(rows, arguments)));
        }
    }
}
