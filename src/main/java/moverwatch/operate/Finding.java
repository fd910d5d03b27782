package moverwatch.operate;

import java.util.Locale;
import moverwatch.state.EventState;
import moverwatch.state.Match;
import org.jspecify.annotations.Nullable;

/**
 * A rule's match in the workspace's history, and whether it has had its review.
 *
 * @param state that of the event which stands for it
 * @param note why, for people
 */
public record Finding(
        Match match,
        Kind kind,
        @Nullable EventState state,
        @Nullable String note) {
    /** Only the first is raised by a backfill. */
    public enum Kind {
        NEVER_RAISED,
        /** It may have been raised. */
        UNKNOWN,
        /** It has an event of its own. */
        EVENT,
        /** It is part of an earlier event's net change. */
        NET_MOVE,
        /** The daemon has yet to get to it. */
        NOT_JUDGED_YET,
        /** No inbox could take it. */
        UNUSABLE
    }

    Finding(Match match, Kind kind, @Nullable String note) {
        this(match, kind, null, note);
    }

    /** Such as "never raised", or an event's state. A net move is "merged", as it is in a report. */
    public String outcome() {
        EventState shown = kind == Kind.NET_MOVE ? EventState.MERGED : state;
        return shown != null
                ? shown.toString()
                : kind.name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }
}
