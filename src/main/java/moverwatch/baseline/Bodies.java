package moverwatch.baseline;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Objects;
import java.util.concurrent.Executor;
import java.util.function.UnaryOperator;
import java.util.random.RandomGenerator;
import moverwatch.base.Clock;
import moverwatch.base.Digest;
import moverwatch.cdc.CapturePlan;
import moverwatch.change.Change;
import moverwatch.change.ChangeStream;
import moverwatch.state.Blocks;
import moverwatch.state.Shipment;
import org.jspecify.annotations.Nullable;

/** Keeps each shipment's changes in our own tables: for the baseline's journal, and to send them again without CDC. */
public record Bodies(Blocks blocks, Executor executor, Clock clock, RandomGenerator random) {
    public SetWriter create(Columns columns) {
        return new SetWriter(blocks, Digest.randomId(random), columns, executor, clock);
    }

    SetReader open(String setId) {
        return new SetReader(blocks, setId);
    }

    /** A stored shipment's changes, with those of their columns that the config still lists. */
    public ChangeStream read(Shipment shipment, CapturePlan plan) {
        SetReader set = open(requireNonNull(shipment.body().bodyId()));
        var listed = new Columns(set.columns().list().stream()
                .filter(column ->
                        column.keyOrdinal() > 0 || plan.column(column.name()).isPresent())
                .toList());
        UnaryOperator<List<@Nullable Object>> narrowing = set.columns().into(listed);
        return new ChangeStream(
                listed.layout(plan),
                sink -> set.forEach(entry -> {
                    Change change = StoredChanges.decode(entry).map(narrowing);
                    if (shipment.body().recovered()) {
                        // A difference has no commit of its own. It gets its place when its shipment does.
                        change = new Change(
                                shipment.range().to(),
                                change.seqval(),
                                change.lastOperation(),
                                change.firstOrdinal(),
                                change.ordinal(),
                                shipment.contents().lastCommit(),
                                change.before(),
                                change.after());
                    }
                    if (!Objects.equals(change.before(), change.after())) {
                        sink.accept(change);
                    }
                }));
    }
}
