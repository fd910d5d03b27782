package moverwatch.base;

import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Text for people: logs and the terminal. */
public final class Text {
    // Some scripts and emoji need a joiner between two of their characters, or a variant's mark after one.
    private static final String SCRIPT = "[^\\p{ASCII}" + Padding.CHARACTER + "]";
    private static final Pattern UNPRINTABLE = Pattern.compile("(?! )(?!(?<=" + SCRIPT + "|\\uFE0F)[\\u200C\\u200D]"
            + SCRIPT + ")(?!(?<=" + SCRIPT + ")[\\uFE00-\\uFE0F])" + Padding.CHARACTER);

    private Text() {}

    /**
     * Escapes whatever a terminal would obey, and whatever cannot be seen or told from a space. Inside a JSON string the
     * result is still JSON.
     */
    public static String printable(String text) {
        return text.chars().allMatch(unit -> unit >= ' ' && unit <= '~')
                ? text
                : UNPRINTABLE.matcher(text).replaceAll(found -> Matcher.quoteReplacement(escaped(found.group())));
    }

    /** For a value that is printed bare, where a space at its edge would not show. Such a one gets quotes. */
    public static String value(String text) {
        return text.startsWith(" ") || text.endsWith(" ") ? '"' + printable(text) + '"' : printable(text);
    }

    private static String escaped(String text) {
        return text.chars()
                .mapToObj(unit -> String.format(Locale.ROOT, "\\u%04X", unit))
                .collect(Collectors.joining());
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

    /** To the second, in UTC. */
    public static String time(Instant time) {
        return time.truncatedTo(ChronoUnit.SECONDS).toString();
    }
}
