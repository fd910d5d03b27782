package moverwatch.run;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import moverwatch.base.Clock;
import moverwatch.base.Code;
import moverwatch.base.Findings;
import moverwatch.base.Problem;
import moverwatch.cdc.CapturePlan;
import moverwatch.cdc.Catalog;
import moverwatch.config.RuleConfig;
import moverwatch.config.TableConfig;
import moverwatch.config.TableName;
import moverwatch.detect.Detector;
import moverwatch.detect.RuleLint;
import moverwatch.ship.CaptureWatch;
import moverwatch.ship.Confirmer;
import moverwatch.ship.Shipper;
import moverwatch.ship.Survey;
import moverwatch.state.Shipment;
import org.jspecify.annotations.Nullable;

/** One cycle: drains the backlog, then confirms, judges and delivers in rounds until all is done or the next is due. */
final class Cycle {
    static final String SUBJECT = "The cycle";

    private static final Duration FIRST_WAIT = Duration.ofMillis(50);
    private static final Duration LONGEST_WAIT = Duration.ofSeconds(5);

    private final Stages stages;
    private final Clock clock;
    private final String leaseHolder;
    private final Findings findings;
    private final Set<String> typesFound = new HashSet<>();
    private List<Detector.Outcome> outcomes = List.of();
    private @Nullable Survey survey;
    private List<Shipment> unconfirmed = List.of();
    private @Nullable Standing standing;
    private boolean shipped;

    Cycle(Stages stages, Clock clock, String leaseHolder, Findings findings) {
        this.findings = findings;
        this.stages = stages;
        this.clock = clock;
        this.leaseHolder = leaseHolder;
    }

    /** {@code prepare} is the check for CDC and the installation of our objects. */
    CycleReport run(Runnable prepare, Instant deadline) {
        var summary = new Summary(stages, clock.now());
        Duration wait = FIRST_WAIT;
        int failedRounds = 0;
        while (true) {
            findings.forgetPassing();
            boolean finished = findings.attempt(SUBJECT, () -> round(prepare, deadline));
            boolean retrying = findings.mayPass();
            if (!clock.now().isBefore(deadline) || !(retrying || (finished && isWaiting()))) {
                break;
            }
            failedRounds = retrying ? failedRounds + 1 : 0;
            Duration left = Duration.between(clock.now(), deadline);
            clock.sleep(Collections.min(List.of(retrying ? retryWait(findings.errors(), failedRounds) : wait, left)));
            wait = Collections.min(List.of(wait.multipliedBy(3).dividedBy(2), LONGEST_WAIT));
        }
        Survey last = survey;
        if (last != null && !findings.stopped().containsKey(SUBJECT)) {
            findings.attempt("Pruning", () -> Pruning.run(stages, last.server(), clock));
            findings.attempt(SUBJECT, () -> standing = Standing.after(last, unconfirmed, stages));
        }
        return summary.write(findings, outcomes, standing, clock.now());
    }

    /** Azure SQL asks for five seconds before the first retry, and up to a minute after that. */
    static Duration retryWait(List<Problem> problems, int failedRounds) {
        boolean database = problems.stream().anyMatch(problem -> problem.code() == Code.SQL_UNAVAILABLE);
        return Duration.ofMillis(Math.min(60_000, (database ? 5000L : 500L) << Math.min(failedRounds - 1, 8)));
    }

    private void round(Runnable prepare, Instant deadline) {
        if (!shipped) {
            prepare.run();
            ship();
        }
        String source = requireNonNull(survey).source();
        findings.attempt("Confirming", () -> stages.confirmer().confirmAll(source, findings));
        outcomes = stages.detector().judgeAll(source, findings);
        findings.attempt(
                "Delivery",
                () -> stages.deliverer()
                        .deliverAll(clock.now().isBefore(deadline) ? incompleteTypes() : Set.of(), findings));
        unconfirmed = stages.confirmer().unconfirmed();
        // A re-send under a new id that broke off is the shipper's to finish.
        shipped &= unconfirmed.stream()
                .noneMatch(shipment ->
                        shipment.state() == Shipment.State.OPEN && findings.mayPass(Confirmer.subject(shipment)));
    }

    private void ship() {
        Survey fresh = stages.shipper().survey();
        // Asked after the survey: should this replica freeze from here on, its writes lose their compare-and-set.
        stages.store().lease().require(leaseHolder);
        survey = fresh;
        CaptureWatch.inspect(stages.config(), fresh, findings);
        stages.roster().update(fresh.tracked(), leaseHolder);
        stages.shipper().shipAll(fresh, findings);
        shipped = stages.config().tables().stream().map(Shipper::subject).noneMatch(findings::mayPass);
        lintRules(fresh.catalog());
    }

    private void lintRules(Catalog catalog) {
        if (stages.config().rules().isEmpty()) {
            findings.warn("rules", Code.RULE_UNUSED, RuleLint.NO_RULES);
        }
        Map<TableName, CapturePlan> plans = stages.config().tables().stream()
                .filter(table -> !findings.stopped().containsKey(Shipper.subject(table)))
                .collect(Collectors.toMap(TableConfig::name, catalog::plan));
        for (RuleConfig rule : stages.config().rules()) {
            findings.attempt(
                    Detector.subject(rule),
                    () -> RuleLint.inspect(rule, plans)
                            .forEach(warning -> findings.warn(warning, Code.RULE_UNUSED, warning)));
        }
    }

    /** Types of which a rule has found some events and may yet find more: the brake must see a bulk change whole. */
    private Set<String> incompleteTypes() {
        outcomes.stream()
                .filter(Detector.Outcome::found)
                .forEach(outcome -> typesFound.add(outcome.rule().eventType()));
        return outcomes.stream()
                .filter(outcome -> !outcome.rule().shadow()
                        && typesFound.contains(outcome.rule().eventType()))
                .filter(outcome -> mayJudgeMore(outcome) || !shipped)
                .map(outcome -> outcome.rule().eventType())
                .collect(Collectors.toSet());
    }

    private boolean mayJudgeMore(Detector.Outcome outcome) {
        return outcome.waiting() && !isBroken(Detector.subject(outcome.rule())) && !isBroken("Confirming");
    }

    private boolean isBroken(String subject) {
        return findings.stopped().containsKey(subject) && !findings.mayPass(subject);
    }

    /** Whether asking again can help. Events that were kept back are delivered by the round that ends the wait. */
    private boolean isWaiting() {
        boolean confirming = !isBroken("Confirming")
                && unconfirmed.stream()
                        .anyMatch(shipment ->
                                shipment.state() == Shipment.State.SENT && !isBroken(Confirmer.subject(shipment)));
        return confirming || !incompleteTypes().isEmpty();
    }
}
