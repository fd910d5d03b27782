package moverwatch.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** When the launcher tries again to make its cache, with a script for Java that always fails at it. */
class LauncherTest {
    @TempDir
    Path home;

    @BeforeEach
    void checkOut() throws IOException {
        for (String directory : List.of("src/main", "src/sandbox", "sql", "target", "jdk/bin")) {
            Files.createDirectories(home.resolve(directory));
        }
        for (String file : List.of("moverwatch", "jvm.sh", "pom.xml")) {
            Files.copy(Path.of(file), home.resolve(file));
        }
        Files.createFile(home.resolve("target/moverwatch.jar"));
    }

    @Test
    void aFailureIsNotRepeatedForTheSameJar() throws Exception {
        assertThat(attemptsInThreeCommands(":")).isOne();
    }

    @Test
    void aJarThatWasBuiltDuringAFailureGetsAnAttemptOfItsOwn() throws Exception {
        assertThat(attemptsInThreeCommands("touch -t 203701010000 target/moverwatch.jar"))
                .isEqualTo(2);
    }

    private int attemptsInThreeCommands(String meanwhile) throws IOException, InterruptedException {
        Path java = Files.writeString(home.resolve("jdk/bin/java"), """
                #!/bin/sh
                case "$*" in *CacheMaker*) echo tried >>attempts; %s; exit 1 ;; esac
                """.formatted(meanwhile));
        Files.setPosixFilePermissions(java, PosixFilePermissions.fromString("rwx------"));
        var launcher = new ProcessBuilder("bash", "moverwatch", "status")
                .directory(home.toFile())
                .redirectErrorStream(true);
        launcher.environment().keySet().retainAll(List.of("PATH"));
        launcher.environment().put("JAVA_HOME", home.resolve("jdk").toString());
        launcher.environment().put("MOVERWATCH_AOT_CACHE", "wait");
        for (int i = 0; i < 3; i++) {
            Process command = launcher.start();
            assertThat(command.getInputStream()).isEmpty();
            assertThat(command.waitFor()).isZero();
        }
        return Files.readAllLines(home.resolve("attempts")).size();
    }
}
