package moverwatch.run;

import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.random.RandomGenerator;
import moverwatch.base.Clock;
import moverwatch.base.Code;
import moverwatch.base.Digest;
import moverwatch.base.Findings;
import moverwatch.base.Problem;
import moverwatch.base.Progress;
import moverwatch.cdc.CapturePlan;
import moverwatch.cdc.Cdc;
import moverwatch.cdc.RunMode;
import moverwatch.change.Lsn;
import moverwatch.change.LsnRange;
import moverwatch.config.RuleConfig;
import moverwatch.detect.Detector;
import moverwatch.detect.Evaluator;
import moverwatch.detect.Window;
import moverwatch.ship.Arrivals;
import moverwatch.ship.Feed;
import moverwatch.ship.Sender;
import moverwatch.state.Match;
import moverwatch.state.RuleProgress;
import moverwatch.state.Shipment;
import moverwatch.state.TrackedTable;

/** {@code replay}: sends a range again, and can raise what was never raised. It moves no checkpoint and no progress. */
public record Replay(Stages stages, Sender sender, Evaluator evaluator, RandomGenerator random) {
    private static final int MOST_SENDS = 5;
    private static final Duration LONGEST_WAIT = Duration.ofSeconds(5);

    /** What a replay came to. */
    public record Result(long changes, long found, long raised) {}

    public Result run(Feed feed, LsnRange range, boolean detect, Findings findings) {
        List<Cdc.Cut> cuts = sender.reader().cuts(feed.plan(), range);
        Progress progress = sender.reader().progress("Replaying", feed.plan(), cuts);
        Map<CapturePlan.Segment, Shipment> sent = new LinkedHashMap<>();
        for (Cdc.Cut cut : cuts) {
            Instant now = sender.clock().now();
            Shipment shipment =
                    Shipment.open(feed.tableId(), cut.segment().range(), Digest.randomId(random), "", now, now);
            sent.put(cut.segment(), send(feed, cut.segment(), shipment, progress));
        }
        long changes = sent.values().stream()
                .mapToLong(shipment -> shipment.contents().changes())
                .sum();
        if (!detect) {
            return new Result(changes, 0, 0);
        }
        var found = new AtomicLong();
        sent.forEach((segment, shipment) -> {
            if (shipment.contents().changes() > 0) {
                judgeOnceConfirmed(feed, segment, shipment, found, findings);
            }
        });
        stages.deliverer().deliverAll(Set.of(), findings);
        return new Result(changes, found.get(), stages.deliverer().eventsRaised());
    }

    private Shipment send(Feed feed, CapturePlan.Segment segment, Shipment shipment, Progress progress) {
        return shipment.sent(
                sender.send(feed, segment, RunMode.CUSTOM_RANGE, shipment.id(), progress),
                sender.clock().now());
    }

    private void judgeOnceConfirmed(
            Feed feed, CapturePlan.Segment segment, Shipment first, AtomicLong found, Findings findings) {
        Clock clock = sender.clock();
        Instant deadline = clock.now().plus(stages.config().interval());
        Shipment shipment = first;
        for (Duration wait = Duration.ofMillis(50);
                ;
                wait = Collections.min(List.of(wait.multipliedBy(2), LONGEST_WAIT))) {
            if (isWhole(feed, shipment, findings) && judge(feed, shipment, found, findings)) {
                return;
            }
            if (!clock.now().isBefore(deadline)) {
                throw new Problem(
                        Code.WORK_REMAINS,
                        "After one interval the workspace has not shown all of " + segment.range()
                                + ". Run the replay again; it raises nothing twice.");
            }
            if (shipment.sends() < MOST_SENDS
                    && !clock.now()
                            .isBefore(shipment.sentAt().plus(stages.config().resendAfter()))) {
                shipment = send(
                        feed, segment, shipment, sender.reader().progress("Sending again", feed.plan(), List.of()));
            }
            clock.sleep(wait);
        }
    }

    private boolean isWhole(Feed feed, Shipment shipment, Findings findings) {
        try {
            return shipment.isWholeIn(new Arrivals(sender.workspace()).of(feed.source(), List.of(shipment)));
        } catch (Problem e) {
            if (!e.isPassing()) {
                throw e;
            }
            findings.warn("replay", e.code(), e.getMessage());
            return false;
        }
    }

    /** Whether every rule on the table is done with the shipment, or is broken. */
    private boolean judge(Feed feed, Shipment shipment, AtomicLong found, Findings findings) {
        var whole = new AtomicBoolean(true);
        for (RuleConfig rule : stages.config().rules()) {
            LsnRange range = judgeable(rule, shipment.range());
            if (!rule.tables().contains(feed.plan().config().name()) || range.isEmpty()) {
                continue;
            }
            Window window = Window.over(
                    feed.source(),
                    TrackedTable.names(rule, stages.store().tables().all()),
                    range,
                    List.of(shipment),
                    first -> List.of());
            findings.attempt(Detector.subject(rule), () -> {
                List<Shipment> missed = evaluator.evaluate(
                        rule, rule.tables().size() == 1 ? window : window.withAnyCarrier(), (matches, last) -> {
                            List<Match> own = matches.stream()
                                    .filter(match -> match.changeId().startsWith(feed.tableId() + "-"))
                                    .toList();
                            found.addAndGet(stages.store()
                                    .events()
                                    .add(rule, own, null, sender.clock().now()));
                        });
                whole.compareAndSet(true, missed.isEmpty());
            });
        }
        return whole.get() && !findings.mayPass();
    }

    /** A rule that reads more than the replayed records could misjudge what lies beyond its progress. The daemon gets there. */
    private LsnRange judgeable(RuleConfig rule, LsnRange range) {
        if (rule.tables().size() == 1 && rule.lookback().isZero()) {
            return range;
        }
        RuleProgress.Position position = stages.store().rules().all().get(rule.name());
        return new LsnRange(range.from(), range.to().min(position == null ? Lsn.ZERO : position.progress()));
    }
}
