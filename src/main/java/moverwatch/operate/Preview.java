package moverwatch.operate;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import moverwatch.change.Lsn;
import moverwatch.change.LsnRange;
import moverwatch.config.Config;
import moverwatch.config.RuleConfig;
import moverwatch.config.TableName;
import moverwatch.detect.Evaluator;
import moverwatch.detect.RuleLint;
import moverwatch.detect.Window;
import moverwatch.record.Records;
import moverwatch.run.Wiring;
import moverwatch.state.Installation;
import moverwatch.state.Match;
import moverwatch.state.StageResult;
import moverwatch.state.Status;
import moverwatch.state.Task;
import moverwatch.state.TrackedTable;
import moverwatch.state.TrackedTables;
import moverwatch.workspace.Kusto;
import moverwatch.workspace.Workspace;

/** {@code rules preview}: what rules would raise on the workspace's history. */
public record Preview(
        Workspace workspace, Evaluator evaluator, Installation installation, TrackedTables tables, RuleLint lint) {
    /** How many events a rule would raise, and the first of them. A rule that failed has found only some. */
    public record Result(RuleConfig rule, long count, List<Match> first, Status status) {}

    public static Preview of(Wiring wiring, Config config) {
        var lint = new RuleLint(config.tables(), wiring.survey(config).plans(config.tables()));
        return new Preview(wiring.workspace().get(), wiring.evaluator(), wiring.installation(), wiring.tables(), lint);
    }

    public Result run(RuleConfig rule, Bounds bounds, int limit) {
        String source = installation.get().source();
        var count = new AtomicLong();
        List<Match> first = new ArrayList<>();
        StageResult result = StageResult.of(Task.of(rule), warnings -> {
            installation.ownFiles().require(rule);
            lint.inspect(rule);
            evaluator.check(rule);
            window(workspace, source, TrackedTable.names(rule, tables.all()), bounds)
                    .ifPresent(window -> evaluator.evaluate(rule, window, (matches, last) -> {
                        count.addAndGet(matches.size());
                        first.addAll(matches.subList(0, Math.min(matches.size(), limit - first.size())));
                    }));
            return Status.done();
        });
        return new Result(rule, count.get(), first, result.status());
    }

    /** The workspace keeps history long after CDC has let it go, so times become LSNs there. */
    static Optional<Window> window(Workspace workspace, String source, List<TableName> tables, Bounds bounds) {
        if (tables.isEmpty()) {
            return Optional.empty();
        }
        String records =
                Records.sentSince(Objects.requireNonNullElse(bounds.from().time(), Instant.EPOCH), source)
                        + " and SourceTable in " + Records.list(tables.stream().map(TableName::toString))
                        + " and " + condition(bounds.from(), ">=") + " and " + condition(bounds.to(), "<=");
        return workspace
                .query(records
                        + " | summarize First = min(CommitLsn), Last = max(CommitLsn), FirstCommit = min(CommitTime)")
                .stream()
                .filter(row -> !row.text("First").isEmpty())
                .findFirst()
                .map(row -> new Window(
                        source,
                        tables,
                        new LsnRange(
                                Lsn.parse(row.text("First")).orElseThrow(),
                                Lsn.parse(row.text("Last")).orElseThrow()),
                        row.time("FirstCommit")));
    }

    private static String condition(Bounds.End end, String operator) {
        return end.time() != null
                ? "CommitTime " + operator + " " + Kusto.datetime(end.time())
                : "strcmp(CommitLsn, " + Kusto.string(requireNonNull(end.lsn()).hex()) + ") " + operator + " 0";
    }
}
