package moverwatch.workspace;

import static java.util.Objects.requireNonNull;

import com.azure.core.http.HttpClient;
import com.azure.core.http.HttpRequest;
import com.azure.core.http.HttpResponse;
import com.azure.core.util.Context;
import com.azure.core.util.FluxUtil;
import java.io.UncheckedIOException;
import java.net.http.HttpTimeoutException;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import moverwatch.base.LongWait;
import moverwatch.base.Pending;
import reactor.core.publisher.Mono;

/**
 * Gives each call a limit up to the reply's headers, and twice that for the rest. The client's own time-outs leave out
 * the upload, and start again with every byte of the reply.
 */
record WholeReplies(HttpClient client, Duration limit) implements HttpClient {
    @Override
    public Mono<HttpResponse> send(HttpRequest request) {
        return Mono.fromCallable(() -> sendSync(request, Context.NONE));
    }

    @Override
    public HttpResponse sendSync(HttpRequest request, Context context) {
        try (HttpResponse response = head(request, context)) {
            return new WholeReply(response, body(response, request.getUrl().getHost()));
        }
    }

    private HttpResponse head(HttpRequest request, Context context) {
        Context streamed =
                context.addData("azure-eagerly-read-response", false).addData("azure-ignore-response-body", false);
        // The query client asks for more.
        Duration allowed = (Duration) context.getData("azure-response-timeout").orElse(limit);
        Pending<HttpResponse> call =
                Pending.start(Thread::startVirtualThread, () -> client.sendSync(request, streamed));
        try (var _ = new LongWait(allowed)
                .begin(() -> "a reply from " + request.getUrl().getHost(), call::abandon)) {
            return call.await();
        } catch (CancellationException _) {
            throw new UncheckedIOException(new HttpTimeoutException("the reply did not begin in time"));
        }
    }

    private byte[] body(HttpResponse response, String host) {
        var late = new AtomicBoolean();
        var size = new AtomicLong();
        LongWait wait = new LongWait(limit.multipliedBy(2)).begin(() -> "the rest of a reply from " + host, () -> {
            late.set(true);
            response.close();
        });
        try (wait) {
            byte[] body = FluxUtil.collectBytesInByteBufferStream(response.getBody()
                            .takeUntil(part -> size.addAndGet(part.remaining()) > ResultReader.LARGEST))
                    .block();
            // A body that was closed under its reader may look as if it had ended.
            if (!late.get()) {
                return requireNonNull(body);
            }
        } catch (RuntimeException e) {
            if (!late.get()) {
                throw e;
            }
        }
        throw new UncheckedIOException(new HttpTimeoutException("the reply did not end in time"));
    }
}
