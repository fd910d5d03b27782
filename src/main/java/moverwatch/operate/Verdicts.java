package moverwatch.operate;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.groupingBy;

import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import moverwatch.base.Text;
import moverwatch.change.Change;
import moverwatch.config.Config;
import moverwatch.config.RuleConfig;
import moverwatch.run.Wiring;
import moverwatch.state.Chronicle;
import moverwatch.state.Chronicle.Judgement;
import moverwatch.state.EventState;
import moverwatch.state.EventTrails;
import moverwatch.state.EventTrails.Trail;
import moverwatch.state.Positions;
import moverwatch.state.RuleVersion;
import moverwatch.state.StageResults;
import moverwatch.state.Task;
import moverwatch.state.TrackedTable;
import org.jspecify.annotations.Nullable;

/**
 * What became of a change under each rule, for {@code explain} and {@code report} alike. That there is no event means "no
 * match" only where it is on record that the rule judged the change, and that no event can have been lost since.
 */
final class Verdicts {
    /** A rule of the config. */
    private record Reader(RuleConfig rule, String version) {}

    private final Positions positions;
    private final Chronicle chronicle;
    private final Map<Task, StageResults.Entry> results;
    private final EventTrails trails;
    private final Map<Integer, Map<String, Reader>> readers = new HashMap<>();
    private final Map<Integer, List<Judgement>> judgements;
    private final Map<String, Chronicle.RuleEdit> versions = new HashMap<>();
    private final Map<Integer, Chronicle.Decided> decisions = new HashMap<>();
    private final List<Chronicle.Decided> losses;
    private final List<Chronicle.Comparison> bridges;

    /** Progress is read before the judgements, and those before any event, so that each is vouched for by the next. */
    Verdicts(Config config, Wiring wiring) {
        for (TrackedTable table : wiring.tables().all()) {
            Map<String, Reader> byName = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
            config.readersOf(table.name())
                    .forEach(rule -> byName.put(
                            rule.name(), new Reader(rule, RuleVersion.of(rule).id())));
            readers.put(table.id(), byName);
        }
        positions = wiring.progress().positions();
        chronicle = wiring.chronicle();
        results = wiring.results().all();
        trails = new EventTrails(wiring.database());
        judgements = chronicle.judgements().stream().collect(groupingBy(Judgement::tableId));
        chronicle.edits().forEach(edit -> versions.put(Objects.requireNonNullElse(edit.version(), ""), edit));
        chronicle.decisions().forEach(decided -> decisions.put(decided.decisionId(), decided));
        losses = chronicle.decisions().stream()
                .filter(decided -> decided.gapFromLsn() != null)
                .toList();
        bridges = chronicle.comparisons().stream()
                .filter(done -> done.fromLsn() != null)
                .toList();
    }

    Chronicle chronicle() {
        return chronicle;
    }

    List<JudgedChange> on(List<ShippedChange> changes) {
        Map<String, List<Trail>> own = trails
                .ofChanges(changes.stream().map(ShippedChange::changeId).toList())
                .stream()
                .collect(groupingBy(Trail::changeId));
        List<String> rows = changes.stream().map(ShippedChange::rowDigest).toList();
        Map<String, List<Trail>> following =
                trails.following(rows).stream().collect(groupingBy(trail -> Objects.requireNonNull(trail.rowDigest())));
        return IntStream.range(0, changes.size())
                .mapToObj(i -> judge(
                        changes.get(i),
                        own.getOrDefault(changes.get(i).changeId(), List.of()),
                        following.getOrDefault(rows.get(i), List.of())))
                .toList();
    }

    /** For an event whose change is not at hand. */
    Ruling on(Trail event) {
        // Without its record, nothing says to which of a table's logs the change belongs.
        List<Judgement> ofTable = judgements.getOrDefault(Change.tableId(event.changeId()), List.of());
        return of(
                event,
                ofTable.stream().anyMatch(each -> each.logEndedAt() != null)
                        ? List.of()
                        : ofTable.stream()
                                .filter(each -> each.covers(event.commitLsn()))
                                .toList(),
                "");
    }

    private JudgedChange judge(ShippedChange change, List<Trail> own, List<Trail> ofRow) {
        Optional<Chronicle.EarlierSource> source = chronicle.sources().stream()
                .filter(old -> old.source().equals(change.source()))
                .min(comparing(old -> old.tableId() != change.tableId()));
        if (source.isPresent()
                && (source.get().tableId() != change.tableId()
                        || change.lsn().isAfter(source.get().lastLsn()))) {
            return new JudgedChange(
                    change,
                    List.of(
                            general(
                                    Fate.UNKNOWN,
                                    "The restore that was found at "
                                            + Text.time(source.get().endedAt())
                                            + " went back to before this was shipped, so the record of any review went with it.")),
                    List.of());
        }
        Instant logEnd = source.flatMap(this::logEnd).orElse(null);
        List<Judgement> ofLog = judgements.getOrDefault(change.tableId(), List.of()).stream()
                .filter(each -> Objects.equals(each.logEndedAt(), logEnd))
                .toList();
        List<Judgement> covering =
                ofLog.stream().filter(each -> each.covers(change.lsn())).toList();
        List<Trail> heads =
                ofRow.stream().filter(event -> event.hasTakenIn(change.lsn())).toList();
        List<Ruling> rulings = new ArrayList<>();
        for (Trail event : own) {
            Optional<Trail> head = heads.stream()
                    .filter(each -> event.state() == EventState.MERGED
                            && each.ruleName().equalsIgnoreCase(event.ruleName()))
                    .findFirst();
            rulings.add(head.map(each -> partOf(each, covering)).orElseGet(() -> of(event, covering, net(event))));
        }
        Set<String> done = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        own.forEach(event -> done.add(event.ruleName()));
        heads.stream().filter(head -> done.add(head.ruleName())).forEach(head -> rulings.add(partOf(head, covering)));
        Map<String, Reader> reading = readers.getOrDefault(change.tableId(), Map.of());
        // An early version kept one progress for all tables, also for those that the rule did not read.
        Stream.concat(
                        reading.keySet().stream(),
                        covering.stream().filter(each -> each.version() != null).map(Judgement::ruleName))
                .filter(done::add)
                .forEach(rule -> rulings.add(
                        new Question(change, logEnd == null, rule, reading.get(rule), by(rule, ofLog), own, heads)
                                .answer()));
        if (rulings.isEmpty()) {
            rulings.add(purged(change)
                    .map(why -> general(Fate.UNKNOWN, why))
                    .orElseGet(() -> general(Fate.NOT_JUDGED, "No rule reads this table.")));
        }
        rulings.sort(comparing(Ruling::shadow).thenComparing(Ruling::fate));
        return new JudgedChange(change, rulings, own);
    }

    /** When the log that a source wrote in was left, if it has been. */
    private Optional<Instant> logEnd(Chronicle.EarlierSource source) {
        return chronicle.sources().stream()
                .filter(later -> later.newLog() && later.tableId() == source.tableId())
                .map(Chronicle.EarlierSource::endedAt)
                .filter(ended -> !ended.isBefore(source.endedAt()))
                .findFirst();
    }

    private static Ruling general(Fate fate, String why) {
        return new Ruling("", List.of(), false, fate, null, List.of(), why);
    }

    private Ruling of(Trail event, List<Judgement> covering, String more) {
        // Which of several versions made the event is not known, unless only an operator's request can have.
        List<Judgement> judges = by(event.ruleName(), covering).stream()
                .filter(each -> event.requestId() == null || each.onRequest())
                .toList();
        String why = switch (event.state()) {
            case RAISED, DISCARDED -> "";
            case PENDING -> "It waits for the daemon, or for `resume`.";
            case HELD -> Objects.requireNonNullElse(event.failure(), "The brake holds it.");
            case SCHEDULED -> "It waits for its time.";
            case FAILED -> Objects.requireNonNullElse(event.failure(), "");
            case SKIPPED -> "The rule's lookup found no row.";
            case UNDONE -> "The row changed again while the event waited, and the net change was no match.";
            case MERGED -> "It is part of the net change of an earlier event.";
            case SHADOW -> "A shadow rule raises nothing.";
        };
        return new Ruling(
                event.ruleName(),
                judges.stream().anyMatch(each -> each.version() == null) ? List.of() : ids(judges),
                event.state() == EventState.SHADOW,
                Fate.of(event.state()),
                event,
                decisionsOn(event),
                (why + " " + more).strip());
    }

    private static String net(Trail event) {
        return event.hasTakenIn(event.commitLsn().next()) && event.state() != EventState.UNDONE
                ? "With the row's later changes it stands for \"" + event.oldValue() + "\" to \"" + event.newValue()
                        + "\"."
                : "";
    }

    private Ruling partOf(Trail head, List<Judgement> covering) {
        return new Ruling(
                head.ruleName(),
                ids(by(head.ruleName(), covering)),
                false,
                Fate.MERGED,
                head,
                decisionsOn(head),
                "It is part of the net change of event " + head.eventId() + ", which is " + head.state() + ".");
    }

    private List<Chronicle.Decided> decisionsOn(Trail event) {
        return Stream.of(event.requestId(), event.decisionId())
                .flatMap(id -> Stream.ofNullable(id == null ? null : decisions.get(id)))
                .toList();
    }

    private static List<Judgement> by(String rule, List<Judgement> judgements) {
        return judgements.stream()
                .filter(each -> each.ruleName().equalsIgnoreCase(rule))
                .toList();
    }

    private static List<String> ids(List<Judgement> judgements) {
        return judgements.stream()
                .flatMap(each -> Stream.ofNullable(each.version()))
                .distinct()
                .toList();
    }

    private Optional<String> purged(ShippedChange change) {
        return chronicle
                .purgedBefore()
                .filter(time -> change.committed().minus(Chronicle.CLOCK_MARGIN).isBefore(time))
                .map(time ->
                        "Events from before " + Text.time(time) + " may have been purged, so it may have had one.");
    }

    /** Why a rule has no event for a change. */
    private final class Question {
        private final ShippedChange change;
        private final boolean inPresentLog;
        private final String rule;
        private final @Nullable Reader reader;
        private final List<Judgement> all;
        private final List<Judgement> covering;
        private final List<Trail> events;

        Question(
                ShippedChange change,
                boolean inPresentLog,
                String rule,
                @Nullable Reader reader,
                List<Judgement> all,
                List<Trail> own,
                List<Trail> heads) {
            this.change = change;
            this.inPresentLog = inPresentLog;
            this.rule = rule;
            this.reader = reader;
            this.all = all;
            covering = all.stream().filter(each -> each.covers(change.lsn())).toList();
            // A backfill also makes no event of a match that an earlier event has taken in.
            events = covering.stream().anyMatch(Judgement::onRequest)
                    ? Stream.concat(own.stream(), heads.stream()).toList()
                    : own;
        }

        Ruling answer() {
            if (inPresentLog
                    && !change.isNet()
                    && bridges.stream().anyMatch(done -> done.standsFor(change.tableId(), change.lsn()))) {
                return unjudged(
                        Fate.NOT_JUDGED,
                        "It lies in a gap. The row's net change over the gap was judged in its place.");
            }
            if (covering.isEmpty()) {
                return outsideJudgements();
            }
            Optional<String> doubt = givenUp().or(() -> purged(change));
            Optional<Trail> other = events.stream()
                    .filter(event -> !isShadow()
                            && event.state() != EventState.SHADOW
                            && event.eventType().equalsIgnoreCase(eventType()))
                    .findFirst();
            if (other.isPresent()) {
                return judged(
                        Fate.NO_SECOND_EVENT,
                        "Rule " + other.get().ruleName()
                                + " has the event of this type, whether or not this rule matched too.");
            }
            if (doubt.isPresent()) {
                return judged(Fate.UNKNOWN, doubt.get());
            }
            List<String> ids = ids(covering);
            if (ids.isEmpty()) {
                return judged(Fate.NO_EVENT, "The rule went past it before moverwatch noted what each rule judges.");
            }
            // Only the config has a rule as more than text.
            return judged(
                    Fate.NO_MATCH,
                    reader == null || reader.rule().watch() == null || !ids.contains(reader.version())
                            ? ""
                            : Silence.of(reader.rule().watch(), change));
        }

        private Ruling outsideJudgements() {
            Optional<Positions.Position> position =
                    positions.find(rule, change.tableId()).filter(_ -> inPresentLog);
            if (position.isPresent() && change.lsn().isAfter(position.get().progressLsn())) {
                return unjudged(Fate.NOT_JUDGED_YET, waitsOn());
            }
            boolean passed = position.isPresent()
                    && change.lsn().isAfter(position.get().startLsn())
                    && all.stream()
                            .anyMatch(each -> !each.onRequest() && change.lsn().isAfter(each.toLsn()));
            return passed
                    ? unjudged(Fate.UNKNOWN, "The rule has gone past it, and there is no record that it judged it.")
                    : purged(change)
                            .map(why -> unjudged(Fate.UNKNOWN, why))
                            .orElseGet(() ->
                                    unjudged(Fate.NOT_JUDGED, "It is from before the rule began to read this table."));
        }

        private Optional<String> givenUp() {
            return losses.stream()
                    .filter(loss -> covering.stream().noneMatch(Judgement::onRequest)
                            && loss.gaveUp(change.tableId(), change.lsn(), change.committed()))
                    .map(loss -> "The rule may never have seen it: "
                            + loss.decision().by() + " gave its shipment up at "
                            + Text.time(loss.decision().at()) + ". `rules backfill` can judge it now.")
                    .findFirst();
        }

        private String waitsOn() {
            return Optional.ofNullable(reader)
                    .map(known -> results.get(Task.of(known.rule())))
                    .map(StageResults.Entry::status)
                    .filter(status -> status.cause() != null)
                    .map(status -> "The rule is " + status.state() + ": " + status.cause() + ".")
                    .orElse("");
        }

        /** The rule as it last judged the change. */
        private Optional<Chronicle.RuleEdit> asItWas() {
            return ids(covering).reversed().stream()
                    .flatMap(id -> Stream.ofNullable(versions.get(id)))
                    .findFirst();
        }

        private boolean isShadow() {
            return asItWas()
                    .map(Chronicle.RuleEdit::shadow)
                    .orElse(reader != null && reader.rule().shadow());
        }

        private @Nullable String eventType() {
            return asItWas()
                    .map(Chronicle.RuleEdit::eventType)
                    .orElse(reader == null ? null : reader.rule().eventType());
        }

        private Ruling judged(Fate fate, String why) {
            return new Ruling(rule, ids(covering), isShadow(), fate, null, List.of(), why);
        }

        private Ruling unjudged(Fate fate, String why) {
            return new Ruling(rule, List.of(), isShadow(), fate, null, List.of(), why);
        }
    }
}
