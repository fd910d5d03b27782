package moverwatch.operate;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.Stream;
import moverwatch.base.Code;
import moverwatch.base.Problem;
import moverwatch.base.Progress;
import moverwatch.change.Change;
import moverwatch.change.Lsn;
import moverwatch.change.LsnRange;
import moverwatch.config.Config;
import moverwatch.config.RuleConfig;
import moverwatch.detect.Past;
import moverwatch.detect.Window;
import moverwatch.run.Wiring;
import moverwatch.state.Decision;
import moverwatch.state.Judgements;
import moverwatch.state.Match;
import moverwatch.state.Requests;
import moverwatch.state.RuleProgress;
import moverwatch.state.TrackedTable;

/** {@code rules backfill}: makes events of the matches that {@link Preview} knows were never raised. */
public record Backfill(Wiring wiring, Config config) {
    /**
     * What a backfill came to.
     *
     * @param passedOn the events that now go to the daemon, with those that an unfinished backfill had left
     * @param held those that need an operator's release whatever the brake says
     */
    public record Result(Preview.Result found, long passedOn, long held) {}

    /** Finds what {@link #run} would, and stores nothing. */
    public Preview.Result rehearse(RuleConfig rule, Bounds bounds, Consumer<List<Finding>> pages) {
        requireLive(rule);
        return Preview.of(wiring, config).run(rule, bounds, pages);
    }

    public Result run(RuleConfig rule, Bounds bounds, Decision decision, Consumer<List<Finding>> pages) {
        requireLive(rule);
        requireDeployed(rule);
        Preview preview = Preview.of(wiring, config);
        Map<Integer, Lsn> judged =
                preview.judged(rule, TrackedTable.of(rule, wiring.tables().all()));
        Requests requests = wiring.requests();
        String asked = "Rule " + rule.name() + " " + bounds;
        int decisionId = requests.beginBackfill(asked, decision);
        var progress = new Progress("Backfilling " + rule.name(), "event", 0, wiring.clock());
        var held = new AtomicLong();
        Map<Integer, Lsn> lastUnknown = new HashMap<>();
        Preview.Result found = preview.run(rule, bounds, findings -> {
            List<Match> missed = matches(findings, Finding.Kind.NEVER_RAISED)
                    .map(Backfill::alone)
                    .toList();
            if (!missed.isEmpty()) {
                requests.addBackfilled(decisionId, rule.withoutSettling(), missed, progress);
            }
            held.addAndGet(
                    missed.stream().filter(match -> match.heldFor() != null).count());
            Stream.concat(matches(findings, Finding.Kind.UNKNOWN), matches(findings, Finding.Kind.UNUSABLE))
                    .forEach(match -> lastUnknown.merge(Change.tableId(match.changeId()), match.commitLsn(), Lsn::max));
            pages.accept(findings);
        });
        if (found.status().blockedBy().isPresent()) {
            return new Result(found, 0, held.get());
        }
        List<LsnRange> ranges = found.windows().stream().map(Window::judged).toList();
        int passedOn = requests.endBackfill(
                decisionId,
                asked + ": " + found.summary(),
                rule,
                ranges,
                wiring.clock().now());
        noteJudged(rule, found.windows(), preview.past(), judged, lastUnknown);
        new Overruling(wiring).onEvents(passedOn + (int) held.get());
        return new Result(found, passedOn, held.get());
    }

    /**
     * A judged change without an event is later taken for no match. So nothing is noted up to a match that got none, nor
     * of a history that a restore took back, whose LSNs now mean other changes.
     */
    private void noteJudged(
            RuleConfig rule, List<Window> windows, Past past, Map<Integer, Lsn> judged, Map<Integer, Lsn> lastUnknown) {
        judged.forEach((tableId, limit) -> windows.stream()
                .map(window -> new LsnRange(
                        window.judged()
                                .from()
                                .max(lastUnknown.getOrDefault(tableId, Lsn.ZERO).next()),
                        window.judged().to().min(limit).min(past.survivesUpTo(window.source(), tableId))))
                .filter(range -> !range.isEmpty())
                .forEach(range -> new Judgements(wiring.database()).noteOnRequest(rule, tableId, range)));
    }

    private static void requireLive(RuleConfig rule) {
        if (rule.shadow()) {
            throw new Problem(
                    Code.USAGE,
                    "Rule " + rule.name() + " is a shadow rule, which raises nothing. Take \"shadow\" out of its config"
                            + " first, or look with `moverwatch rules preview`.");
        }
    }

    /** The daemon runs a lookup as it raises the event, and finds it by the rule's name in its own config. */
    private void requireDeployed(RuleConfig rule) {
        RuleProgress.Rule known = wiring.progress().rules().get(rule.name());
        if (rule.lookup() != null && (known == null || known.leftAt() != null)) {
            throw new Problem(
                    Code.USAGE,
                    "The daemon does not have the rule " + rule.name()
                            + " yet, and would raise its events without their lookup. Let it run a cycle with this config first.");
        }
    }

    private static Stream<Match> matches(List<Finding> findings, Finding.Kind kind) {
        return findings.stream().filter(finding -> finding.kind() == kind).map(Finding::match);
    }

    /** It does not follow its row, as the shipments of the row's later changes may be forgotten. */
    private static Match alone(Match match) {
        Match.ChangedRow row = match.row();
        return new Match(
                match.subject(),
                match.changeId(),
                match.commitLsn(),
                match.commitTime(),
                match.oldValue(),
                match.newValue(),
                match.json(),
                match.heldFor(),
                match.flaw(),
                match.notBefore(),
                row == null ? null : new Match.ChangedRow(row.tableId(), row.digest(), row.ordinal(), null));
    }
}
