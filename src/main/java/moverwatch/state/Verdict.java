package moverwatch.state;

/** What an operator can do with events, and to which. */
public enum Verdict {
    /** It also takes a discard back. An event whose match has a flaw is never released. */
    RELEASE(
            "State IN ('pending', 'held', 'failed', 'scheduled', 'discarded', 'undone', 'skipped') AND ShadowRule = ''"),
    DISCARD("State IN ('pending', 'held', 'failed', 'scheduled')");

    final String eligible;

    Verdict(String eligible) {
        this.eligible = eligible;
    }
}
