package moverwatch.sandbox.scenario;

import java.util.List;
import java.util.stream.Stream;

/** A story of changes, with the events that it must raise. */
record Scenario(String title, int line, List<Step> steps) {
    Stream<Step.Write> writes() {
        return steps.stream().filter(Step.Write.class::isInstance).map(Step.Write.class::cast);
    }
}
