package moverwatch.sandbox.workspace;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.azure.core.credential.AccessToken;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.net.URLDecoder;
import java.security.MessageDigest;
import java.time.Duration;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;

/** Entra ID with one application: the client credentials grant, and the tokens that it has issued. */
final class Entra {
    static final String TENANT_ID = "00000000-0000-4000-8000-000000000001";
    static final String CLIENT_ID = "00000000-0000-4000-8000-000000000002";
    private static final Duration LIFETIME = Duration.ofHours(1);

    private final InstantSource clock;
    private final Map<String, Grant> grants = new HashMap<>();
    private volatile String secret = UUID.randomUUID().toString();

    Entra(InstantSource clock) {
        this.clock = clock;
    }

    /** The client secret, which also passes as the federated token. */
    String secret() {
        return secret;
    }

    void rotateSecret() {
        secret = UUID.randomUUID().toString();
    }

    Reply signIn(String tenant, String body) {
        Map<String, String> form = new HashMap<>();
        for (String pair : body.split("&", -1)) {
            String[] parts = pair.split("=", 2);
            form.put(parts[0], parts.length == 2 ? URLDecoder.decode(parts[1], UTF_8) : "");
        }
        if (!tenant.equals(TENANT_ID)) {
            return refuse(400, "invalid_request", 90002, "Tenant '" + tenant + "' not found.");
        }
        if (!"client_credentials".equals(form.get("grant_type"))) {
            return refuse(400, "unsupported_grant_type", 70003, "The grant type is not supported.");
        }
        if (!CLIENT_ID.equals(form.get("client_id"))) {
            return refuse(400, "unauthorized_client", 700016, "Application '" + form.get("client_id") + "' not found.");
        }
        if (form.containsKey("client_assertion") && !isSecret(form.get("client_assertion"))) {
            return refuse(401, "invalid_client", 700213, "No matching federated identity record found.");
        }
        if (!form.containsKey("client_assertion") && !isSecret(form.getOrDefault("client_secret", ""))) {
            return refuse(401, "invalid_client", 7000215, "Invalid client secret provided.");
        }
        return Arrays.stream(form.getOrDefault("scope", "").split(" ", -1))
                .filter(scope -> scope.endsWith("/.default"))
                .findFirst()
                .map(this::grant)
                .orElseGet(() -> refuse(400, "invalid_scope", 1002012, "The scope must end in /.default."));
    }

    /** A token for a caller that needs no secret: as from a credential's cache, a new one only if none is left. */
    synchronized AccessToken cachedToken(String scope) {
        for (Grant grant : grants.values()) {
            if (accepts(grant.token().getToken(), scope)) {
                return grant.token();
            }
        }
        return issue(scope);
    }

    synchronized boolean accepts(String token, String scope) {
        Grant grant = grants.get(token);
        return grant != null && grant.scope().equals(scope) && !hasExpired(grant);
    }

    synchronized void expire(String token) {
        grants.remove(token);
    }

    private synchronized AccessToken issue(String scope) {
        grants.values().removeIf(this::hasExpired);
        var token = new AccessToken(
                UUID.randomUUID().toString(), clock.instant().plus(LIFETIME).atOffset(ZoneOffset.UTC));
        grants.put(token.getToken(), new Grant(token, scope));
        return token;
    }

    private boolean hasExpired(Grant grant) {
        return !clock.instant().isBefore(grant.token().getExpiresAt().toInstant());
    }

    private boolean isSecret(String offered) {
        return MessageDigest.isEqual(offered.getBytes(UTF_8), secret.getBytes(UTF_8));
    }

    private Reply grant(String scope) {
        ObjectNode body = JsonNodeFactory.instance.objectNode();
        body.put("token_type", "Bearer").put("expires_in", LIFETIME.toSeconds());
        return Reply.json(200, body.put("access_token", issue(scope).getToken()));
    }

    private static Reply refuse(int status, String error, int code, String description) {
        ObjectNode body = JsonNodeFactory.instance.objectNode();
        body.put("error", error).put("error_description", "AADSTS" + code + ": " + description);
        body.putArray("error_codes").add(code);
        return Reply.json(status, body);
    }

    private record Grant(AccessToken token, String scope) {}
}
