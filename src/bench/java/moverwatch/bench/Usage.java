package moverwatch.bench;

import java.util.List;
import java.util.Locale;

/** What a process took for some work. */
record Usage(double seconds, double cpuSeconds, double mebibytes) {
    static Usage median(List<Usage> runs) {
        return new Usage(
                Bench.median(runs.stream().map(Usage::seconds)),
                Bench.median(runs.stream().map(Usage::cpuSeconds)),
                Bench.median(runs.stream().map(Usage::mebibytes)));
    }

    @Override
    public String toString() {
        return String.format(
                Locale.ROOT, "%6.1f s, %6.1f s of CPU, peak RSS %4.0f MiB", seconds, cpuSeconds, mebibytes);
    }
}
