package moverwatch.sandbox.kql;

import java.util.List;

/** The settings that follow join and union. */
final class Options {
    private Options() {}

    /** The kind that was asked for; the first of {@code kinds} is the default. Hints change no result. */
    static String kind(List<KustoParser.OptionContext> options, List<String> kinds) {
        String kind = kinds.getFirst();
        for (var option : options) {
            String key = option.key.getText();
            if (key.equals("kind")) {
                kind = option.getStop().getText();
                if (!kinds.contains(kind)) {
                    throw Refuse.unsupported(option.getStart(), "kind=" + kind);
                }
            } else if (!key.equals("hint")) {
                throw Refuse.unsupported(option.getStart(), key);
            }
        }
        return kind;
    }
}
