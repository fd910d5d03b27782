package moverwatch.cli;

import static java.util.stream.Collectors.joining;

import java.util.List;
import moverwatch.base.Text;
import moverwatch.operate.Remark;
import moverwatch.operate.Ruling;
import moverwatch.state.EventTrails;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.text.WordUtils;

/** The words and the layout that {@code explain} and {@code report} share. */
final class Rulings {
    private static final int WIDTH = 120;

    private Rulings() {}

    /** Its name, with the versions that judged. */
    static String rule(Ruling ruling) {
        return (ruling.rule() + " " + String.join(" ", ruling.versions())).strip();
    }

    /** Its event, and who decided what about it. Empty if it has none. */
    static String event(Ruling ruling) {
        EventTrails.Trail event = ruling.event();
        if (event == null) {
            return "";
        }
        return "Event " + event.eventId() + " (" + event.eventType() + ") is " + event.state() + " since "
                + Text.time(event.stateSince())
                + (event.inboxId() == null ? "" : ", as inbox row " + event.inboxId()) + "."
                + ruling.decisions().stream()
                        .map(decided -> " "
                                + Text.sentence(StringUtils.capitalize(decided.command()) + " by "
                                        + decided.decision().by()
                                        + (decided.decision().reason().isBlank()
                                                ? ""
                                                : ": " + decided.decision().reason())))
                        .collect(joining());
    }

    static void print(Shell shell, List<Remark> remarks) {
        remarks.forEach(remark -> wrap(shell, "%-16s".formatted(remark.kind()), remark.text()));
        if (!remarks.isEmpty()) {
            shell.println("");
        }
    }

    /** Breaks a text to fit a terminal, and indents it as far as its lead. */
    static void wrap(Shell shell, String lead, String text) {
        String start = lead;
        for (String line : WordUtils.wrap(Text.printable(text), WIDTH - lead.length(), "\n", true)
                .split("\n", -1)) {
            shell.println((start + line).stripTrailing());
            start = " ".repeat(lead.length());
        }
    }
}
