package moverwatch.sandbox.workspace;

import com.azure.core.http.HttpHeaders;
import com.azure.core.http.HttpMethod;
import com.azure.core.http.HttpRequest;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.DateTimeException;
import java.time.InstantSource;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;
import moverwatch.base.Code;
import moverwatch.base.Log;
import moverwatch.base.Problem;
import moverwatch.base.Text;
import moverwatch.config.AzureSettings;

/** A {@link FakeWorkspace} over HTTPS, on a free port of 127.0.0.1. */
public final class WorkspaceServer implements AutoCloseable {
    private static final int BODY_LIMIT = 16 << 20;
    private static final int PIECE = 16_384;

    private final Journal journal;
    private final FakeWorkspace workspace;
    private final Path caFile;
    private final HttpsServer server;
    private final URI origin;
    private final ExecutorService threads = Executors.newCachedThreadPool(task -> {
        var thread = new Thread(task, "sandbox-workspace");
        thread.setDaemon(true);
        return thread;
    });

    private volatile Function<HttpRequest, Optional<Reply>> interceptor = request -> Optional.empty();

    private WorkspaceServer(Path dir, Faults faults) throws IOException, GeneralSecurityException {
        LoopbackCertificate certificate = LoopbackCertificate.get(Files.createDirectories(dir));
        caFile = Files.writeString(dir.resolve("workspace-ca.pem"), certificate.pem());
        journal = new Journal(dir.resolve("workspace.uploads"));
        workspace = new FakeWorkspace(InstantSource.system(), faults, journal::append);
        journal.replay(workspace::restore);

        // The JDK's server has no other switch for TCP_NODELAY. Without it each reply waits 40 ms.
        System.setProperty("sun.net.httpserver.nodelay", "true");
        server = HttpsServer.create(new InetSocketAddress(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), 0), 0);
        origin = URI.create("https://127.0.0.1:" + server.getAddress().getPort());
        server.setHttpsConfigurator(new HttpsConfigurator(certificate.context()));
        server.setExecutor(threads);
        server.createContext("/", this::serve);
        server.start();
    }

    /** Serves the rows that an earlier server left in {@code dir}, under a new port and secret. */
    public static WorkspaceServer start(Path dir, Faults faults) {
        try {
            return new WorkspaceServer(dir.toAbsolutePath(), faults);
        } catch (IOException | UncheckedIOException | DateTimeException | GeneralSecurityException e) {
            throw new Problem(
                    Code.LOCAL_IO,
                    Text.printable("The sandbox's workspace cannot start in " + dir + " (" + e + ").")
                            + " Give it a writable directory that is empty or as a sandbox left it.",
                    e);
        }
    }

    /** Lets a benchmark answer some calls in the workspace's place. */
    public void intercept(Function<HttpRequest, Optional<Reply>> answer) {
        interceptor = answer;
    }

    /** For its counters. */
    public FakeWorkspace workspace() {
        return workspace;
    }

    public AzureSettings settings() {
        return workspace.settings(origin, caFile);
    }

    /** The variables that point moverwatch here. Only the directory's own name can bring in an unusual character. */
    public Map<String, String> environment() {
        AzureSettings settings = settings();
        Map<String, String> variables = new LinkedHashMap<>();
        variables.put("MOVERWATCH_WORKSPACE_ID", settings.workspaceId());
        variables.put(
                "MOVERWATCH_INGESTION_ENDPOINT", settings.ingestionEndpoint().toString());
        variables.put("MOVERWATCH_DCR_ID", settings.dcrId());
        variables.put("MOVERWATCH_QUERY_ENDPOINT", settings.queryEndpoint().toString());
        variables.put("MOVERWATCH_CA_FILE", caFile.toString());
        variables.put("AZURE_TENANT_ID", settings.tenantId());
        variables.put("AZURE_CLIENT_ID", settings.clientId());
        variables.put("AZURE_AUTHORITY_HOST", settings.authority().toString());
        variables.put(
                "AZURE_CLIENT_SECRET",
                ((AzureSettings.ClientSecret) settings.credential()).secret().reveal());
        return variables;
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdownNow();
        try {
            journal.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void serve(HttpExchange exchange) throws IOException {
        try (exchange) {
            Reply reply = answer(exchange, exchange.getRequestBody().readNBytes(BODY_LIMIT));
            reply.headers().forEach(exchange.getResponseHeaders()::set);
            byte[] body = reply.body();
            exchange.sendResponseHeaders(reply.status(), body.length == 0 ? -1 : body.length);
            // In small pieces, as the server keeps a buffer of twice the largest write for each connection.
            for (int sent = 0; sent < body.length; sent += PIECE) {
                exchange.getResponseBody().write(body, sent, Math.min(PIECE, body.length - sent));
            }
        }
    }

    private Reply answer(HttpExchange exchange, byte[] body) {
        try {
            var request = new HttpRequest(
                    HttpMethod.valueOf(exchange.getRequestMethod()),
                    origin + exchange.getRequestURI().toString());
            request.setHeaders(new HttpHeaders().setAll(exchange.getRequestHeaders()));
            request.setBody(body);
            return interceptor.apply(request).orElseGet(() -> workspace.handle(request));
        } catch (RuntimeException e) {
            Log.warn(Code.INTERNAL_ERROR, "The sandbox's workspace failed: " + Text.printable(e.toString()));
            return Reply.error(500, "InternalServerError", "The sandbox failed; see its log");
        }
    }
}
