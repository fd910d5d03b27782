package moverwatch.operate;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.time.Instant;
import java.util.BitSet;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import moverwatch.base.Clock;
import moverwatch.base.Progress;
import moverwatch.config.Config;
import moverwatch.run.Wiring;
import moverwatch.state.Chronicle;
import moverwatch.state.EventTrails;
import moverwatch.state.EventTrails.Trail;
import moverwatch.state.Requests;
import org.jspecify.annotations.Nullable;

/** {@code report}: every change of a period with what became of it. It holds a page of them at a time. */
public final class Report {
    private static final int EVENTS_AT_ONCE = 2000;
    private static final int IDS_PER_SET = 1 << 16;

    /**
     * One column's change under the rules that matter most, or an event whose change is not at hand.
     *
     * @param change null for such an event
     * @param rulings one that has an event, or else all that have the same fate
     * @param caveats sentences on the change itself, or on why there is none
     */
    public record Line(
            Instant time,
            String subject,
            @Nullable ShippedChange change,
            String column,
            JsonNode oldValue,
            JsonNode newValue,
            List<Ruling> rulings,
            List<String> caveats) {
        public Ruling ruling() {
            return rulings.getFirst();
        }

        public boolean hasOneReason() {
            return rulings.stream().map(Ruling::why).distinct().count() == 1;
        }

        /** The reasons, each with its rule where they differ, and then the caveats. */
        public String detail() {
            boolean alike = hasOneReason();
            Stream<String> reasons = rulings.stream()
                    .filter(ruling -> !ruling.why().isEmpty())
                    .map(ruling -> alike ? ruling.why() : ruling.rule() + ": " + ruling.why())
                    .distinct();
            return Stream.concat(reasons, caveats.stream()).collect(joining(" "));
        }
    }

    /**
     * What a report has listed.
     *
     * @param changes of table rows, each of which has a line for each of its columns that changed
     * @param events each counted once, by its state
     */
    public record Totals(long changes, Map<Fate, Long> lines, Map<Fate, Long> events) {}

    private final Period period;
    private final Clock clock;
    private final EventTrails trails;
    private final long lastEvent;
    private final Verdicts verdicts;
    private final Subjects subjects;
    private final Archive archive;
    private final Optional<Archive.Oldest> oldest;
    private final List<Remark> remarks;
    private final Map<Fate, Long> lines = new EnumMap<>(Fate.class);
    private final Map<Fate, Long> events = new EnumMap<>(Fate.class);
    /** A bit for each event that has had a line. */
    private final Map<Long, BitSet> shown = new HashMap<>();

    private long changes;

    /** It asks both the database and the workspace, so what is out of reach shows before anything is printed. */
    public Report(Period period, Config config, Wiring wiring) {
        this.period = period;
        clock = wiring.clock();
        trails = new EventTrails(wiring.database());
        lastEvent = trails.lastId();
        verdicts = new Verdicts(config, wiring);
        subjects = Subjects.of(config, wiring.tables().all());
        archive = Archive.of(wiring, verdicts.chronicle());
        oldest = archive.oldest();
        List<Chronicle.Quiet> quiet = Chronicle.quiet(wiring.database(), period.from(), period.to());
        var source = Remarks.of(config, wiring, verdicts.chronicle(), quiet, period);
        remarks = Stream.concat(source.onWorkspace(oldest).stream(), source.fromDatabase().stream())
                .toList();
    }

    public List<Remark> remarks() {
        return remarks;
    }

    /** Call this once. Events from before the workspace's first change come first, and others without a change last. */
    public Totals write(Consumer<Line> out) {
        Consumer<Line> counting = line -> {
            lines.merge(line.ruling().fate(), 1L, Long::sum);
            out.accept(line);
        };
        Instant held = oldest.map(Archive.Oldest::committed).orElse(Instant.MIN);
        long done = trails.firstId(since()).map(id -> id - 1).orElse(lastEvent);
        if (held.isAfter(period.from())) {
            done = writeEvents(done, time -> time.isBefore(held), counting);
        }
        archive.read(period, clock, page -> verdicts.on(page).forEach(judged -> write(judged, counting)));
        writeEvents(done, _ -> true, counting);
        return new Totals(changes, lines, events);
    }

    private void write(JudgedChange judged, Consumer<Line> out) {
        changes++;
        judged.events().forEach(this::count);
        judged.rulings().forEach(ruling -> Optional.ofNullable(ruling.event()).ifPresent(this::count));
        ShippedChange change = judged.change();
        Ruling first = judged.rulings().getFirst();
        List<List<Ruling>> telling = first.event() == null
                ? List.of(judged.rulings().stream()
                        .filter(other -> other.fate() == first.fate()
                                && other.shadow() == first.shadow()
                                && other.event() == null)
                        .toList())
                : judged.rulings().stream()
                        .filter(other -> other.event() != null && other.shadow() == first.shadow())
                        .map(List::of)
                        .toList();
        for (String column : columns(change)) {
            for (List<Ruling> rulings : telling) {
                Trail event = rulings.getFirst().event();
                out.accept(new Line(
                        change.committed(),
                        event == null ? subjects.of(change).orElse("") : event.subject(),
                        change,
                        column,
                        value(change.before(), column),
                        value(change.after(), column),
                        rulings,
                        caveats(change, column)));
            }
        }
    }

    /** An insert or a delete names every column, also those without a value. A change always gets a line. */
    private static List<String> columns(ShippedChange change) {
        List<String> columns = change.changed().stream()
                .filter(column -> change.incomplete().contains(column)
                        || !value(change.before(), column).isNull()
                        || !value(change.after(), column).isNull())
                .toList();
        return columns.isEmpty() ? List.of("") : columns;
    }

    private static JsonNode value(JsonNode image, String column) {
        return image.has(column) ? image.get(column) : NullNode.instance;
    }

    private static List<String> caveats(ShippedChange change, String column) {
        return Stream.of(
                        change.isNet() ? "A comparison found this net change, which was committed by this time." : "",
                        change.incomplete().contains(column) ? "A value is shortened, unknown or from later." : "")
                .filter(text -> !text.isEmpty())
                .toList();
    }

    private Instant since() {
        return period.from().minus(Chronicle.CLOCK_MARGIN);
    }

    /**
     * The period's events after an id that have had no line: their changes are gone from the workspace, or they never
     * had any. Returns the id up to which none was left for later.
     */
    private long writeEvents(long start, Predicate<Instant> wanted, Consumer<Line> out) {
        var progress = new Progress("Reporting", "stored event", lastEvent - start, clock);
        long done = lastEvent;
        long after = start;
        while (after < lastEvent) {
            List<EventTrails.Dated> page = trails.after(after, since(), EVENTS_AT_ONCE);
            for (EventTrails.Dated dated : page) {
                Trail event = dated.trail();
                if (event.eventId() > lastEvent || wasShown(event)) {
                    continue;
                }
                Ruling ruling = verdicts.on(event);
                Instant time = dated.committed()
                        .or(() -> ruling.decisions().stream()
                                .map(decided -> decided.decision().at())
                                .findFirst())
                        .orElse(event.stateSince());
                if (period.contains(time) && wanted.test(time)) {
                    count(event);
                    out.accept(lineWithoutChange(time, event, ruling));
                } else if (period.contains(time)) {
                    done = Math.min(done, event.eventId() - 1);
                }
            }
            long reached = page.size() < EVENTS_AT_ONCE
                    ? lastEvent
                    : page.getLast().trail().eventId();
            progress.add(page.size(), reached - after);
            after = reached;
        }
        return done;
    }

    private static Line lineWithoutChange(Instant time, Trail event, Ruling ruling) {
        String origin = event.ruleName().equals(Requests.BY_HAND)
                ? "An operator asked for it, and there is no change."
                : "The workspace does not show its change, so these are the event's own values.";
        return new Line(
                time,
                event.subject(),
                null,
                "",
                TextNode.valueOf(event.oldValue()),
                TextNode.valueOf(event.newValue()),
                List.of(ruling),
                List.of(origin));
    }

    private boolean wasShown(Trail event) {
        BitSet some = shown.get(event.eventId() / IDS_PER_SET);
        return some != null && some.get((int) (event.eventId() % IDS_PER_SET));
    }

    private void count(Trail event) {
        if (!wasShown(event)) {
            shown.computeIfAbsent(event.eventId() / IDS_PER_SET, _ -> new BitSet())
                    .set((int) (event.eventId() % IDS_PER_SET));
            events.merge(Fate.of(event.state()), 1L, Long::sum);
        }
    }
}
