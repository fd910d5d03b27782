package moverwatch.cli;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.function.BiFunction;
import moverwatch.base.Code;
import moverwatch.base.Problem;
import moverwatch.base.Text;
import moverwatch.operate.Overruling;
import moverwatch.run.Services;
import moverwatch.state.Decision;
import moverwatch.state.Decisions.Outcome;
import moverwatch.state.EventFilter;
import moverwatch.state.EventReports;
import moverwatch.state.EventState;
import moverwatch.state.Verdict;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** What release, discard and retry share. */
abstract class VerdictCommand extends Deciding {
    @Mixin
    EventSelection selection = new EventSelection();

    @Option(names = "--all", description = "Every held event, or for retry every failed one.")
    boolean all;

    @Option(names = "--dry-run", description = "Only show the groups that it would touch.")
    boolean dryRun;

    /** For release and discard, which never go by a default. */
    EventFilter chosen(Verdict verdict) {
        requireEligible(verdict);
        if (all ? selection.namesEvents() : !selection.namesEvents() && !selection.namesValues()) {
            throw new Problem(
                    Code.USAGE,
                    "Say which events: either --all, or --group GROUP, --id ID, --old-value TEXT or --new-value TEXT.");
        }
        if (!dryRun) {
            requireReason();
        }
        return selection.filter(selection.ids.isEmpty() ? List.of(EventState.HELD) : EventState.WAITING);
    }

    void requireEligible(Verdict verdict) {
        selection.states.stream()
                .filter(state -> !verdict.states().contains(state))
                .findFirst()
                .ifPresent(state -> {
                    throw new Problem(
                            Code.USAGE,
                            "`events " + verdict + "` cannot touch an event in the state " + state
                                    + ". Its --state takes "
                                    + verdict.states().stream()
                                            .map(EventState::toString)
                                            .collect(joining(", ")) + ".");
                });
    }

    /** What to say when nothing was selected. */
    String others() {
        return selection.states.isEmpty() && selection.ids.isEmpty()
                ? "Only held events count, unless you add another state, such as --state pending or --state failed."
                : "`moverwatch events list` shows those that wait.";
    }

    int decide(
            Verdict verdict,
            EventFilter filter,
            BiFunction<Overruling, Decision, Outcome> action,
            String verb,
            BiFunction<EventReports, Outcome, String> sequel) {
        try (Services services = connectToInstalled()) {
            EventReports reports = services.wiring().reports();
            EventReports.Groups touched = reports.groups(filter, verdict, EventsCommand.ROWS);
            Outcome outcome = dryRun
                    ? foresee(services, verdict, filter, touched)
                    : action.apply(new Overruling(services.wiring()), decision(services));
            int events = outcome.events();
            int spared = outcome.spared();
            if (touched.events() == 0 && !all && (selection.namesEvents() || selection.namesValues())) {
                throw new Problem(Code.USAGE, "No such event is waiting. " + others());
            }
            if (events + spared > 0) {
                EventsCommand.groups(touched).print(shell);
            }
            if (spared > 0) {
                shell.println("The discard spares " + spared + " of these, for another rule's match with other values."
                        + " Afterwards `moverwatch events list` shows that match.");
            }
            shell.println(
                    dryRun
                            ? "That is " + Text.count(events, "event") + ". Nothing was changed."
                            : verb + " " + Text.count(events, "event") + ". "
                                    + (events + spared > 0 ? sequel.apply(reports, outcome) : others()));
            return 0;
        }
    }

    private static Outcome foresee(
            Services services, Verdict verdict, EventFilter filter, EventReports.Groups touched) {
        int spared = verdict == Verdict.DISCARD ? services.wiring().decisions().sparedByDiscard(filter) : 0;
        return new Outcome(Math.toIntExact(touched.events() - spared), spared);
    }

    @Command(name = "release", description = "Lets held events into the inbox. They are not held again.")
    static final class Release extends VerdictCommand {
        @Option(names = "--per-hour", paramLabel = "N", description = "Let them in evenly, so many in an hour.")
        @Nullable
        Integer perHour;

        @Override
        public Integer call() {
            if (perHour != null && (perHour < 1 || perHour > 1_000_000)) {
                throw new Problem(Code.USAGE, "--per-hour must be from 1 to 1000000.");
            }
            EventFilter filter = chosen(Verdict.RELEASE);
            return decide(
                    Verdict.RELEASE,
                    filter,
                    (overruling, decision) -> new Outcome(overruling.release(filter, perHour, decision), 0),
                    "Released",
                    (_, outcome) -> "A running daemon raises "
                            + (perHour == null
                                    ? EventsCommand.them(outcome.events()) + " within seconds"
                                    : outcome.events() == 1 ? "it in its turn" : perHour + " of them an hour")
                            + ", unless paused.");
        }
    }

    @Command(name = "discard", description = "Keeps held events out of the inbox.")
    static final class Discard extends VerdictCommand {
        @Override
        public Integer call() {
            EventFilter filter = chosen(Verdict.DISCARD);
            return decide(
                    Verdict.DISCARD,
                    filter,
                    (overruling, decision) -> overruling.discard(filter, decision),
                    "Discarded",
                    Discard::wayBack);
        }

        /** It names this discard, so that an earlier one stands. An unusable event cannot be released. */
        private static String wayBack(EventReports reports, Outcome outcome) {
            var own = new EventSelection();
            own.decisions.add(outcome.decisionId());
            int events = Math.toIntExact(
                    reports.groups(own.filter(List.of(EventState.DISCARDED)), Verdict.RELEASE, EventsCommand.ROWS)
                            .events());
            if (events == 0) {
                return "There is nothing that a release could take back.";
            }
            return "If that was a mistake, `moverwatch events release --state discarded --decision "
                    + outcome.decisionId() + " --by NAME --reason TEXT` raises "
                    + (events == outcome.events()
                            ? EventsCommand.them(events)
                            : "the " + Text.count(events, "usable event"))
                    + " with the values above. Do not run it once a feed's repair has changed those values.";
        }
    }

    @Command(name = "retry", description = "Tries failed events again now: all of them, unless you narrow it.")
    static final class Retry extends VerdictCommand {
        /** The daemon would try them again by itself. */
        @Override
        boolean isFinal() {
            return false;
        }

        @Override
        String others() {
            return "Only events that the inbox or a lookup rejected can be retried."
                    + " See `moverwatch events list --state failed`.";
        }

        @Override
        public Integer call() {
            requireEligible(Verdict.RETRY);
            EventFilter filter = selection.filter(List.of(EventState.FAILED));
            return decide(
                    Verdict.RETRY,
                    filter,
                    (overruling, decision) -> new Outcome(overruling.retry(filter, decision), 0),
                    "Retrying",
                    (_, outcome) -> "A running daemon tries " + EventsCommand.them(outcome.events())
                            + " within seconds, unless paused.");
        }
    }
}
