package moverwatch.simulation;

/** How many people a run has, and the brake's limit that goes with that. */
enum Population {
    FEW,
    /** Of a change to everyone, the brake would let through the part that the second rule matches. */
    CROWD,
    /** A change to everyone takes two pages, and the brake would let the first through. */
    PAGED;

    static Population of(Dice dice) {
        return dice.chance(0.03) ? PAGED : dice.chance(0.12) ? CROWD : FEW;
    }

    int people(Dice dice) {
        return switch (this) {
            case FEW -> 3 + dice.below(5);
            case CROWD -> 28;
            case PAGED -> 100;
        };
    }

    int brake(Dice dice) {
        return switch (this) {
            case FEW -> dice.chance(0.3) ? 4 : 1000;
            case CROWD -> 18;
            case PAGED -> dice.chance(0.7) ? 60 : 1000;
        };
    }
}
