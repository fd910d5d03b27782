package moverwatch.workspace;

import com.azure.core.credential.AccessToken;
import com.azure.core.credential.TokenCredential;
import com.azure.core.credential.TokenRequestContext;
import com.azure.core.http.HttpClient;
import com.azure.core.http.HttpPipelineCallContext;
import com.azure.core.http.HttpResponse;
import com.azure.core.http.policy.FixedDelayOptions;
import com.azure.core.http.policy.HttpPipelineSyncPolicy;
import com.azure.core.http.policy.RetryOptions;
import com.azure.identity.AadCredentialBuilderBase;
import com.azure.identity.ClientSecretCredentialBuilder;
import com.azure.identity.WorkloadIdentityCredentialBuilder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReentrantLock;
import moverwatch.base.Clock;
import moverwatch.base.Code;
import moverwatch.base.Deadline;
import moverwatch.base.Problem;
import moverwatch.base.Text;
import moverwatch.config.AzureSettings;
import reactor.core.publisher.Mono;

/**
 * Keeps a token for each scope, and signs in with a new SDK credential whenever one is due. A kept SDK credential would
 * hold on to a secret that was rotated, and to a token that was refused.
 */
final class EntraCredential implements TokenCredential {
    private static final Duration RENEW_BEFORE = Duration.ofMinutes(5);

    private record Kept(AccessToken token, Deadline renewal) {}

    private final AzureSettings settings;
    private final Clock clock;
    private final HttpClient http;
    private final Map<List<String>, Kept> tokens = new ConcurrentHashMap<>();
    private final ReentrantLock signingIn = new ReentrantLock();

    EntraCredential(AzureSettings settings, HttpClient http, Clock clock) {
        this.settings = settings;
        this.clock = clock;
        this.http = http;
    }

    @Override
    public Mono<AccessToken> getToken(TokenRequestContext request) {
        return Mono.fromCallable(() -> getTokenSync(request));
    }

    @Override
    public AccessToken getTokenSync(TokenRequestContext request) {
        try {
            signingIn.lockInterruptibly();
        } catch (InterruptedException e) {
            throw Causes.interrupted();
        }
        try {
            Kept kept = tokens.get(request.getScopes());
            if (kept == null || kept.renewal().hasPassed()) {
                AccessToken issued = newCredential().getTokenSync(request);
                // Entra ID sends a lifetime, which the SDK has just added to this machine's wall clock.
                Duration lifetime = Duration.between(Instant.now(), issued.getExpiresAt());
                kept = new Kept(
                        new AccessToken(issued.getToken(), issued.getExpiresAt()),
                        Deadline.after(lifetime.minus(RENEW_BEFORE), clock));
                tokens.put(List.copyOf(request.getScopes()), kept);
            }
            return kept.token();
        } finally {
            signingIn.unlock();
        }
    }

    void forget(String token) {
        tokens.values().removeIf(kept -> kept.token().getToken().equals(token));
    }

    private TokenCredential newCredential() {
        if (settings.credential() instanceof AzureSettings.ClientSecret client) {
            return configured(new ClientSecretCredentialBuilder())
                    .clientSecret(client.secret().reveal())
                    .build();
        }
        Path file = ((AzureSettings.FederatedToken) settings.credential()).file();
        if (!Files.isRegularFile(file) || !Files.isReadable(file)) {
            throw new Problem(
                    Code.AZURE_SIGN_IN_FAILED,
                    "AZURE_FEDERATED_TOKEN_FILE names " + Text.printable(file.toString())
                            + ", which cannot be read. Check that the pod has the label azure.workload.identity/use.");
        }
        return configured(new WorkloadIdentityCredentialBuilder())
                .tokenFilePath(file.toString())
                .build();
    }

    private <B extends AadCredentialBuilderBase<B>> B configured(B builder) {
        return builder.authorityHost(settings.authority().toString())
                .tenantId(settings.tenantId())
                .clientId(settings.clientId())
                .disableInstanceDiscovery()
                .httpClient(http)
                .addPolicy(new ThrowOnOutage())
                .addPolicy(new HttpLog("Entra ID"))
                .retryOptions(new RetryOptions(new FixedDelayOptions(0, Duration.ofMillis(1))));
    }

    /** The sign-in library would lose the status, and then refuse to try again for two minutes. */
    private static final class ThrowOnOutage extends HttpPipelineSyncPolicy {
        @Override
        protected HttpResponse afterReceivedResponse(HttpPipelineCallContext call, HttpResponse response) {
            if (!Refusal.isPassing(response.getStatusCode())) {
                return response;
            }
            try (response) {
                throw new Refusal(response);
            }
        }
    }
}
