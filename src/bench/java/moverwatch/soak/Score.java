package moverwatch.soak;

import static java.util.stream.Collectors.joining;

import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;

/** What the daemons have suffered, and whether that is enough. */
final class Score {
    static final String KILL = "kill";

    private final Map<String, Map<String, Integer>> blows = new TreeMap<>();
    private final Random random = new Random();
    private final int wantedKills;
    private final Instant deadline;

    Score(int wantedKills, Duration limit) {
        this.wantedKills = wantedKills;
        deadline = Instant.now().plus(limit);
    }

    Random random() {
        return random;
    }

    synchronized void add(String blow, String stage) {
        blows.computeIfAbsent(blow, key -> new TreeMap<>()).merge(stage, 1, Integer::sum);
        if (blow.equals(KILL) && count(KILL) % 20 == 0) {
            System.err.println(count(KILL) + " of " + wantedKills + " kills");
        }
    }

    synchronized int count(String blow) {
        return blows.getOrDefault(blow, Map.of()).values().stream()
                .mapToInt(Integer::intValue)
                .sum();
    }

    boolean hasAllKills() {
        return count(KILL) >= wantedKills;
    }

    boolean wantsMore() {
        return !hasAllKills() && Instant.now().isBefore(deadline);
    }

    @Override
    public synchronized String toString() {
        return blows.entrySet().stream()
                .map(blow -> blow.getKey() + " " + count(blow.getKey()) + " " + blow.getValue())
                .collect(joining("\n"));
    }
}
