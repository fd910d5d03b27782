package moverwatch.sandbox.workspace;

/** What can go wrong with one call. */
public enum Fault {
    /** An upload's rows show only after a delay, in two parts, so that later uploads overtake them. */
    LATE(0.3),
    /** An upload's rows are stored in another order. */
    SHUFFLED(0.3),
    /** An upload's rows are stored twice. */
    DOUBLED(0.1),
    /** An upload is answered with 204, but some or all of its rows never show. */
    LOST(0.05),
    /** An upload is stored, and answered with a 5xx. */
    FAILED_AFTER_STORING(0.04),
    /** An upload within the limit gets 413. */
    TOO_LARGE(0.03),
    /** An upload or a query gets 429 with Retry-After. */
    THROTTLED(0.04),
    /** An upload or a query gets 503, and has no effect. */
    UNAVAILABLE(0.02),
    /** The token expires early, and is refused from this call on. */
    TOKEN_EXPIRED(0.02),
    /** A query gets HTTP 200, half of its rows and a PartialError. */
    PARTIAL_RESULT(0.05),
    /** A query misses the newest rows, although an earlier one may have shown them. */
    STALE_READ(0.04);

    private final double seededRate;

    Fault(double seededRate) {
        this.seededRate = seededRate;
    }

    double seededRate() {
        return seededRate;
    }
}
