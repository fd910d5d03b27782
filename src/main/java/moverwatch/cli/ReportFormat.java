package moverwatch.cli;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import moverwatch.base.Text;
import moverwatch.operate.Fate;
import moverwatch.operate.Period;
import moverwatch.operate.Remark;
import moverwatch.operate.Report;

/** Prints a report as it is being read. The totals come last, so they show that it is whole. */
interface ReportFormat {
    void begin(Period period, List<Remark> remarks);

    void line(Report.Line line);

    void end(Report.Totals totals);

    static String heading(Period period) {
        return "Changes that were committed from " + Text.time(period.from()) + " to " + Text.time(period.to())
                + ". All times are UTC.";
    }

    static List<String> sentences(Report.Totals totals) {
        return List.of(
                Text.count(totals.changes(), "change") + " of a table's row.",
                counts(totals.lines(), "row", " in this report, by outcome"),
                counts(totals.events(), "event", ", by state")
                        + (totals.events().isEmpty() ? "" : " An event counts once, however many rows name it."));
    }

    private static String counts(Map<Fate, Long> counts, String noun, String by) {
        long all = counts.values().stream().mapToLong(Long::longValue).sum();
        return Text.count(all, noun)
                + (all == 0 ? "" : by)
                + counts.entrySet().stream()
                        .map(count -> String.format(Locale.ROOT, "%,d %s", count.getValue(), count.getKey()))
                        .collect(joining(", ", all == 0 ? "" : ": ", "."));
    }
}
