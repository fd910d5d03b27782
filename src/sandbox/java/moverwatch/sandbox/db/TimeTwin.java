package moverwatch.sandbox.db;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import moverwatch.change.Lsn;

/** ChangeStreaming_Database, ChangeStreaming_UtcOffset and ChangeStreaming_LsnAt. */
final class TimeTwin {
    private TimeTwin() {}

    static ResultSet database(RoutineCall call) throws SQLException {
        Imitation server = call.server;
        Instant now = server.clock.instant().truncatedTo(ChronoUnit.MILLIS);
        Lsn max = server.mapping.maxLsn();
        return new Answer("MaxLsn lsn, MaxLsnTime time, MinLsn lsn, UtcNow time, ZoneKnown bit, UtcOffsetMinutes int,"
                        + " RecoveryFork text, RetentionMinutes bigint, CanManage bit")
                .endingIn(
                        max,
                        server.mapping.timeOf(max),
                        server.instances.lowestMark(),
                        LocalDateTime.ofInstant(now, ZoneOffset.UTC),
                        !call.isNull(0) || server.settings.isOn(ServerSetting.ZONE_TOLD),
                        zone(call, 0).getRules().getOffset(now).getTotalSeconds() / 60,
                        server.settings.text(ServerSetting.RECOVERY_FORK),
                        server.settings.number(ServerSetting.RETENTION_MINUTES),
                        call.isOwner());
    }

    static ResultSet utcOffset(RoutineCall call) throws SQLException {
        return new Answer("OffsetMinutes int")
                .endingIn(call.time(0).atZone(zone(call, 1)).getOffset().getTotalSeconds() / 60);
    }

    static ResultSet lsnAt(RoutineCall call) throws SQLException {
        LocalDateTime local = LocalDateTime.ofInstant(call.time(0).toInstant(ZoneOffset.UTC), zone(call, 1));
        Mapping mapping = call.server.mapping;
        return new Answer("FirstLsn lsn, LastLsn lsn").endingIn(mapping.firstFrom(local), mapping.lastUpTo(local));
    }

    /** The zone that was given, or the server's own, or else its present offset. */
    private static ZoneId zone(RoutineCall call, int place) throws SQLException {
        if (!call.isNull(place)) {
            return Zones.named(call.requiredText(place));
        }
        ServerSettings settings = call.server.settings;
        ZoneId own = Zones.named(settings.text(ServerSetting.ZONE));
        return settings.isOn(ServerSetting.ZONE_TOLD) ? own : own.getRules().getOffset(call.server.clock.instant());
    }
}
