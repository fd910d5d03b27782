package moverwatch.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import java.util.zip.CRC32;

/** A run's only source of chance, and its record of what happened. */
final class Dice {
    private final SplittableRandom random;
    private final Map<Mishap, Double> weights = new EnumMap<>(Mishap.class);
    private final Set<Mishap> struck = EnumSet.noneOf(Mishap.class);
    private final CRC32 fingerprint = new CRC32();
    private final Consumer<String> trace;
    private boolean calm;
    private boolean sparing;

    /** Each run leaves some mishaps out and has others often, so that one kind does not always mask another. */
    Dice(long seed, Consumer<String> trace) {
        this.trace = trace;
        random = new SplittableRandom(seed);
        for (Mishap mishap : Mishap.values()) {
            weights.put(mishap, weight());
        }
    }

    /** Leaves out every other mishap. */
    void only(Mishap... kept) {
        weights.replaceAll((mishap, weight) -> List.of(kept).contains(mishap) ? 1.0 : 0.0);
    }

    void without(Mishap... left) {
        List.of(left).forEach(mishap -> weights.put(mishap, 0.0));
    }

    double weight() {
        return pick(List.of(0.0, 0.5, 1.0, 2.5));
    }

    /** Whether the mishap happens now, at about this rate. */
    boolean strikes(Mishap mishap, double rate) {
        boolean strikes = !calm && !sparing && chance(rate * weights.get(mishap));
        if (strikes) {
            met(mishap);
        }
        return strikes;
    }

    void met(Mishap mishap) {
        struck.add(mishap);
        note("! " + mishap);
    }

    void note(String line) {
        fingerprint.update(line.getBytes(UTF_8));
        trace.accept(line);
    }

    boolean chance(double rate) {
        return random.nextDouble() < rate;
    }

    int below(int bound) {
        return random.nextInt(bound);
    }

    <T> T pick(List<T> choices) {
        return choices.get(below(choices.size()));
    }

    Duration upTo(Duration longest) {
        return Duration.ofMillis(random.nextLong(longest.toMillis() + 1));
    }

    RandomGenerator split() {
        return random.split();
    }

    /** No mishap strikes from here on. */
    void calm() {
        calm = true;
    }

    void calmly(Runnable prelude) {
        calm = true;
        prelude.run();
        calm = false;
    }

    /** No mishap strikes meanwhile, though people go on working. */
    void sparing(Runnable work) {
        sparing = true;
        try {
            work.run();
        } finally {
            sparing = false;
        }
    }

    boolean isCalm() {
        return calm;
    }

    Set<Mishap> struck() {
        return struck;
    }

    long fingerprint() {
        return fingerprint.getValue();
    }
}
