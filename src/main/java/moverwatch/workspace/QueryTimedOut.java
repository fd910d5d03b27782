package moverwatch.workspace;

import moverwatch.base.Code;
import moverwatch.base.Problem;

/** The service gave up on a query. Asking again at once would take as long. */
public final class QueryTimedOut extends Problem {
    private static final long serialVersionUID = 1;

    QueryTimedOut(Throwable cause) {
        super(
                Code.WORKSPACE_UNAVAILABLE,
                "Log Analytics did not finish a query in time (HTTP 504). If this lasts, check Azure's service health.",
                cause);
    }
}
