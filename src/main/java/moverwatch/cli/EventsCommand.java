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
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "events",
        description = "Lists, releases and discards events.",
        subcommands = {EventsCommand.ListEvents.class, EventsCommand.Release.class, EventsCommand.Discard.class})
final class EventsCommand {
    private static final List<EventState> WAITING = List.of(EventState.HELD, EventState.FAILED, EventState.PENDING);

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

        boolean namesEvents() {
            return !groups.isEmpty() || !ids.isEmpty();
        }

        EventFilter filter(List<EventState> usualStates) {
            if (groups.size() + ids.size() > MOST_NAMED) {
                throw new Problem(Code.USAGE, "Name at most " + MOST_NAMED + " groups and events at a time.");
            }
            return new EventFilter(states.isEmpty() ? usualStates : states, groups, ids, types, List.of());
        }
    }

    @Command(name = "list", description = "Shows held, failed and pending events, grouped by old and new value.")
    static final class ListEvents extends Action {
        @Mixin
        Selection selection = new Selection();

        @Option(names = "--each", description = "Single events in place of groups, as with --group and --id.")
        boolean each;

        @Option(names = "--limit", paramLabel = "N", description = "At most this many rows. Default: ${DEFAULT-VALUE}.")
        int limit = 100;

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
                Listing listing = single
                        ? events(cut(reports.events(filter, limit + 1)))
                        : groups(cut(reports.groups(filter, limit + 1)));
                if (listing.isEmpty() && !json) {
                    shell.println(
                            selection.states.isEmpty() && !selection.namesEvents()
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

        private static Listing groups(List<EventReports.Group> groups) {
            var listing =
                    new Listing("group", "state", "events", "eventType", "since", "oldValue", "newValue", "failure");
            groups.forEach(group -> listing.add(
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
    }

    static Listing events(List<EventReports.Event> events) {
        var listing = new Listing(
                "id",
                "state",
                "since",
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
    abstract static class Verdict extends Deciding {
        @Mixin
        Selection selection = new Selection();

        @Option(names = "--all", description = "Every held event.")
        boolean all;

        int decide(BiFunction<Services, EventFilter, Integer> verdict, String verb, String sequel) {
            if (all == selection.namesEvents()) {
                throw new Problem(Code.USAGE, "Say which events: either --all, or --group GROUP, or --id ID.");
            }
            requireReason();
            EventFilter filter = selection.filter(selection.ids.isEmpty() ? List.of(EventState.HELD) : WAITING);
            try (Services services = connectToInstalled()) {
                int events = verdict.apply(services, filter);
                String others = selection.states.isEmpty() && selection.ids.isEmpty()
                        ? "Only held events count, unless you add --state pending or --state failed."
                        : "`moverwatch events list` shows those that wait.";
                if (events == 0 && !all) {
                    throw new Problem(Code.USAGE, "No such event is waiting. " + others);
                }
                shell.println(verb + " " + Text.count(events, "event") + ". " + (events > 0 ? sequel : others));
                return 0;
            }
        }
    }

    @Command(name = "release", description = "Lets held events into the inbox. They are not held again.")
    static final class Release extends Verdict {
        @Override
        public Integer call() {
            return decide(
                    (services, filter) -> new Overruling(services.wiring()).release(filter, decision(services)),
                    "Released",
                    "A running daemon raises them within seconds, unless paused.");
        }
    }

    @Command(name = "discard", description = "Keeps held events out of the inbox for good.")
    static final class Discard extends Verdict {
        @Override
        public Integer call() {
            return decide(
                    (services, filter) -> new Overruling(services.wiring()).discard(filter, decision(services)),
                    "Discarded",
                    "A replay does not bring them back.");
        }
    }
}
