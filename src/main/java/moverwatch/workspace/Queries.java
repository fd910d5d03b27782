package moverwatch.workspace;

import com.azure.core.http.HttpHeaderName;
import com.azure.core.http.HttpPipelineCallContext;
import com.azure.core.http.HttpResponse;
import com.azure.core.http.policy.HttpPipelineSyncPolicy;
import com.azure.core.util.Context;
import com.azure.monitor.query.LogsQueryClient;
import com.azure.monitor.query.LogsQueryClientBuilder;
import com.azure.monitor.query.models.LogsQueryOptions;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.OptionalInt;
import java.util.regex.Pattern;
import moverwatch.base.Clock;
import moverwatch.base.Code;
import moverwatch.base.Problem;
import moverwatch.base.Text;
import moverwatch.config.AzureSettings;

/** The SDK's query client, made to return a whole and current result or none. */
final class Queries {
    // The service's default. Unless it is stated, the client gives up long before the service does.
    private static final Duration SERVER_TIMEOUT = Duration.ofMinutes(3);
    private static final Pattern TABLE_MISSING =
            Pattern.compile("Failed to resolve [a-z ]+ named '" + Workspace.TABLE + "'");

    private final String workspaceId;
    private final AzureAccess access;
    private final Api api;
    private final Retries retries;
    private final LogsQueryClient client;

    Queries(AzureSettings settings, AzureAccess access, Clock clock) {
        this.access = access;
        workspaceId = settings.workspaceId();
        api = new Api(
                "The Log Analytics query API",
                settings.queryEndpoint(),
                "MOVERWATCH_QUERY_ENDPOINT",
                settings.cloud().queryScope(),
                200);
        retries = new Retries(api, clock);
        client = new LogsQueryClientBuilder()
                .endpoint(api.url())
                .pipeline(api.pipeline(access, new Exchange()))
                .buildClient();
    }

    void signIn() {
        var _ = access.token(api.scope());
    }

    List<Row> run(String kql) {
        ResultReader result;
        try {
            result = retries.call(() -> read(ask(kql)));
        } catch (Refusal refusal) {
            if (refusal.status() == 204) {
                return List.of(); // The workspace holds no data yet.
            }
            throw explain(refusal);
        }
        if (result.shortfall() != null) {
            String message = "Log Analytics returned only part of a result, which was discarded: "
                    + Text.sentence(Text.printable(Text.clip(result.shortfall(), 300)))
                    + " If this lasts, make the rule return fewer rows or columns.";
            throw result.shortfall().equals(ResultReader.TOO_LARGE)
                    ? new ReplyTooLarge(message)
                    : new Problem(Code.QUERY_PARTIAL, message);
        }
        if (result.tables().size() > 1) {
            throw new QueryRejected("The query returns more than one table; keep one.", OptionalInt.empty());
        }
        return result.tables().getFirst();
    }

    private byte[] ask(String kql) {
        try {
            // No time range is sent: the query text has its own, and the service would apply both.
            client.queryWorkspaceWithResponse(
                    workspaceId, kql, null, new LogsQueryOptions().setServerTimeout(SERVER_TIMEOUT), Context.NONE);
            throw new IllegalStateException("the pipeline let a reply through");
        } catch (Answered answered) {
            return answered.body;
        }
    }

    private ResultReader read(byte[] reply) {
        try {
            return ResultReader.read(reply);
        } catch (IOException e) {
            throw api.unavailable("HTTP 200 without a readable result", e);
        }
    }

    private Problem explain(Refusal refusal) {
        ServiceError error = refusal.error();
        if (refusal.status() == 403) {
            return api.refused(
                    refusal,
                    "Give the identity in AZURE_CLIENT_ID the role Log Analytics Data Reader on the workspace in"
                            + " MOVERWATCH_WORKSPACE_ID, as the template in azure/ does. A new role can take 60 minutes"
                            + " to apply. If it has the role, check Private Link.");
        }
        if (refusal.status() != 400 || error.reason().isEmpty()) {
            return api.refused(
                    refusal,
                    "Check that MOVERWATCH_WORKSPACE_ID is the workspace's GUID, and MOVERWATCH_QUERY_ENDPOINT if set.");
        }
        if (TABLE_MISSING.matcher(error.reason()).find()) {
            return new Problem(
                    Code.WORKSPACE_REFUSED,
                    "The workspace has no table " + Workspace.TABLE + ". Deploy the template in azure/, or check"
                            + " MOVERWATCH_WORKSPACE_ID. A new table can take 15 minutes to appear.");
        }
        return new QueryRejected(error.reason(), error.line());
    }

    /** Bypasses the two-minute cache, and takes the reply before the SDK reads it. */
    private static final class Exchange extends HttpPipelineSyncPolicy {
        @Override
        protected void beforeSendingRequest(HttpPipelineCallContext call) {
            call.getHttpRequest().setHeader(HttpHeaderName.CACHE_CONTROL, "no-store");
        }

        @Override
        protected HttpResponse afterReceivedResponse(HttpPipelineCallContext call, HttpResponse response) {
            try (response) {
                throw new Answered(response.getBodyAsBinaryData().toBytes());
            }
        }
    }

    /** Carries a successful reply out of the SDK, as a {@link Refusal} does any other. */
    private static final class Answered extends RuntimeException {
        private static final long serialVersionUID = 1;

        private final byte[] body;

        Answered(byte[] body) {
            super(null, null, false, false);
            this.body = body;
        }
    }
}
