package moverwatch.simulation;

import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * An event, as the oracle expects it and as the inbox shows it.
 *
 * @param outlet its event type, or {@link #SHADOW}
 * @param subject empty if it is no PersonID. Such an event must be set aside, and not reach the inbox
 * @param earlier what a rule with a lookback counted
 * @param recovered whether it is the net of a gap
 */
record Mover(String outlet, String subject, Instant committed, String from, String to, int earlier, boolean recovered) {
    static final String SHADOW = "shadow";

    Mover {
        subject = usable(subject);
    }

    static String usable(String subject) {
        return !subject.isEmpty() && Character.isDigit(subject.charAt(0)) ? subject : "";
    }

    boolean hasUsableSubject() {
        return !subject.isEmpty();
    }

    /** What the first list has more of than the second. */
    static List<Mover> surplus(List<Mover> some, List<Mover> others) {
        Map<Mover, Integer> left = new HashMap<>();
        others.forEach(mover -> left.merge(mover, 1, Integer::sum));
        return some.stream()
                .filter(mover -> left.merge(mover, -1, Integer::sum) < 0)
                .toList();
    }
}
