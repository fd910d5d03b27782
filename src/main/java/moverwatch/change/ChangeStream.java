package moverwatch.change;

import java.util.function.Consumer;

/** Changes that can be read once, and their columns. */
public record ChangeStream(Layout layout, Consumer<Consumer<Change>> source) {
    public ChangeStream alsoTo(Consumer<Change> other) {
        return new ChangeStream(layout, sink -> source.accept(sink.andThen(other)));
    }

    public void forEach(Consumer<Change> sink) {
        source.accept(sink);
    }
}
