package moverwatch.base;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class SmallHeapTest {
    @Test
    void withTheShippedFlagsOldGarbageDoesNotGrowTheHeap() throws IOException {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        Process child = new ProcessBuilder(
                        java,
                        "@jvm.options",
                        "-Xmx1g",
                        "-cp",
                        "target/classes" + File.pathSeparator + "target/test-classes",
                        Churn.class.getName())
                .start();

        String mebibytes = new String(child.getInputStream().readAllBytes(), UTF_8).strip();

        assertThat(Integer.parseInt(mebibytes)).isLessThan(100);
    }

    /** Makes 400 MB of garbage that outlives young collections, and prints the largest size of the heap. */
    static final class Churn {
        private Churn() {}

        static void main() {
            var heap = new SmallHeap();
            byte[][] live = new byte[160][];
            long largest = 0;
            for (int i = 0; i < 4000; i++) {
                live[i % live.length] = new byte[100_000];
                heap.collectIfGrown();
                largest = Math.max(largest, Runtime.getRuntime().totalMemory());
            }
            System.out.println(largest >> 20);
        }
    }
}
