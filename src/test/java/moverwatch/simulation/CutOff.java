package moverwatch.simulation;

import java.net.ConnectException;

/** A leader that alone cannot reach Azure, and the standby that must get its turn after one such cycle. */
final class CutOff {
    final Replica leader;

    private final Replica standby;
    private final World world;
    private boolean failed;
    private boolean handedOver;

    CutOff(Replica leader, Replica standby, World world) {
        this.leader = leader;
        this.standby = standby;
        this.world = world;
    }

    void connect(Node node) throws ConnectException {
        if (isOn() && leader.runs(node)) {
            failed = true;
            throw new ConnectException();
        }
    }

    /** The standby asks for the lease whenever that has been given up. */
    void between(Node node) {
        if (failed && leader.runs(node) && isLeaseGivenUp()) {
            world.dice.met(Mishap.LEADER_CUT_OFF);
            handedOver |= standby.cycle()
                    .filter(report -> report.measurements() != null)
                    .isPresent();
        }
    }

    void cycleBegins(Replica replica) {
        if (isOn() && failed && !handedOver && replica == leader) {
            world.complain(Breach.NOT_HANDED_OVER, "the leader begins another cycle");
        }
    }

    boolean isOn() {
        return world.plot == Plot.CUT_OFF && !world.dice.isCalm();
    }

    private boolean isLeaseGivenUp() {
        return world.sql
                .select("SELECT HeldBy FROM dbo.ChangeStreaming_Lease")
                .mapTo(String.class)
                .findOne()
                .isEmpty();
    }
}
