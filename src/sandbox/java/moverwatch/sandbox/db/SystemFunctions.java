package moverwatch.sandbox.db;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Optional;
import moverwatch.change.Lsn;
import moverwatch.config.TableName;
import org.jspecify.annotations.Nullable;

/** SQL Server's own functions. H2 looks for one without a schema in PUBLIC, and SandboxSql has it look there too. */
public final class SystemFunctions {
    private SystemFunctions() {}

    @Routine("PUBLIC.DB_NAME")
    public static String databaseName() {
        return "sandbox";
    }

    @Routine("PUBLIC.OBJECT_ID")
    public static @Nullable Integer objectId(Connection caller, @Nullable String text) throws SQLException {
        Imitation server = Imitation.of(caller);
        Optional<TableName> name = Optional.ofNullable(text).flatMap(TableName::parse);
        synchronized (server) {
            return name.isEmpty() ? null : server.sources.objectId(name.get());
        }
    }

    @Routine({"PUBLIC.GETUTCDATE", "PUBLIC.SYSUTCDATETIME"})
    public static LocalDateTime utcNow(Connection caller) {
        return LocalDateTime.ofInstant(Imitation.of(caller).clock.instant(), ZoneOffset.UTC);
    }

    @Routine("sys.fn_cdc_get_max_lsn")
    public static byte @Nullable [] maxLsn(Connection caller) throws SQLException {
        Lsn max = new Mapping(new Sql(caller)).maxLsn();
        return max == null ? null : max.bytes();
    }

    @Routine("sys.fn_cdc_get_min_lsn")
    public static byte @Nullable [] minLsn(Connection caller, @Nullable String name) throws SQLException {
        Imitation server = Imitation.of(caller);
        Optional<ChangeTable> instance =
                server.locked(() -> server.instances.named(name)).filter(ChangeTable::readable);
        return instance.isEmpty()
                ? Lsn.ZERO.bytes()
                : instance.map(ChangeTable::startLsn).map(Lsn::bytes).orElse(null);
    }

    @Routine("sys.fn_cdc_increment_lsn")
    public static byte @Nullable [] increment(byte @Nullable [] lsn) {
        return lsn == null ? null : Lsn.of(lsn).next().bytes();
    }

    @Routine("sys.fn_cdc_map_lsn_to_time")
    public static @Nullable LocalDateTime timeOf(Connection caller, byte @Nullable [] lsn) throws SQLException {
        return lsn == null ? null : new Mapping(new Sql(caller)).timeOf(Lsn.of(lsn));
    }
}
