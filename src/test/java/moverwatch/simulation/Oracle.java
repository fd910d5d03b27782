package moverwatch.simulation;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What belongs in the inbox, from the committed writes, the gaps and the config's edits alone. */
record Oracle(List<Claim> claims) {
    /**
     * One event that some rule may raise, once.
     *
     * @param owedBy the rules that must; without any, the event may also stay away
     */
    record Claim(Write write, Mover mover, List<SiteRule> owedBy) {}

    static Oracle of(List<Write> writes, Duties duties, Duration lookback) {
        List<Claim> claims = new ArrayList<>();
        for (int i = 0; i < writes.size(); i++) {
            Write write = writes.get(i);
            List<Write> earlier = writes.subList(0, i);
            Map<Mover, List<SiteRule>> movers = new LinkedHashMap<>();
            for (SiteRule rule : SiteRule.values()) {
                if (duties.must(rule, write) || duties.may(rule, write)) {
                    rule.match(write, () -> before(write, earlier, lookback))
                            .ifPresent(mover -> movers.computeIfAbsent(mover, any -> new ArrayList<>())
                                    .add(rule));
                }
            }
            movers.forEach((mover, rules) -> claims.add(new Claim(
                    write,
                    mover,
                    rules.stream().filter(rule -> duties.must(rule, write)).toList())));
        }
        return new Oracle(claims);
    }

    private static List<Write> before(Write write, List<Write> earlier, Duration lookback) {
        Instant since = write.committed().minus(lookback);
        return earlier.stream()
                .filter(other -> !other.sharesTransactionWith(write)
                        && !other.committed().isBefore(since))
                .toList();
    }

    List<Claim> owed() {
        return claims.stream().filter(claim -> !claim.owedBy().isEmpty()).toList();
    }

    /** The events that are owed and not among these. */
    List<Claim> open(List<Mover> arrived) {
        Set<Mover> missing = new HashSet<>(lost(arrived));
        return owed().stream().filter(claim -> missing.contains(claim.mover())).toList();
    }

    List<Mover> lost(List<Mover> arrived) {
        return Mover.surplus(owed().stream().map(Claim::mover).toList(), arrived);
    }

    /** Repeated or false. */
    List<Mover> doubled(List<Mover> arrived) {
        return Mover.surplus(arrived, claims.stream().map(Claim::mover).toList());
    }
}
