package moverwatch.workspace;

import static java.util.stream.Collectors.joining;

import com.azure.core.http.HttpHeaderName;
import com.azure.core.http.HttpHeaders;
import com.azure.core.http.HttpPipelineCallContext;
import com.azure.core.http.HttpPipelineNextPolicy;
import com.azure.core.http.HttpPipelineNextSyncPolicy;
import com.azure.core.http.HttpRequest;
import com.azure.core.http.HttpResponse;
import com.azure.core.http.policy.HttpPipelinePolicy;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import moverwatch.base.Log;
import moverwatch.base.Text;
import reactor.core.publisher.Mono;

/**
 * Logs how each call to Azure ended, with the ids that Azure's support asks for. The path is left out with the bodies:
 * it is made of settings, and after a mix-up one of them is the secret.
 */
record HttpLog(String service) implements HttpPipelinePolicy {
    private static final List<HttpHeaderName> SENT = names("x-ms-client-request-id", "client-request-id");
    private static final List<HttpHeaderName> RECEIVED =
            names("x-ms-request-id", "x-ms-correlation-request-id", "x-ms-error-code", "Retry-After");

    @Override
    public HttpResponse processSync(HttpPipelineCallContext call, HttpPipelineNextSyncPolicy next) {
        long start = System.nanoTime();
        try {
            HttpResponse response = next.processSync();
            answered(call.getHttpRequest(), start, response);
            return response;
        } catch (RuntimeException e) {
            failed(call.getHttpRequest(), start, e);
            throw e;
        }
    }

    @Override
    public Mono<HttpResponse> process(HttpPipelineCallContext call, HttpPipelineNextPolicy next) {
        long start = System.nanoTime();
        return next.process()
                .doOnNext(response -> answered(call.getHttpRequest(), start, response))
                .doOnError(failure -> failed(call.getHttpRequest(), start, failure));
    }

    private void answered(HttpRequest request, long start, HttpResponse response) {
        Log.debug(
                () -> line(request, start, "HTTP " + response.getStatusCode()) + show(response.getHeaders(), RECEIVED));
    }

    private void failed(HttpRequest request, long start, Throwable failure) {
        Log.debug(() -> line(request, start, "no reply"));
        Log.causes(failure);
    }

    private String line(HttpRequest request, long start, String outcome) {
        return service + " at " + request.getUrl().getHost() + ": " + outcome + " after "
                + TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start) + " ms" + show(request.getHeaders(), SENT);
    }

    private static String show(HttpHeaders headers, List<HttpHeaderName> names) {
        return names.stream()
                .filter(name -> headers.getValue(name) != null)
                .map(name -> ", " + name.getCaseInsensitiveName() + " " + Text.clip(headers.getValue(name), 100))
                .collect(joining());
    }

    private static List<HttpHeaderName> names(String... names) {
        return Stream.of(names).map(HttpHeaderName::fromString).toList();
    }
}
