package moverwatch.config;

import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import moverwatch.base.Code;

/**
 * One reading of the environment, with the mistakes that it met. No message shows a value: a secret may have been put
 * into any variable.
 */
final class Variables {
    private final Map<String, String> values;
    private final Mistakes mistakes = new Mistakes(Code.ENVIRONMENT_INVALID);

    Variables(Map<String, String> values) {
        this.values = values;
    }

    void reject(String name, String predicate) {
        mistakes.add(name + " " + predicate);
    }

    void throwIfAny() {
        mistakes.throwIfAny();
    }

    /** NAME, or the content of the file that NAME_FILE names. */
    Optional<Secret> secret(String name) {
        Optional<String> direct = direct(name);
        Optional<String> file = direct(name + "_FILE");
        if (file.isEmpty()) {
            return direct.map(SmallFile::withoutFinalNewlines).map(value -> () -> value);
        }
        if (direct.isPresent()) {
            reject(name, "and " + name + "_FILE are both set. Remove one.");
        }
        return content(name + "_FILE", file.get()).map(_ -> () -> reread(name + "_FILE", file.get()));
    }

    Optional<String> text(String name) {
        return secret(name).map(value -> value.reveal().strip());
    }

    /** The variable as {@code parser} reads it. One that is set but cannot be read is a mistake. */
    <T> Optional<T> parsed(String name, Function<String, Optional<T>> parser, String expected) {
        Optional<String> text = text(name);
        Optional<T> value = text.flatMap(parser);
        if (text.isPresent() && value.isEmpty()) {
            reject(name, "must be " + expected + ".");
        }
        return value;
    }

    <T> Optional<T> required(String name, Function<String, Optional<T>> parser, String expected) {
        if (text(name).isEmpty()) {
            missing(name, expected);
        }
        return parsed(name, parser, expected);
    }

    void missing(String name, String expected) {
        if (direct(name + "_FILE").isEmpty()) {
            reject(name, "is not set. Set it to " + expected + ".");
        } else {
            reject(name + "_FILE", "gives no value. Its file must hold " + expected + ".");
        }
    }

    /** A variable that names a file for others to read. */
    Optional<Path> file(String name) {
        return direct(name)
                .flatMap(path -> attempt(name, path, file -> {
                    SmallFile.bytes(file);
                    return file;
                }));
    }

    boolean has(String name) {
        return direct(name).isPresent();
    }

    private Optional<String> direct(String name) {
        return Optional.ofNullable(values.get(name)).filter(value -> !value.isBlank());
    }

    private Optional<String> content(String name, String path) {
        return attempt(name, path, file -> SmallFile.text(SmallFile.bytes(file)))
                .filter(text -> !text.isBlank());
    }

    private String reread(String name, String path) {
        var again = new Variables(values);
        return again.content(name, path).orElseThrow(() -> {
            again.reject(name, "no longer gives a value. Restore the file that it names.");
            return again.mistakes.problem();
        });
    }

    private <T> Optional<T> attempt(String name, String path, FileUse<T> use) {
        try {
            return Optional.of(use.apply(Path.of(path.strip())));
        } catch (Unusable e) {
            reject(name, "names a file that " + e.getMessage());
        } catch (InvalidPathException e) {
            reject(name, "must be a file's path.");
        }
        return Optional.empty();
    }

    private interface FileUse<T> {
        T apply(Path file) throws Unusable;
    }
}
