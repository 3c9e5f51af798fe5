package dev.per4j.docs;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.per4j.io.LockFile;
import java.io.ObjectInputStream;
import java.nio.channels.FileLock;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Holds the code to the diagram in architecture.md. */
class ArchitectureTest {
  private static final JavaClasses CODE =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("dev.per4j");

  @Test
  void arrowsRunOneWay() {
    var layers = layeredArchitecture().consideringOnlyDependenciesInLayers();
    for (String name : "io sampling replay gym agent cluster examples".split(" ", -1)) {
      layers = layers.layer(name).definedBy("dev.per4j." + name + "..");
    }
    layers
        .whereLayer("io")
        .mayNotAccessAnyLayer()
        .whereLayer("sampling")
        .mayNotAccessAnyLayer()
        .whereLayer("gym")
        .mayNotAccessAnyLayer()
        .whereLayer("replay")
        .mayOnlyAccessLayers("sampling", "io")
        .whereLayer("agent")
        .mayOnlyAccessLayers("replay", "gym", "io")
        .whereLayer("cluster")
        .mayOnlyAccessLayers("replay", "sampling", "io")
        .check(CODE);
  }

  @Test
  void noPackagesDependOnEachOther() {
    slices().matching("dev.per4j.(**)").should().beFreeOfCycles().check(CODE);
  }

  @ParameterizedTest
  @CsvSource({
    "dev.per4j.replay.internal.priority.., dev.per4j.replay..",
    "dev.per4j.replay.internal.storage.., dev.per4j.replay.. dev.per4j.datasets",
    "dev.per4j.replay.internal.format.., dev.per4j.replay..",
    "dev.per4j.replay.internal.handoff.., dev.per4j.replay..",
    "dev.per4j.replay.internal.., dev.per4j.replay.. dev.per4j.datasets dev.per4j.cluster..",
    "dev.per4j.agent.internal.., dev.per4j.agent..",
    "dev.per4j.agent.training.., dev.per4j.agent.training.. dev.per4j.examples..",
    "org.apache.pekko.., dev.per4j.cluster..",
    "picocli.., dev.per4j.examples..",
    // The programs to copy build networks of their own, as users do.
    "org.nd4j.., dev.per4j.agent.. dev.per4j.examples.programs..",
    "org.deeplearning4j.., dev.per4j.agent.. dev.per4j.examples.programs.."
  })
  void internalsStayAtHome(String internal, String homes) {
    noClasses()
        .that()
        .resideOutsideOfPackages(homes.split(" ", -1))
        .should()
        .dependOnClassesThat()
        .resideInAPackage(internal)
        .check(CODE);
  }

  @Test
  void fileLocksStandOnce() {
    noClasses()
        .that()
        .doNotBelongToAnyOf(LockFile.class)
        .should()
        .dependOnClassesThat()
        .areAssignableTo(FileLock.class)
        .check(CODE);
  }

  @Test
  void nothingUsesJavaDeserialization() {
    noClasses().should().dependOnClassesThat().areAssignableTo(ObjectInputStream.class).check(CODE);
  }
}
