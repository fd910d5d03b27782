package moverwatch.cli;

import java.util.Objects;
import moverwatch.base.Code;
import moverwatch.base.Problem;
import moverwatch.config.Config;
import moverwatch.operate.Period;
import moverwatch.operate.Report;
import moverwatch.run.Services;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "report",
        description = "Lists every change of a period with the review that it led to, or why it led to none.")
final class ReportCommand extends Action {
    private static final int LINES_BETWEEN_CHECKS = 1000;

    @Mixin
    RangeOptions range = new RangeOptions();

    @Option(names = "--csv", description = "For a spreadsheet.")
    boolean csv;

    @Option(
            names = "--separator",
            paramLabel = "CHAR",
            description = "With --csv: ';' where Excel has a decimal comma. Default: ','.")
    @Nullable
    String separator;

    @Mixin
    JsonOption json = new JsonOption();

    private long lines;

    @Override
    public Integer call() {
        ReportFormat format = format();
        Period period = range.requireFrom().period();
        Config config = configWithoutInbox();
        try (Services services = connectToInstalled()) {
            var report = new Report(period, config, services.wiring());
            format.begin(period, report.remarks());
            format.end(report.write(line -> {
                format.line(line);
                if (++lines % LINES_BETWEEN_CHECKS == 0) {
                    requireWritten();
                }
            }));
            requireWritten();
            return 0;
        }
    }

    private ReportFormat format() {
        if (csv && json.isWanted()) {
            throw new Problem(Code.USAGE, "Give --csv or --json, not both.");
        }
        if (separator != null && !(csv && (separator.equals(",") || separator.equals(";")))) {
            throw new Problem(Code.USAGE, "--separator goes with --csv, and is ',' or ';'.");
        }
        return csv
                ? new CsvReport(shell, Objects.requireNonNullElse(separator, ","))
                : json.isWanted() ? new JsonReport(shell) : new TextReport(shell);
    }

    /** A report that was cut short must not pass for a whole one. */
    private void requireWritten() {
        if (shell.out().checkError()) {
            throw new Problem(
                    Code.LOCAL_IO,
                    "The report could not be written whole. Check that the disk has room, or that its reader is still there.");
        }
    }
}
