package moverwatch.simulation;

import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import moverwatch.record.RecordColumn;
import moverwatch.sandbox.workspace.Fault;
import moverwatch.sandbox.workspace.Faults;

/** The workspace's faults in one run: its own rates for each, and spells in which uploads are of no use. */
final class Weather {
    final Faults faults;
    private final Dice dice;
    private boolean lasting;
    private Mishap spell;

    Weather(long seed, Dice dice) {
        this.dice = dice;
        faults = Faults.seeded(seed).longestDelay(Duration.ofMillis(dice.pick(List.of(300, 1500, 6000))));
        for (Fault fault : Fault.values()) {
            boolean onStoring = Set.of(Fault.LATE, Fault.SHUFFLED, Fault.DOUBLED, Fault.LOST)
                    .contains(fault);
            faults.rate(fault, dice.weight() * (onStoring ? 0.2 : 0.05));
        }
        // It takes a long spell to set off the alarm.
        lasting = dice.chance(0.05);
        if (lasting) {
            swallowUploads();
        }
    }

    /** Starts a spell now and then, and ends it some time later. */
    void change() {
        if (!lasting && (spell != null || dice.chance(0.3))) {
            spell = spell == null
                    ? dice.pick(List.of(
                            Mishap.SWALLOWED_UPLOAD, Mishap.COLUMN_DROPPED_FROM_UPLOAD, Mishap.UPLOAD_BROKEN_OFF))
                    : null;
            faults.swallowAll(spell == Mishap.SWALLOWED_UPLOAD)
                    .dropColumn(
                            spell == Mishap.COLUMN_DROPPED_FROM_UPLOAD
                                    ? dice.pick(List.of(RecordColumn.values())).columnName()
                                    : "");
            dice.note("spell " + spell);
        }
    }

    void swallowUploads() {
        spell = Mishap.SWALLOWED_UPLOAD;
        faults.swallowAll(true);
    }

    /** Leaves no fault for the whole run, unless it is that uploads break off. */
    void fix(boolean breaksUploads) {
        clear();
        lasting = true;
        spell = breaksUploads ? Mishap.UPLOAD_BROKEN_OFF : null;
    }

    boolean breaksUploads() {
        return spell == Mishap.UPLOAD_BROKEN_OFF;
    }

    boolean swallowsUploads() {
        return spell == Mishap.SWALLOWED_UPLOAD;
    }

    void noteUpload() {
        if (spell != null && !breaksUploads()) {
            dice.met(spell);
        }
    }

    void clear() {
        spell = null;
        faults.clear().resultLimits(500_000, 64_000_000);
    }

    List<Fault> struck() {
        return Arrays.stream(Fault.values())
                .filter(fault -> faults.count(fault) > 0)
                .toList();
    }
}
