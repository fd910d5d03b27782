package moverwatch.workspace;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import moverwatch.base.Code;
import moverwatch.base.Log;
import moverwatch.base.Problem;
import moverwatch.config.Cloud;
import moverwatch.sandbox.workspace.InProcessClient;
import moverwatch.sandbox.workspace.Reply;
import moverwatch.testing.CapturedLog;
import org.assertj.core.api.Assertions;
import org.junit.jupiter.api.Test;

class HttpLogTest {
    private final Rig rig = new Rig();

    @Test
    void everyAttemptShowsItsStatusAndIdsAndNoBody() {
        rig.answer(1, () -> Reply.error(503, "Busy", "hush").with("x-ms-request-id", "id-1"));
        rig.answer(1, () -> {
            throw new UncheckedIOException(new IOException("hush"));
        });
        try (var log = CapturedLog.atDebug()) {
            rig.send(Rig.record("hush"));
            assertThat(rig.ids()).containsExactly("hush");

            assertThat(log.text())
                    .containsPattern("ingestion at \\S+: HTTP 503 after \\d+ ms, x-ms-client-request-id [\\w-]{36},"
                            + " x-ms-request-id id-1, x-ms-error-code Busy")
                    .containsPattern("ingestion at \\S+: no reply")
                    .contains("Caused by: java.io.IOException at [")
                    .containsPattern("ingestion at \\S+: HTTP 204")
                    .containsPattern("query API at \\S+: HTTP 200")
                    .doesNotContain("hush", "Bearer");
        }
    }

    @Test
    void aRefusedSignInShowsItsIdAndItsCausesButNotEntrasEcho() {
        byte[] echo =
                "{\"error\":\"invalid_client\",\"error_description\":\"AADSTS700016: No 'hush'.\"}".getBytes(UTF_8);
        var http = new InProcessClient(request -> Reply.json(401, echo).with("x-ms-request-id", "id-2"));
        var access = new AzureAccess(
                http, new EntraCredential(rig.settings(Cloud.PUBLIC, "https://127.0.0.1"), http, rig.clock));
        try (var log = CapturedLog.atDebug()) {
            Problem problem =
                    Assertions.catchThrowableOfType(Problem.class, () -> access.token(Cloud.PUBLIC.queryScope()));
            Log.error(problem);

            assertThat(problem.code()).isEqualTo(Code.AZURE_SIGN_IN_FAILED);
            assertThat(problem).hasStackTraceContaining("hush");
            assertThat(log.text())
                    .containsPattern("Entra ID at 127.0.0.1: HTTP 401 .*x-ms-request-id id-2")
                    .contains("AADSTS700016", "Caused by: com.microsoft.aad.msal4j.MsalServiceException")
                    .doesNotContain("hush");
        }
    }
}
