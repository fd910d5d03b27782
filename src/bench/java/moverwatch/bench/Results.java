package moverwatch.bench;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The runs of several kinds of work, which take turns. */
final class Results {
    private final Map<String, List<Usage>> runs = new LinkedHashMap<>();

    void note(String work, Usage run) {
        runs.computeIfAbsent(work, name -> new ArrayList<>()).add(run);
        print(work, run);
    }

    boolean has(String work) {
        return runs.containsKey(work);
    }

    Usage median(String work) {
        return Usage.median(requireNonNull(runs.get(work)));
    }

    void printMedians() {
        Bench.say("Medians:");
        runs.keySet().forEach(work -> print(work, median(work)));
    }

    private static void print(String work, Usage usage) {
        Bench.say("  %-44s %s", work, usage);
    }
}
