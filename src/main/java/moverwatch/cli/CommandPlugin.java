package moverwatch.cli;

import java.util.Map;

/** Commands that another part of the jar adds. They are found through {@link java.util.ServiceLoader}. */
public interface CommandPlugin {
    /** Each command's class under the words that call it, such as "demo" or "rules test". */
    Map<String, Class<?>> commands();
}
