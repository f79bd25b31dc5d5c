package io.pgsluice.harness;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.pgsluice.harness.stack.Checkout;
import io.pgsluice.harness.stack.Disk;
import io.pgsluice.harness.stack.Replication;
import io.pgsluice.postgres.Session;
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

  private static boolean hasIcu() {
    try (Session session = TestStack.STACK.source().connect("postgres")) {
      return session.test("select true from pg_collation where collprovider = 'i'");
    }
  }

  @ParameterizedTest
  @MethodSource("cases")
  void targetEndsExactInBothFormats(String file) {
    String[] parts = Disk.read(FOLDER.resolve(file)).split("\n-- changes\n", 2);
    assumeTrue(!parts[0].contains("x-icu") || hasIcu(), "This Postgres was built without ICU");
    try (Replication rows = TestStack.replication(parts[0]);
        Replication packed = TestStack.packed(parts[0])) {
      List<Replication> both = List.of(rows, packed);
      for (Replication replication : both) {
        replication
            .sourceConfig()
            .putAll(Map.of("tables", "*.*", "keyless.tables", "set_full", "chunk.rows", "500"));
        replication.start();
      }
      both.forEach(Replication::awaitEqual);

      both.forEach(replication -> TestStack.STACK.source().execute(replication.name(), parts[1]));

      both.forEach(Replication::awaitEqual);
    }
  }
}
