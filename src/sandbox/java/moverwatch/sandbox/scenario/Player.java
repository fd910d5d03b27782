package moverwatch.sandbox.scenario;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** Plays scenarios on a bench, with a cycle of the daemon after each change. */
record Player(Testbed bench) {

    /** The lines that say how the scenario failed, or none. */
    List<String> play(Scenario scenario) {
        bench.begin(scenario.writes()
                .filter(write -> write.verb() == Step.Verb.EXISTS)
                .toList());
        List<Event> all = new ArrayList<>();
        int checked = 0;
        for (Step step : scenario.steps()) {
            if (step instanceof Step.Wait wait) {
                bench.pass(wait);
            } else if (step instanceof Step.Write write && write.verb() != Step.Verb.EXISTS) {
                bench.write(write);
                all.addAll(bench.cycle());
            } else if (step instanceof Step.Expect expect) {
                List<Event> raised = all.subList(checked, all.size());
                if (!areMet(expect.events(), raised)) {
                    return failure("At line " + expect.line() + ":", "expected:", expect.events(), "actual:", raised);
                }
                checked = all.size();
            }
        }
        List<Event> atOnce = bench.allAtOnce();
        return Set.copyOf(atOnce).equals(Set.copyOf(all))
                ? List.of()
                : failure(
                        "The events depend on how changes are shipped. Let the rule judge a change only by those"
                                + " before it, within Lookback:",
                        "singly:",
                        all,
                        "together:",
                        atOnce);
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

    private static List<String> failure(
            String heading, String oneLabel, List<Event> one, String otherLabel, List<Event> other) {
        return Stream.of(Stream.of(heading), lines(oneLabel, one), lines(otherLabel, other))
                .flatMap(Function.identity())
                .toList();
    }

    private static Stream<String> lines(String label, List<Event> events) {
        return (events.isEmpty() ? Stream.of("no event") : events.stream().map(Event::toString))
                .map(event -> String.format(Locale.ROOT, "  %-9s %s", label, event));
    }
}
