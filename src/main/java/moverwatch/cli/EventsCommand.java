package moverwatch.cli;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import moverwatch.base.Code;
import moverwatch.base.Log;
import moverwatch.base.Problem;
import moverwatch.base.Text;
import moverwatch.operate.Overruling;
import moverwatch.run.Services;
import moverwatch.state.EventFilter;
import moverwatch.state.EventReports;
import moverwatch.state.EventState;
import moverwatch.state.Verdict;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "events",
        description = "Lists, releases and discards events.",
        subcommands = {EventsCommand.ListEvents.class, EventsCommand.Release.class, EventsCommand.Discard.class})
final class EventsCommand {
    private static final List<EventState> WAITING =
            List.of(EventState.HELD, EventState.FAILED, EventState.PENDING, EventState.SCHEDULED);
    private static final int ROWS = 100;

    /** The options that narrow a command to some events. */
    static final class Selection {
        /** SQL Server takes 2,100 parameters a statement. */
        private static final int MOST_NAMED = 2000;

        @Option(
                names = "--group",
                paramLabel = "GROUP",
                split = ",",
                description = "A group, as `events list` names it.")
        List<String> groups = new ArrayList<>();

        @Option(names = "--id", paramLabel = "ID", split = ",", description = "A single event.")
        List<Long> ids = new ArrayList<>();

        @Option(names = "--type", paramLabel = "TYPE", description = "Only this event type.")
        List<String> types = new ArrayList<>();

        @Option(
                names = "--state",
                paramLabel = "STATE",
                split = ",",
                description = "Only these: ${COMPLETION-CANDIDATES}.")
        List<EventState> states = new ArrayList<>();

        @Option(
                names = "--old-value",
                paramLabel = "TEXT",
                description = "Only those with this old value. '' is a blank.")
        List<String> oldValues = new ArrayList<>();

        @Option(names = "--new-value", paramLabel = "TEXT", description = "Likewise for the new value.")
        List<String> newValues = new ArrayList<>();

        @Option(
                names = "--decision",
                paramLabel = "N",
                split = ",",
                description = "Only those of this release or discard.")
        List<Integer> decisions = new ArrayList<>();

        boolean namesValues() {
            return !oldValues.isEmpty() || !newValues.isEmpty() || !decisions.isEmpty();
        }

        boolean namesEvents() {
            return !groups.isEmpty() || !ids.isEmpty();
        }

        EventFilter filter(List<EventState> usualStates) {
            if (groups.size() + ids.size() + types.size() + oldValues.size() + newValues.size() + decisions.size()
                    > MOST_NAMED) {
                throw new Problem(Code.USAGE, "Name at most " + MOST_NAMED + " groups, events and values at a time.");
            }
            return new EventFilter(
                    states.isEmpty() ? usualStates : states,
                    groups,
                    ids,
                    types,
                    List.of(),
                    oldValues,
                    newValues,
                    decisions);
        }
    }

    @Command(name = "list", description = "Shows the events that wait, grouped by old and new value.")
    static final class ListEvents extends Action {
        @Mixin
        Selection selection = new Selection();

        @Option(names = "--each", description = "Single events in place of groups, as with --group and --id.")
        boolean each;

        @Option(names = "--limit", paramLabel = "N", description = "At most this many rows. Default: ${DEFAULT-VALUE}.")
        int limit = ROWS;

        @Option(names = "--json", description = "For scripts.")
        boolean json;

        @Override
        public Integer call() {
            if (limit < 1 || limit > 1_000_000) {
                throw new Problem(Code.USAGE, "--limit must be from 1 to 1000000.");
            }
            EventFilter filter = selection.filter(selection.ids.isEmpty() ? WAITING : List.of());
            try (Services services = connectToInstalled()) {
                EventReports reports = services.wiring().reports();
                boolean single = each || selection.namesEvents() || selection.states.equals(List.of(EventState.FAILED));
                Listing listing =
                        single ? events(cut(reports.events(filter, limit + 1))) : groups(reports.groups(filter, limit));
                if (listing.isEmpty() && !json) {
                    shell.println(
                            selection.states.isEmpty() && !selection.namesEvents() && !selection.namesValues()
                                    ? "No event is held, failed or pending."
                                    : "No such event.");
                } else {
                    listing.print(shell, json);
                }
                return 0;
            }
        }

        private <T> List<T> cut(List<T> rows) {
            if (rows.size() > limit) {
                Log.info("There are more than these " + limit + " rows. Raise --limit to see them.");
            }
            return rows.subList(0, Math.min(limit, rows.size()));
        }
    }

    private static Listing groups(EventReports.Groups groups) {
        if (groups.count() > groups.shown().size()) {
            Log.info("These are the largest and the smallest of " + Text.count(groups.count(), "group")
                    + ". `events list --limit` shows more.");
        }
        var listing = new Listing("group", "state", "events", "eventType", "since", "oldValue", "newValue", "failure");
        groups.shown()
                .forEach(group -> listing.add(
                        group.id(),
                        group.state(),
                        group.events(),
                        group.eventType(),
                        group.since(),
                        group.oldValue(),
                        group.newValue(),
                        group.failure()));
        return listing;
    }

    static Listing events(List<EventReports.Event> events) {
        var listing = new Listing(
                "id",
                "state",
                "since",
                "dueAt",
                "eventType",
                "subject",
                "rule",
                "oldValue",
                "newValue",
                "changeId",
                "decidedBy",
                "reason",
                "failure");
        for (EventReports.Event event : events) {

            listing.add(
                    event.id(),
                    event.state(),
                    event.since(),
                    event.dueAt(),
                    event.eventType(),
                    event.subject(),
                    event.rule(),
                    event.oldValue(),
                    event.newValue(),
                    event.changeId(),
                    event.decidedBy(),
                    event.reason(),
                    event.failure());
        }
        return listing;
    }

    /** What release and discard share. */
    abstract static class Ruling extends Deciding {
        @Mixin
        Selection selection = new Selection();

        @Option(names = "--all", description = "Every held event.")
        boolean all;

        @Option(names = "--dry-run", description = "Only show the groups that it would touch.")
        boolean dryRun;

        int decide(Verdict verdict, BiFunction<Services, EventFilter, Integer> action, String verb, String sequel) {
            if (all ? selection.namesEvents() : !selection.namesEvents() && !selection.namesValues()) {
                throw new Problem(
                        Code.USAGE,
                        "Say which events: either --all, or --group GROUP, --id ID, --old-value TEXT or --new-value TEXT.");
            }
            if (!dryRun) {
                requireReason();
            }
            EventFilter filter = selection.filter(selection.ids.isEmpty() ? List.of(EventState.HELD) : WAITING);
            try (Services services = connectToInstalled()) {
                EventReports.Groups touched = services.wiring().reports().groups(filter, verdict, ROWS);
                long events = dryRun ? touched.events() : action.apply(services, filter);
                String others = selection.states.isEmpty() && selection.ids.isEmpty()
                        ? "Only held events count, unless you add another state, such as --state pending or --state failed."
                        : "`moverwatch events list` shows those that wait.";
                if (events == 0 && !all) {
                    throw new Problem(Code.USAGE, "No such event is waiting. " + others);
                }
                if (events > 0) {
                    groups(touched).print(shell);
                }
                shell.println(
                        dryRun
                                ? "That is " + Text.count(events, "event") + ". Nothing was changed."
                                : verb + " " + Text.count(events, "event") + ". " + (events > 0 ? sequel : others));
                return 0;
            }
        }
    }

    @Command(name = "release", description = "Lets held events into the inbox. They are not held again.")
    static final class Release extends Ruling {
        @Option(names = "--per-hour", paramLabel = "N", description = "Let them in evenly, so many in an hour.")
        @Nullable
        Integer perHour;

        @Override
        public Integer call() {
            if (perHour != null && (perHour < 1 || perHour > 1_000_000)) {
                throw new Problem(Code.USAGE, "--per-hour must be from 1 to 1000000.");
            }
            return decide(
                    Verdict.RELEASE,
                    (services, filter) ->
                            new Overruling(services.wiring()).release(filter, perHour, decision(services)),
                    "Released",
                    "A running daemon raises "
                            + (perHour == null ? "them within seconds" : perHour + " of them an hour")
                            + ", unless paused.");
        }
    }

    @Command(name = "discard", description = "Keeps held events out of the inbox.")
    static final class Discard extends Ruling {
        @Override
        public Integer call() {
            return decide(
                    Verdict.DISCARD,
                    (services, filter) -> new Overruling(services.wiring()).discard(filter, decision(services)),
                    "Discarded",
                    "Only `moverwatch events release --state discarded` brings them back.");
        }
    }
}
