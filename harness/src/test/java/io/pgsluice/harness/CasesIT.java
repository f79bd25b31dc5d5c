package io.pgsluice.harness;

import io.pgsluice.harness.stack.Checkout;
import io.pgsluice.harness.stack.Disk;
import io.pgsluice.harness.stack.Replication;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Small databases on which replication tools tend to go wrong. */
class CasesIT {
  private static final Path FOLDER = Checkout.root().resolve("harness/src/test/resources/cases");

  static List<String> cases() throws IOException {
    try (Stream<Path> files = Files.list(FOLDER)) {
      return files.map(file -> file.getFileName().toString()).sorted().toList();
    }
  }

  @ParameterizedTest
  @MethodSource("cases")
  void targetEndsExact(String file) {
    String[] parts = Disk.read(FOLDER.resolve(file)).split("\n-- changes\n", 2);
    try (Replication replication = TestStack.replication(parts[0])) {
      replication
          .sourceConfig()
          .putAll(Map.of("tables", "*.*", "keyless.tables", "set_full", "chunk.rows", "500"));

      replication.start();
      replication.awaitEqual();
      TestStack.STACK.source().execute(replication.name(), parts[1]);
      replication.awaitEqual();
    }
  }
}
