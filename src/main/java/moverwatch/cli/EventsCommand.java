package moverwatch.cli;

import java.util.List;
import moverwatch.base.Log;
import moverwatch.base.Text;
import moverwatch.state.EventReports;
import picocli.CommandLine.Command;

@Command(name = "events", description = "Lists, releases, discards, retries and raises events.")
final class EventsCommand {
    static final int ROWS = 100;

    /** What becomes of events that an operator has asked for. */
    static String sequel(long events) {
        return "A running daemon raises %1$s within seconds, unless paused or the brake holds %1$s."
                .formatted(them(events));
    }

    static String them(long events) {
        return events == 1 ? "it" : "them";
    }

    static Listing groups(EventReports.Groups groups) {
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
}
