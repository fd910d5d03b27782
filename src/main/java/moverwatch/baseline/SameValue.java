package moverwatch.baseline;

import java.math.BigDecimal;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import moverwatch.change.LongText;
import org.jspecify.annotations.Nullable;

/** Whether a stored value and a present one are the same, though the column's type may have been widened in between. */
final class SameValue {
    private static final Set<String> PADDED = Set.of("char", "nchar");
    private static final Set<String> EXACT_NUMBERS = Set.of("decimal", "numeric", "money", "smallmoney");
    private static final Set<String> TIMES = Set.of("date", "smalldatetime", "datetime", "datetime2", "datetimeoffset");

    private SameValue() {}

    static boolean test(@Nullable Object old, String oldType, @Nullable Object now, String type) {
        if (old == null || now == null || old.equals(now)) {
            return Objects.equals(old, now);
        }
        if (old instanceof LongText one && now instanceof LongText other) {
            // Its other digest changes with the hash key.
            return one.exact().equals(other.exact());
        }
        if (PADDED.contains(oldType) || PADDED.contains(type)) {
            return old.toString().stripTrailing().equals(now.toString().stripTrailing());
        }
        if (oldType.equals("binary")) {
            return old.toString()
                    .replaceAll("(00)*+$", "")
                    .equals(now.toString().replaceAll("(00)*+$", ""));
        }
        if (oldType.equals(type) && !EXACT_NUMBERS.contains(type)) {
            return false;
        }
        if (TIMES.contains(oldType) && TIMES.contains(type)) {
            // A datetime counts in thirds of 10 ms, and shows them rounded.
            return Duration.between(time(old), time(now)).abs().compareTo(Duration.ofMillis(1)) < 0;
        }
        if (old instanceof Float narrow && now instanceof Double wide) {
            return narrow == wide.floatValue();
        }
        Optional<BigDecimal> number = number(old, oldType);
        Optional<BigDecimal> other = number(now, type);
        if (number.isPresent() && other.isPresent()) {
            return number.get().compareTo(other.get()) == 0;
        }
        return number.map(BigDecimal::toPlainString).orElse(old.toString()).equals(now.toString());
    }

    private static Optional<BigDecimal> number(Object value, String type) {
        if (value instanceof Boolean bit) {
            return Optional.of(bit ? BigDecimal.ONE : BigDecimal.ZERO);
        }
        return value instanceof Number || EXACT_NUMBERS.contains(type)
                ? Optional.of(new BigDecimal(value.toString()))
                : Optional.empty();
    }

    private static LocalDateTime time(Object value) {
        String text = value.toString();
        return text.contains("T")
                ? LocalDateTime.from(DateTimeFormatter.ISO_DATE_TIME.parse(text))
                : LocalDate.parse(text).atStartOfDay();
    }
}
