package moverwatch.workspace;

import moverwatch.base.Code;
import moverwatch.base.Problem;

/** A result that is larger than we read at once. */
public final class ReplyTooLarge extends Problem {
    private static final long serialVersionUID = 1;

    ReplyTooLarge(String message) {
        super(Code.QUERY_PARTIAL, message);
    }
}
