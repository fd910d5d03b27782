package moverwatch.cli;

import java.util.List;
import moverwatch.base.Code;
import moverwatch.base.Log;
import moverwatch.base.Problem;
import moverwatch.operate.Period;
import moverwatch.run.Services;
import moverwatch.state.EventFilter;
import moverwatch.state.EventReports;
import moverwatch.state.EventState;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "list",
        description = {
            "Shows the events that wait, grouped by old and new value.",
            "With --from or --to it shows those that came into their state then, whatever that is."
        })
final class EventsListCommand extends Action {
    @Mixin
    EventSelection selection = new EventSelection();

    @Mixin
    RangeOptions range = new RangeOptions();

    @Option(names = "--each", description = "Single events in place of groups, as with --group and --id.")
    boolean each;

    @Option(names = "--limit", paramLabel = "N", description = "At most this many rows. Default: ${DEFAULT-VALUE}.")
    int limit = EventsCommand.ROWS;

    @Mixin
    JsonOption json = new JsonOption();

    @Override
    public Integer call() {
        if (limit < 1 || limit > 1_000_000) {
            throw new Problem(Code.USAGE, "--limit must be from 1 to 1000000.");
        }
        boolean anyState = !selection.ids.isEmpty() || !selection.decisions.isEmpty() || range.isGiven();
        EventFilter filter = inPeriod(selection.filter(anyState ? List.of() : EventState.WAITING));
        try (Services services = connectToInstalled()) {
            EventReports reports = services.wiring().reports();
            boolean single = each || selection.namesEvents() || selection.states.equals(List.of(EventState.FAILED));
            Listing listing = single
                    ? EventsCommand.events(cut(reports.events(filter, limit + 1)))
                    : EventsCommand.groups(reports.groups(filter, limit));
            if (listing.isEmpty() && !json.isWanted()) {
                shell.println(
                        selection.states.isEmpty() && !selection.namesEvents() && !selection.namesValues() && !anyState
                                ? "No event is held, failed, pending or scheduled."
                                : "No such event.");
            } else {
                listing.print(shell, json.isWanted());
            }
            return 0;
        }
    }

    private EventFilter inPeriod(EventFilter filter) {
        if (!range.isGiven()) {
            return filter;
        }
        Period period = range.period();
        // Events are dated by the database's clock, which may be ahead of this machine's.
        return filter.between(period.from(), range.endsNow() ? null : period.to());
    }

    private <T> List<T> cut(List<T> rows) {
        if (rows.size() > limit) {
            Log.info("There are more than these " + limit + " rows. Raise --limit to see them.");
        }
        return rows.subList(0, Math.min(limit, rows.size()));
    }
}
