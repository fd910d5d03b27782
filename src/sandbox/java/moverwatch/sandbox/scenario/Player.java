package moverwatch.sandbox.scenario;

import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import moverwatch.base.Text;
import moverwatch.state.EventReports;
import moverwatch.state.EventState;

/** Plays scenarios on a bench, with a cycle of the daemon after each change. */
record Player(Testbed bench) {

    /** The lines that say how the scenario failed, or none. */
    List<String> play(Scenario scenario) {
        bench.begin(scenario.writes()
                .filter(write -> write.verb() == Step.Verb.EXISTS)
                .toList());
        // So that scenarios about what a rule matches hold with any "settle".
        boolean timed = scenario.steps().stream().anyMatch(Step.Wait.class::isInstance);
        List<Event> all = new ArrayList<>();
        Set<Long> reported = new HashSet<>();
        int checked = 0;
        for (Step step : scenario.steps()) {
            switch (step) {
                case Step.Wait wait -> all.addAll(bench.pass(wait));
                case Step.Write write when write.verb() == Step.Verb.EXISTS -> {}
                case Step.Write write -> {
                    bench.write(write);
                    all.addAll(bench.cycle());
                }
                case Step.Expect expect -> {
                    if (!timed) {
                        all.addAll(bench.pass(new Step.Wait(bench.settle())));
                    }
                    List<String> skipped = bench.events(EventState.SKIPPED).stream()
                            .filter(event -> reported.add(event.id()))
                            .map(EventReports.Event::subject)
                            .toList();
                    List<Event> raised = all.subList(checked, all.size());
                    if (!areMet(expect.events(), raised) || !skipped.containsAll(expect.skipped())) {
                        return failure(
                                "At line " + expect.line() + ":",
                                lines("expected:", expect.events(), skips(expect.skipped())),
                                lines("actual:", raised, Stream.concat(skips(skipped), scheduled())));
                    }
                    checked = all.size();
                }
            }
        }
        List<String> left = scheduled().map(line -> "  " + line).toList();
        return left.isEmpty()
                ? compare(all)
                : failure(
                        "The scenario ends too early. Let time pass, and say what is raised then:",
                        left.stream(),
                        Stream.of());
    }

    private List<String> compare(List<Event> raised) {
        List<Event> atOnce = bench.allAtOnce();
        // What was raised is what the rule matched singly, unless settling or a lookup has changed it.
        List<Event> singly = Set.copyOf(atOnce).equals(Set.copyOf(raised)) ? raised : bench.singly();
        return Set.copyOf(atOnce).equals(Set.copyOf(singly))
                ? List.of()
                : failure(
                        "The events depend on how changes are shipped. Let the rule judge a change only by those"
                                + " before it, within Lookback:",
                        lines("singly:", singly, Stream.of()),
                        lines("together:", atOnce, Stream.of()));
    }

    private static Stream<String> skips(List<String> subjects) {
        return subjects.stream().map(subject -> "the lookup skips " + subject);
    }

    private Stream<String> scheduled() {
        return bench.events(EventState.SCHEDULED).stream()
                .map(event -> "an event for " + event.subject() + " is scheduled, and due in "
                        + Text.duration(Duration.between(bench.now(), event.dueAt())));
    }

    /** Whether each expected event has a raised one of its own, in any order, and none is left over. */
    private static boolean areMet(List<Event> expected, List<Event> raised) {
        Map<Integer, Event> taken = new HashMap<>();
        return expected.size() == raised.size()
                && expected.stream().allMatch(event -> take(event, raised, taken, new BitSet()));
    }

    /** An event that names few values gives way to one that can be met by nothing else. */
    private static boolean take(Event event, List<Event> raised, Map<Integer, Event> taken, BitSet tried) {
        for (int i = 0; i < raised.size(); i++) {
            if (!tried.get(i) && event.isMetBy(raised.get(i), Testbed::hash)) {
                tried.set(i);
                Event holder = taken.get(i);
                if (holder == null || take(holder, raised, taken, tried)) {
                    taken.put(i, event);
                    return true;
                }
            }
        }
        return false;
    }

    private static List<String> failure(String heading, Stream<String> one, Stream<String> other) {
        return Stream.of(Stream.of(heading), one, other)
                .flatMap(Function.identity())
                .toList();
    }

    private static Stream<String> lines(String label, List<Event> events, Stream<String> more) {
        return Stream.concat(
                        events.isEmpty()
                                ? Stream.of("no event")
                                : events.stream().map(Event::toString),
                        more)
                .map(event -> String.format(Locale.ROOT, "  %-9s %s", label, event));
    }
}
