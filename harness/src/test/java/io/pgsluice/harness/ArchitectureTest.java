package io.pgsluice.harness;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ArchitectureTest {
  private static final JavaClasses CLASSES = new ClassFileImporter().importPackages("io.pgsluice");

  @ParameterizedTest
  @CsvSource({
    "io.pgsluice, failure model metrics control type postgres catalog config wire",
    "io.pgsluice.source, mask config table pgoutput slot read order ddl emit run",
    "io.pgsluice.sink, config ledger layout ddl stage intake apply schema mirror epoch run",
    "io.pgsluice.cli, report connect pipeline document plan status verify cutover tail command"
  })
  void packagesImportOnlyThoseBeforeThem(String module, String order) {
    List<String> packages =
        Arrays.stream(order.split(" ")).map(name -> module + "." + name).toList();
    for (int i = 0; i < packages.size() - 1; i++) {
      noClasses()
          .that()
          .resideInAPackage(packages.get(i))
          .should()
          .dependOnClassesThat()
          .resideInAnyPackage(packages.subList(i + 1, packages.size()).toArray(String[]::new))
          .check(CLASSES);
    }
  }

  @Test
  void kafkaStaysAtTheEdges() {
    noClasses()
        .that()
        .resideOutsideOfPackages(
            "io.pgsluice.source",
            "io.pgsluice.sink",
            "..config",
            "..wire",
            "..emit",
            "..intake",
            "..cli.connect",
            "..cli.plan",
            "..cli.tail",
            "..example",
            "..harness..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("org.apache.kafka..")
        .check(CLASSES);
  }
}
