package moverwatch.cli;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.stream.Stream;
import moverwatch.base.Text;
import moverwatch.operate.Period;
import moverwatch.operate.Remark;
import moverwatch.operate.Report;
import moverwatch.operate.Ruling;
import moverwatch.operate.ShippedChange;

/** A line for each row, so that grep finds all of it. No width can be known beforehand, and nothing is cut. */
record TextReport(Shell shell) implements ReportFormat {
    private static final String ROW = "%-20s  %-8s  %-14s  %-40s  %s";

    @Override
    public void begin(Period period, List<Remark> remarks) {
        shell.println(ReportFormat.heading(period));
        shell.println("");
        Rulings.print(shell, remarks);
        shell.println(ROW.formatted("TIME", "SUBJECT", "OUTCOME", "CHANGE", "RULE AND DETAIL"));
    }

    @Override
    public void line(Report.Line line) {
        ShippedChange change = line.change();
        String what = change == null
                ? ownValues(line)
                : (change.operation().equals("update") ? "" : change.operation() + " ")
                        + (change.rowKey().equals(line.subject()) ? "" : change.table() + " " + change.rowKey() + " ")
                        + change.describe(line.column());
        shell.println(ROW.formatted(
                        Text.time(line.time()), line.subject(), line.ruling().fate(), what, rulesAndDetail(line))
                .stripTrailing());
    }

    /** Rules with different reasons are each named before their own, and so are not listed first. */
    private static String rulesAndDetail(Report.Line line) {
        List<Ruling> rulings = line.rulings();
        if (line.hasOneReason()) {
            return named(
                    rulings.stream().map(Rulings::rule).collect(joining(", ")),
                    (Rulings.event(line.ruling()) + " " + line.detail()).strip());
        }
        Stream<String> each = rulings.stream().map(ruling -> Text.sentence(named(Rulings.rule(ruling), ruling.why())));
        return Stream.concat(each, line.caveats().stream()).collect(joining(" "));
    }

    private static String named(String rules, String detail) {
        return rules + (rules.isEmpty() || detail.isEmpty() ? "" : ": ") + detail;
    }

    /** An event that was raised by hand has none. */
    private static String ownValues(Report.Line line) {
        return (line.oldValue().asText() + line.newValue().asText()).isEmpty()
                ? ""
                : line.oldValue() + " -> " + line.newValue();
    }

    @Override
    public void end(Report.Totals totals) {
        shell.println("");
        ReportFormat.sentences(totals).forEach(shell::println);
    }
}
