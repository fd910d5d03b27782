package moverwatch.simulation;

/** The application's lock that blocks one person's inbox rows. It lasts until everyone else's have arrived. */
final class RowLock {
    private final World world;
    private String subject;

    RowLock(World world) {
        this.world = world;
    }

    boolean blocks(String inserted) {
        if (subject == null && world.dice.strikes(Mishap.INBOX_ROW_LOCKED, world.plot == Plot.LOCKED_ROW ? 1 : 0.005)) {
            subject = inserted;
        }
        return inserted.equals(subject);
    }

    void endIfNobodyElseWaits() {
        if (subject != null
                && world.oracle().lost(world.settled()).stream()
                        .allMatch(mover -> mover.subject().equals(subject))) {
            subject = null;
        }
    }
}
