package moverwatch.operate;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import moverwatch.base.Text;
import moverwatch.operate.Remark.Kind;
import moverwatch.state.Chronicle.Decided;
import moverwatch.state.Decision;
import moverwatch.state.TrackedTable;
import org.jspecify.annotations.Nullable;

/** Puts decisions into words: the losses that were accepted, the pauses and maintenances, and all others. */
record DecisionRemarks(List<Decided> decisions, List<TrackedTable> tables) {
    private static final Set<String> LOSSES = Set.of("accept-gap", "give-up", "restore");
    private static final Set<String> SWITCHES = Set.of("pause", "resume", "maintenance");

    Stream<Remark> all() {
        return Stream.of(
                        losses(),
                        stretches(Kind.PAUSE, "Inbox writes were paused", is("pause"), is("resume")),
                        stretches(
                                Kind.MAINTENANCE,
                                "CDC was off the tables for maintenance",
                                is("maintenance").and(each -> each.detail().equals("begin")),
                                is("maintenance").and(each -> each.detail().equals("end"))),
                        others())
                .flatMap(some -> some);
    }

    /** Early versions did not note a gap's table and times, which only its text has. */
    private Stream<Remark> losses() {
        return decisions.stream()
                .filter(decided -> LOSSES.contains(decided.command()))
                .map(decided -> new Remark(
                        decided.command().equals("restore") ? Kind.RESTORE : Kind.GAP,
                        decided.gapFrom(),
                        Objects.requireNonNullElse(
                                decided.gapUntil(), decided.decision().at()),
                        decided.gapTableId() == null
                                ? null
                                : TrackedTable.nameOf(decided.gapTableId(), tables)
                                        .toString(),
                        Text.sentence(decided.detail()) + " "
                                + signed(decided.command().equals("give-up") ? "Given up" : "Accepted", decided),
                        decided,
                        null));
    }

    private Stream<Remark> stretches(Kind kind, String what, Predicate<Decided> begins, Predicate<Decided> ends) {
        List<Remark> remarks = new ArrayList<>();
        Decided open = null;
        for (Decided decided : decisions) {
            if (open == null && begins.test(decided)) {
                open = decided;
            } else if (open != null && ends.test(decided)) {
                remarks.add(stretch(kind, what, open, decided));
                open = null;
            }
        }
        if (open != null) {
            remarks.add(stretch(kind, what, open, null));
        }
        return remarks.stream();
    }

    private static Remark stretch(Kind kind, String what, Decided begin, @Nullable Decided end) {
        return new Remark(
                kind,
                begin.decision().at(),
                end == null ? null : end.decision().at(),
                null,
                signed(what, begin) + " " + (end == null ? "That has not ended." : signed("That was ended", end)),
                begin,
                null);
    }

    private Stream<Remark> others() {
        return decisions.stream()
                .filter(decided -> !LOSSES.contains(decided.command()) && !SWITCHES.contains(decided.command()))
                .map(decided -> new Remark(
                        Kind.DECISION,
                        decided.decision().at(),
                        decided.decision().at(),
                        null,
                        signed(
                                "Decision " + decided.decisionId() + " was a " + decided.command() + " ("
                                        + decided.detail() + ")",
                                decided),
                        decided,
                        null));
    }

    private static Predicate<Decided> is(String command) {
        return decided -> decided.command().equals(command);
    }

    private static String signed(String what, Decided decided) {
        Decision decision = decided.decision();
        return Text.sentence(what + " by " + decision.by() + " at " + Text.time(decision.at())
                + (decision.reason().isBlank() ? "" : ": " + decision.reason()));
    }
}
