package moverwatch.deliver;

import moverwatch.base.Code;
import moverwatch.base.Problem;
import moverwatch.config.InboxConfig;
import moverwatch.db.SqlProblem;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.JdbiException;
import org.jdbi.v3.core.statement.PreparedBatch;

/** The site's statement that inserts one row into EmpowerID's inbox. */
public record Inbox(InboxConfig config) {

    /** Throws unless the event made exactly one row. The caller's transaction then rolls back. */
    public void insert(Handle transaction, String eventType, String subject, String json) {
        int[] counts;
        // A batch of one. Its count is the statement's own, which comes after those of any triggers.
        // The server would go on with a longer batch after an error, and wait out a lock once for each event.
        try (PreparedBatch batch = transaction.prepareBatch(config.statement())) {
            counts = batch.bind("eventType", eventType)
                    .bind("subject", subject)
                    .bind("initiator", config.initiator())
                    .bind("eventJson", json)
                    .add()
                    .execute();
        } catch (JdbiException e) {
            // Without the cast this would be Problem.of, which knows nothing of SQL.
            throw SqlProblem.of((Exception) e);
        }
        int rows = counts.length == 1 ? counts[0] : -1;
        if (rows < 0) {
            throw new Problem(
                    Code.INBOX_REJECTED,
                    "The statement reported no row count. It must be one INSERT, without SET NOCOUNT ON.");
        }
        if (rows != 1) {
            throw new Problem(
                    Code.INBOX_REJECTED,
                    "The statement affected " + rows + " rows, not one. Check that the event type '" + eventType
                            + "' and the initiator '" + config.initiator() + "' each exist once.");
        }
    }
}
