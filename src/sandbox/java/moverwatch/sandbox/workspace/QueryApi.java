package moverwatch.sandbox.workspace;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import moverwatch.record.RecordColumn;
import moverwatch.sandbox.kql.Kql;
import moverwatch.sandbox.kql.KqlException;
import moverwatch.sandbox.kql.Table;

/** The Log Analytics query API. */
final class QueryApi {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final Duration CACHED_FOR = Duration.ofMinutes(2);

    private final InstantSource clock;
    private final Faults faults;
    private final StoredRows store;
    private final Map<String, Cached> cache = new ConcurrentHashMap<>();

    QueryApi(InstantSource clock, Faults faults, StoredRows store) {
        this.clock = clock;
        this.faults = faults;
        this.store = store;
    }

    Reply query(byte[] body, String cacheControl) {
        JsonNode request;
        try {
            request = JSON.readTree(body);
        } catch (IOException e) {
            return Reply.empty(200);
        }
        if (!request.path("query").isTextual()) {
            return Reply.empty(200); // As Azure answers a request without a JSON body.
        }
        if (request.hasNonNull("timespan")) {
            return badArgument(Reply.detail("QueryValidationError", "The sandbox takes no timespan; filter in KQL"));
        }
        String kql = request.path("query").textValue();
        if (cacheControl.contains("no-store")) {
            return run(kql);
        }
        Instant now = clock.instant();
        cache.values().removeIf(cached -> !now.isBefore(cached.since().plus(CACHED_FOR)));
        Cached cached = cache.get(kql);
        if (cached != null && !cacheControl.contains("no-cache")) {
            return cached.reply()
                    .with(
                            "Age",
                            Long.toString(Duration.between(cached.since(), now).toSeconds()));
        }
        Reply reply = run(kql);
        if (reply.status() == 200) {
            cache.put(kql, new Cached(reply, now));
        }
        return reply;
    }

    private Reply run(String kql) {
        List<Object[]> all = store.visible();
        List<Object[]> seen = !all.isEmpty() && faults.strikes(Fault.STALE_READ)
                ? all.subList(0, all.size() - 1 - faults.below(Math.min(all.size(), 1000)))
                : all;
        Table result;
        try {
            result = Kql.run(kql, Map.of(RecordColumn.TABLE, new Table(UploadParser.COLUMNS, seen)), clock.instant());
        } catch (KqlException e) {
            return badArgument(explain(e));
        }
        return all.isEmpty() ? Reply.empty(204) : Reply.json(200, ResultWriter.write(result, faults));
    }

    private static ObjectNode explain(KqlException e) {
        boolean syntax = e.kind() == KqlException.Kind.SYNTAX;
        ObjectNode outer = syntax
                ? Reply.detail("SyntaxError", "A recognition error occurred in the query.")
                : Reply.detail("SemanticError", "A semantic error occurred.");
        // Azure gives the position of a syntax error only. Here it is known for every error, and worth having.
        ObjectNode inner = Reply.detail(syntax ? "SYN0002" : "SEM0100", String.valueOf(e.getMessage()))
                .put("line", e.line())
                .put("pos", e.column());
        return outer.set("innererror", inner);
    }

    private static Reply badArgument(ObjectNode inner) {
        ObjectNode error = Reply.detail("BadArgumentError", "The request had some invalid properties");
        error.set("innererror", inner);
        return Reply.error(400, error);
    }

    private record Cached(Reply reply, Instant since) {}
}
