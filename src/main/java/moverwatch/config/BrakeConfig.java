package moverwatch.config;

import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/**
 * How many events of one type may be raised in a rolling hour.
 *
 * @param maxPercentPerHour of the rows of the largest table that the type's rules read; null if only the number counts
 */
public record BrakeConfig(int maxEventsPerHour, @Nullable BigDecimal maxPercentPerHour) {
    public static final BrakeConfig DEFAULT = new BrakeConfig(1000, BigDecimal.valueOf(5));

    /** In a small firm, one team's move is a large share. */
    public static final int LEAST_BY_PERCENT = 20;

    public static BrakeConfig of(int maxEventsPerHour) {
        return new BrakeConfig(maxEventsPerHour, null);
    }
}
