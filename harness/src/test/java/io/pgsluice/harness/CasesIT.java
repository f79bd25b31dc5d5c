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
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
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
  void targetEndsExactWithRowRecords(String file) {
    check(file, TestStack::replication);
  }

  @ParameterizedTest
  @MethodSource("cases")
  @Tag("slow")
  void targetEndsExactWithPackedRecords(String file) {
    check(file, TestStack::packed);
  }

  @ParameterizedTest
  @MethodSource("cases")
  @Tag("slow")
  void mirrorEndsExact(String file) {
    String[] parts = parts(file);
    try (Replication replication = TestStack.mirror(parts[0])) {
      replication.setSource("roles=*");
      replication.start();
      TestStack.awaitMirrored(replication);
      TestStack.run(replication, parts[1]);
      TestStack.awaitMirrored(replication);
    }
  }

  private static String[] parts(String file) {
    String[] parts = Disk.read(FOLDER.resolve(file)).split("\n-- changes\n", 2);
    assumeTrue(!parts[0].contains("x-icu") || hasIcu(), "This Postgres was built without ICU");
    return parts;
  }

  static void check(String file, Function<String, Replication> pipeline) {
    String[] parts = parts(file);
    try (Replication replication = pipeline.apply(parts[0])) {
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
