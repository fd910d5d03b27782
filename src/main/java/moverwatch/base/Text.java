package moverwatch.base;

import java.time.Duration;
import java.util.Locale;
import java.util.regex.Pattern;

/** Text for people: logs and the terminal. */
public final class Text {
    // Control characters steer a terminal; the format characters listed reorder or split a line.
    private static final Pattern UNPRINTABLE = Pattern.compile("[\\p{Cc}\\u200E\\u200F\\u2028-\\u202E\\u2066-\\u2069]");

    private Text() {}

    /** Escapes whatever a terminal would obey instead of showing. Inside a JSON string the result is still JSON. */
    public static String printable(String text) {
        return UNPRINTABLE
                .matcher(text)
                .replaceAll(found -> String.format(
                        Locale.ROOT, "\\\\u%04X", (int) found.group().charAt(0)));
    }

    /** At most {@code limit} UTF-16 units, never cut inside a character. */
    public static String clip(String text, int limit) {
        if (text.length() <= limit) {
            return text;
        }
        int end = Character.isHighSurrogate(text.charAt(limit - 2)) ? limit - 2 : limit - 1;
        return text.substring(0, end) + "…";
    }

    /** Another program's words, ended so that a sentence of ours can follow. */
    public static String sentence(String text) {
        String words = text.strip();
        return words.endsWith(".") || words.endsWith("!") || words.endsWith("?") ? words : words + ".";
    }

    /** As one word of a command that can be pasted into a shell. */
    public static String shellWord(String text) {
        return text.matches("[\\w./-]+") ? text : "'" + text.replace("'", "'\\''") + "'";
    }

    /** "1 change", "1,200 changes". */
    public static String count(long count, String noun) {
        return String.format(Locale.ROOT, "%,d %s%s", count, noun, count == 1 ? "" : "s");
    }

    /** A duration in its two largest units, such as "2h 5m". */
    public static String duration(Duration span) {
        if (span.toDays() > 0) {
            return span.toDays() + "d " + span.toHoursPart() + "h";
        }
        if (span.toHours() > 0) {
            return span.toHours() + "h " + span.toMinutesPart() + "m";
        }
        if (span.toMinutes() > 0) {
            return span.toMinutes() + "m " + span.toSecondsPart() + "s";
        }
        return String.format(Locale.ROOT, "%.1fs", Math.max(0, span.toMillis()) / 1000.0);
    }
}
