package moverwatch.sandbox.workspace;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.HashMap;
import java.util.Map;

/** An HTTP reply, on its way to a socket or straight to the client. */
public final class Reply {
    private final int status;
    private final Map<String, String> headers;
    private final byte[] body;

    private Reply(int status, Map<String, String> headers, byte[] body) {
        this.status = status;
        this.headers = headers;
        this.body = body;
    }

    public static Reply empty(int status) {
        return new Reply(status, Map.of(), new byte[0]);
    }

    public static Reply json(int status, byte[] body) {
        return new Reply(status, Map.of("Content-Type", "application/json; charset=utf-8"), body);
    }

    /** An error as both Log Analytics APIs write it. */
    public static Reply error(int status, String code, String message) {
        return error(status, detail(code, message));
    }

    static Reply error(int status, ObjectNode error) {
        return json(status, JsonNodeFactory.instance.objectNode().set("error", error))
                .with("x-ms-error-code", error.path("code").asText());
    }

    static Reply json(int status, JsonNode body) {
        return json(status, body.toString().getBytes(UTF_8));
    }

    /** One level of an error. */
    static ObjectNode detail(String code, String message) {
        return JsonNodeFactory.instance.objectNode().put("code", code).put("message", message);
    }

    public Reply with(String header, String value) {
        var more = new HashMap<>(headers);
        more.put(header, value);
        return new Reply(status, more, body);
    }

    public int status() {
        return status;
    }

    public Map<String, String> headers() {
        return headers;
    }

    public byte[] body() {
        return body;
    }
}
