package moverwatch;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LayersTest {
    /** From the top down. Packages on one level do not see each other. */
    private static final List<List<String>> LEVELS = List.of(
            List.of("sandbox"),
            List.of("cli"),
            List.of("operate"),
            List.of("run"),
            List.of("capture", "reconcile", "ship", "confirm", "detect", "deliver"),
            List.of("record", "baseline"),
            List.of("state"),
            List.of("cdc", "workspace"),
            List.of("schema"),
            List.of("db"),
            List.of("change", "config", "spill"),
            List.of("base"));

    private static final JavaClasses CLASSES = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("moverwatch");

    @Test
    void packagesImportOnlyDownwards() {
        var architecture = layeredArchitecture()
                .consideringOnlyDependenciesInLayers()
                .ensureAllClassesAreContainedInArchitecture();
        List<String> above = new ArrayList<>();
        for (List<String> level : LEVELS) {
            for (String name : level) {
                var layer = architecture
                        .layer(name)
                        .definedBy("moverwatch." + name + "..")
                        .whereLayer(name);
                architecture = above.isEmpty()
                        ? layer.mayNotBeAccessedByAnyLayer()
                        : layer.mayOnlyBeAccessedByLayers(above.toArray(String[]::new));
            }
            above.addAll(level);
        }
        architecture.check(CLASSES);
    }

    @Test
    void noClassNameExistsTwice() throws IOException {
        try (Stream<Path> files = Files.walk(Path.of("src"))) {
            assertThat(files.map(file -> file.getFileName().toString()).filter(name -> name.endsWith(".java")))
                    .isNotEmpty()
                    .doesNotHaveDuplicates();
        }
    }

    @Test
    void noCredentialProbesForAMetadataAddress() {
        noClasses()
                .should()
                .dependOnClassesThat()
                .haveNameMatching("com\\.azure\\.identity\\.(DefaultAzure|ManagedIdentity).*")
                .check(CLASSES);
    }
}
