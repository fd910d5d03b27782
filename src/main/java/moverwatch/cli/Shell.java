package moverwatch.cli;

import java.io.PrintStream;
import java.util.Map;
import moverwatch.base.Text;

/** What a command has of the world around it. */
public record Shell(Map<String, String> variables, PrintStream out) {
    /** Whatever the line quotes, the terminal shows it and does not obey it. */
    public void println(String line) {
        out.println(Text.printable(line));
    }
}
