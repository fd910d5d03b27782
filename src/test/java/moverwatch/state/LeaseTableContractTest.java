package moverwatch.state;

import static moverwatch.contract.Errors.assertProblem;
import static org.assertj.core.api.Assertions.assertThat;

import java.sql.SQLException;
import java.time.Duration;
import moverwatch.base.Code;
import moverwatch.contract.OnEveryTarget;
import moverwatch.contract.SandboxTarget;
import moverwatch.contract.Target;
import moverwatch.schema.Installer;
import moverwatch.schema.Schema;

class LeaseTableContractTest {
    private static final Duration HOUR = Duration.ofHours(1);

    private static LeaseTable lease(Target target) throws SQLException {
        new Installer(target.database()).install();
        target.execute("INSERT INTO dbo.ChangeStreaming_Lease (LeaseId) VALUES (1)");
        return new LeaseTable(target.database());
    }

    @OnEveryTarget
    void itLapsesByTheDatabasesClock(Target target) throws SQLException {
        LeaseTable lease = lease(target);
        assertThat(lease.claim("a", HOUR)).isTrue();
        assertThat(lease.claim("b", HOUR)).isFalse();
        assertThat(lease.holder()).map(LeaseTable.Holder::name).hasValue("a");

        if (target instanceof SandboxTarget sandbox) {
            sandbox.advance(HOUR.plusSeconds(1));
        } else {
            assertThat(lease.claim("a", Duration.ofSeconds(-1))).isTrue();
        }

        assertThat(lease.holder()).isEmpty();
        assertThat(lease.claim("b", HOUR)).isTrue();
    }

    @OnEveryTarget
    void afterANewerReleaseHasMigratedThisOneCanOnlyHandOver(Target target) throws SQLException {
        LeaseTable lease = lease(target);
        assertThat(lease.claim("a", HOUR)).isTrue();

        target.query("INSERT INTO dbo.ChangeStreaming_Schema (SchemaVersion) VALUES (?)", Schema.VERSION + 1);

        assertThat(lease.claim("a", HOUR)).isFalse();
        assertProblem(Code.STATE_CONFLICT, () -> lease.require("a"));
        lease.release("a");
        assertThat(lease.holder()).isEmpty();
        assertThat(lease.claim("b", HOUR)).isFalse();
    }
}
