package moverwatch.state;

import java.time.Instant;
import org.jdbi.v3.core.mapper.reflect.ColumnName;

/** Who overruled the daemon, why and when. */
public record Decision(
        @ColumnName("DecidedBy") String by,
        String reason,
        @ColumnName("DecidedAt") Instant at) {}
