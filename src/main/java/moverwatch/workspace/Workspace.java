package moverwatch.workspace;

import java.util.List;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import moverwatch.base.Clock;
import moverwatch.base.Code;
import moverwatch.base.Problem;
import moverwatch.config.AzureSettings;
import org.jspecify.annotations.Nullable;

/** The Log Analytics workspace. No Azure class is loaded before the first call, so an idle daemon stays small. */
public final class Workspace {
    /** The one table that is written and read, and the stream of the data collection rule that leads to it. */
    public static final String TABLE = "MoverwatchChanges_CL";

    public static final String STREAM = "Custom-" + TABLE;

    /** Failures that another pod, with another way out or a newer secret, might not have. */
    private static final Set<Code> OUT_OF_REACH = Set.of(
            Code.WORKSPACE_UNAVAILABLE,
            Code.WORKSPACE_REFUSED,
            Code.AZURE_SIGN_IN_FAILED,
            Code.AZURE_CERTIFICATE_REFUSED,
            Code.PROXY_LOGIN_FAILED);

    private final AtomicBoolean uploadFailed = new AtomicBoolean();
    private final AtomicBoolean queryFailed = new AtomicBoolean();
    private final AzureSettings settings;
    private final Supplier<AzureAccess> connect;
    private final Executor uploads;
    private final Clock clock;
    private final AtomicLong bytesSent = new AtomicLong();
    private @Nullable AzureAccess access;
    private @Nullable Ingestion ingestion;
    private @Nullable Queries queries;

    /** {@code uploads} sends the batches, and works ahead. It may run them on the calling thread. */
    public Workspace(AzureSettings settings, Supplier<AzureAccess> access, Executor uploads, Clock clock) {
        this.settings = settings;
        this.connect = access;
        this.uploads = uploads;
        this.clock = clock;
    }

    public Upload upload() {
        return new Upload(this::send, uploads, clock);
    }

    /**
     * Every row of a result that is not from the cache. A workspace without data gives no rows, even for a count.
     *
     * @throws QueryRejected if the text is at fault
     */
    public List<Row> query(String kql) {
        try {
            List<Row> rows = queries().run(kql);
            queryFailed.set(false);
            return rows;
        } catch (Problem e) {
            queryFailed.set(OUT_OF_REACH.contains(e.code()));
            throw e;
        }
    }

    /** Does all that the first query would have to do before it is sent. */
    public void prepareForQueries() {
        queries().signIn();
    }

    /** Whether the last upload or the last query since this was last asked could not get through. */
    public boolean takeFailure() {
        boolean upload = uploadFailed.getAndSet(false);
        return queryFailed.getAndSet(false) || upload;
    }

    /** For work that calls the workspace while its caller does something else. It may run that on the calling thread. */
    public Executor executor() {
        return uploads;
    }

    /** The uncompressed JSON that Azure has accepted. */
    public long bytesSent() {
        return bytesSent.get();
    }

    private void send(Packed batch) {
        try {
            ingestion().send(batch, bytesSent::addAndGet);
            uploadFailed.set(false);
        } catch (Problem e) {
            uploadFailed.set(OUT_OF_REACH.contains(e.code()));
            throw e;
        }
    }

    private synchronized Ingestion ingestion() {
        if (ingestion == null) {
            ingestion = new Ingestion(settings, access(), clock);
        }
        return ingestion;
    }

    private synchronized Queries queries() {
        if (queries == null) {
            queries = new Queries(settings, access(), clock);
        }
        return queries;
    }

    private AzureAccess access() {
        if (access == null) {
            access = connect.get();
        }
        return access;
    }
}
