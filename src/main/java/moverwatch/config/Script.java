package moverwatch.config;

import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Optional;

/**
 * A rule or the inbox statement, from the file that config.json names.
 *
 * @param file where it came from, for messages
 * @param text ends in one newline, so that a closing comment cannot swallow what is put after it
 */
record Script(String file, String text) {
    private static final int MAX_PATH_LENGTH = 1000;

    static Optional<Script> read(Setting path) {
        return path.text(MAX_PATH_LENGTH).flatMap(text -> read(path, text, false));
    }

    /** Reads the file that is meant when the config names none. Only then can a built-in stand in for it. */
    static Optional<Script> read(Setting owner, String defaultPath) {
        return read(owner, defaultPath, true);
    }

    /** Reads a path relative to config.json. What is wrong is laid at {@code owner}. */
    private static Optional<Script> read(Setting owner, String path, boolean byDefault) {
        try {
            // A config written on Windows must also work in the container.
            Path file = owner.place().file().resolveSibling(path.replace('\\', '/'));
            boolean builtIn = (path.equals(BuiltIns.RULE) || path.equals(BuiltIns.INBOX)) && Files.notExists(file);
            // A link that leads nowhere is a site's file too.
            if (builtIn && (!byDefault || Files.isSymbolicLink(file))) {
                throw new Unusable(
                        "does not exist. Put it back or, to use the built-in on purpose, write it with the one line `"
                                + BuiltIns.DIRECTIVE + path + "`.");
            }
            String text = (builtIn ? BuiltIns.text(path) : BuiltIns.resolve(SmallFile.text(SmallFile.bytes(file))))
                    .stripTrailing();
            if (text.isEmpty()) {
                throw new Unusable("is empty. Write its text, or name another file.");
            }
            if (text.lines().anyMatch(line -> line.strip().startsWith(BuiltIns.DIRECTIVE))) {
                throw new Unusable(
                        "has a #built-in line beside other text, or for a name that is not built in. Remove that line.");
            }
            return Optional.of(new Script(builtIn ? BuiltIns.standIn(path) : file.toString(), text + "\n"));
        } catch (Unusable e) {
            owner.reject("needs the file " + path + ", which " + e.getMessage());
        } catch (InvalidPathException e) {
            owner.reject("needs the file " + path + ", which is not a valid path here. Rename it.");
        }
        return Optional.empty();
    }
}
