package moverwatch.db;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import javax.sql.DataSource;
import moverwatch.base.Clock;
import moverwatch.base.Deadline;
import org.jspecify.annotations.Nullable;

/**
 * The database's time, carried forward by the monotonic clock. Every process that stores a time or compares with one
 * then agrees on it, whatever its own wall clock says. Until the database has answered, that wall clock has to do.
 */
public final class DatabaseClock implements Clock {
    private static final Duration TRUSTED_FOR = Duration.ofMinutes(1);

    /** A smaller difference is the round trip. Following it would make the time run backwards. */
    private static final Duration TOLERANCE = Duration.ofSeconds(1);

    /** {@code origin} is the database's time at monotonic zero, and {@code localOrigin} the wall clock's. */
    private record Reading(Instant origin, Instant localOrigin, Deadline stale) {}

    private final Clock local;
    private volatile @Nullable Reading reading;

    public DatabaseClock(Clock local) {
        this.local = local;
    }

    /** The same connections. The clock is set from one that is being taken anyway, so {@link #now} never waits. */
    public DataSource setFrom(DataSource connections) {
        return new Connector(() -> {
            Connection connection = connections.getConnection();
            try {
                if (isDue()) {
                    read(connection);
                }
                return connection;
            } catch (SQLException | RuntimeException e) {
                try (connection) {
                    throw e;
                }
            }
        });
    }

    /** A wall clock that jumps may also mean that the machine was suspended, which the monotonic clock misses. */
    private boolean isDue() {
        Reading last = reading;
        return last == null || last.stale().hasPassed() || differ(last.localOrigin(), originOf(local.now()));
    }

    private void read(Connection connection) throws SQLException {
        Instant origin;
        try (PreparedStatement query = connection.prepareStatement("SELECT SYSUTCDATETIME() AS UtcNow");
                ResultSet row = query.executeQuery()) {
            row.next();
            origin = originOf(Rows.utc(row, "UtcNow"));
        }
        Reading last = reading;
        reading = new Reading(
                last == null || differ(last.origin(), origin) ? origin : last.origin(),
                originOf(local.now()),
                Deadline.after(TRUSTED_FOR, local));
    }

    private Instant originOf(Instant now) {
        return now.minus(local.monotonic());
    }

    private static boolean differ(Instant one, Instant other) {
        return Duration.between(one, other).abs().compareTo(TOLERANCE) > 0;
    }

    @Override
    public Instant now() {
        Reading last = reading;
        return last == null ? local.now() : last.origin().plus(local.monotonic());
    }

    @Override
    public Duration monotonic() {
        return local.monotonic();
    }

    @Override
    public double jitter() {
        return local.jitter();
    }

    @Override
    public void sleep(Duration duration) {
        local.sleep(duration);
    }

    @Override
    public void keepAlive() {
        local.keepAlive();
    }
}
