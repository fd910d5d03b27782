package moverwatch.sandbox.kql;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Computes a value on first use. One query runs on one thread, so there is no lock. */
final class Lazy<T> implements Supplier<T> {
    private final Supplier<T> source;
    private @Nullable T value;

    Lazy(Supplier<T> source) {
        this.source = source;
    }

    @Override
    public T get() {
        if (value == null) {
            value = source.get();
        }
        return value;
    }
}
