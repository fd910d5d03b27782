package moverwatch.operate;

import java.util.List;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import moverwatch.base.Code;
import moverwatch.base.Log;
import moverwatch.base.Progress;
import moverwatch.base.Text;
import moverwatch.capture.Survey;
import moverwatch.cdc.CapturePlan;
import moverwatch.cdc.Cdc;
import moverwatch.cdc.RunMode;
import moverwatch.change.Lsn;
import moverwatch.change.LsnRange;
import moverwatch.config.Config;
import moverwatch.config.TableConfig;
import moverwatch.record.RecordSink;
import moverwatch.run.Wiring;
import moverwatch.ship.RecordFormat;
import moverwatch.ship.RecordReader;
import moverwatch.state.TrackedTable;
import org.jspecify.annotations.Nullable;

/** {@code changes}: a table's records as they would be sent. It sends and stores nothing. */
public record ChangeViewer(Survey survey, Cdc cdc, RecordReader reader) {
    public static ChangeViewer of(Wiring wiring, Config config) {
        Cdc cdc = wiring.cdc(config);
        return new ChangeViewer(wiring.survey(config), cdc, wiring.reader(config, cdc));
    }

    /**
     * Says whether it got to the end.
     *
     * @param bounds null for what is not yet confirmed
     * @param wanted asked now and then whether more is wanted
     */
    public boolean read(TableConfig configured, @Nullable Bounds bounds, RecordSink sink, BooleanSupplier wanted) {
        CapturePlan plan = survey.catalog().plan(configured);
        TrackedTable table = survey.tracked(plan).orElse(null);
        LsnRange range = bounds == null && table != null && table.started()
                ? unconfirmed(plan, table)
                : Objects.requireNonNullElse(bounds, Bounds.parse(null, null)).in(cdc, plan, survey.server());
        RecordFormat format = reader.formatForViewing(survey.source(), table == null ? 0 : table.id(), plan);
        List<Cdc.Cut> cuts = reader.cuts(plan, range);
        Progress progress = reader.progress("Reading", plan, cuts);
        for (Cdc.Cut cut : cuts) {
            reader.read(
                    format,
                    reader.fromCdc(format, cut, bounds == null ? RunMode.VIEWING : RunMode.CUSTOM_RANGE),
                    "",
                    progress,
                    sink);
            if (!wanted.getAsBoolean()) {
                return false;
            }
        }
        return true;
    }

    private LsnRange unconfirmed(CapturePlan plan, TrackedTable table) {
        String left = "Only what CDC still holds is shown.";
        survey.obstacle(plan).ifPresent(gap -> Log.warn(gap.code(), left + " " + gap.getMessage()));
        if (survey.isBridging(plan)) {
            Log.warn(
                    Code.BRIDGE_PENDING,
                    left + " CDC has a gap in " + plan.name()
                            + ", which the next cycle bridges. `moverwatch reconcile "
                            + Text.shellWord(plan.name().toString()) + " --dry-run` lists the rows that differ.");
        }
        Lsn first = survey.unconfirmed(table).stream()
                .map(shipment -> shipment.range().from())
                .reduce(table.checkpoint().next(), Lsn::min);
        return new LsnRange(
                first.max(plan.lowWaterMark().orElse(first)), survey.server().maxLsn());
    }
}
