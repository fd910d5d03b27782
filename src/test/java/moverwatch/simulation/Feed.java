package moverwatch.simulation;

import java.time.Duration;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;

/** The HR feed, which now and then blanks or spoils a whole table, and later refills it with some real moves. */
final class Feed {
    static final String WRONG = Workload.MARK + "Oops";

    private final World world;
    private final Dice dice;

    /** The true departments of the rows that have yet to be refilled. */
    private final Map<Integer, String> spoiled = new LinkedHashMap<>();

    private SiteTable table = SiteTable.PERSON;

    Feed(World world) {
        this.world = world;
        dice = world.dice;
    }

    void act() {
        if (!spoiled.isEmpty()) {
            refill(dice.chance(0.7) ? 1 : 0.5);
        } else if (world.plot == Plot.BAD_FEED || dice.strikes(Mishap.BAD_FEED, 0.5)) {
            spoil();
        }
    }

    /** The faults mostly begin when the first feed waits, as they would else use up the run before it got there. */
    void begin(Replica replica) {
        spoil();
        if (dice.chance(0.75)) {
            dice.calmly(() -> letItBeSeen(replica));
        }
    }

    /** When the faults are over. */
    void finish(Replica replica) {
        if (spoiled.isEmpty()) {
            return;
        }
        if (dice.chance(0.5)) {
            world.clock.advance(Duration.ofMinutes(10));
            letItBeSeen(replica);
        }
        refill(1);
    }

    private void letItBeSeen(Replica replica) {
        world.capture();
        replica.cycle();
        if (dice.chance(0.5)) {
            world.operator.discardFeed();
        }
    }

    boolean awaitsRefill() {
        return !spoiled.isEmpty();
    }

    private void spoil() {
        dice.met(Mishap.BAD_FEED);
        table = world.workload.isCaptured(SiteTable.CONTRACT) && dice.chance(0.2)
                ? SiteTable.CONTRACT
                : SiteTable.PERSON;
        Ledger ledger = world.workload.ledger();
        String value = dice.pick(Arrays.asList(null, "", WRONG, WRONG));
        Map<Integer, String> fed = new LinkedHashMap<>();
        for (int row : ledger.rows(table)) {
            spoiled.put(row, ledger.departmentOf(table, row));
            fed.put(row, value);
        }
        world.workload.feed(table, fed);
    }

    private void refill(double share) {
        Map<Integer, String> fed = new LinkedHashMap<>();
        spoiled.forEach((row, department) -> {
            if (dice.chance(share)) {
                fed.put(row, dice.chance(0.3) ? world.workload.department() : department);
            }
        });
        spoiled.keySet().removeAll(fed.keySet());
        world.workload.feed(table, fed);
    }
}
