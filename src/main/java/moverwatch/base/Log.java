package moverwatch.base;

import java.util.Map;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The daemon's log. A warning or an error cannot be written without its code. */
public final class Log {
    private static final Logger LOGGER = LoggerFactory.getLogger("moverwatch");

    private Log() {}

    public static boolean isDebugging() {
        return LOGGER.isDebugEnabled();
    }

    /** Like every other line, it holds no secret and no captured value. */
    public static void debug(Supplier<String> message) {
        if (isDebugging()) {
            LOGGER.debug(message.get());
        }
    }

    /** Shows at debug level what led to a failure. Any exception is safe here, whatever its message quotes. */
    public static void causes(Throwable failure) {
        if (isDebugging()) {
            CauseChain.of(failure).forEach(LOGGER::debug);
        }
    }

    public static void info(String message) {
        LOGGER.info(message);
    }

    /** A line whose figures also stand as fields of their own in the JSON log. */
    public static void info(String message, Map<String, ?> fields) {
        var line = LOGGER.atInfo();
        for (var field : fields.entrySet()) {
            line = line.addKeyValue(field.getKey(), field.getValue());
        }
        line.log(message);
    }

    public static void warn(Code code, String message) {
        LOGGER.atWarn().addKeyValue("code", code).log(message);
    }

    public static void warn(Problem problem) {
        warn(problem.code(), problem.getMessage());
        causes(problem);
    }

    /** A problem that lists several mistakes gets an entry for each. */
    public static void error(Problem problem) {
        problem.getMessage()
                .lines()
                .forEach(line ->
                        LOGGER.atError().addKeyValue("code", problem.code()).log(line));
        causes(problem);
    }
}
