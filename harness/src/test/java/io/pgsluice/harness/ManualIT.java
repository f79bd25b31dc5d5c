package io.pgsluice.harness;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgsluice.harness.reference.Manual;
import io.pgsluice.harness.stack.Checkout;
import io.pgsluice.harness.stack.Command;
import io.pgsluice.harness.stack.Disk;
import io.pgsluice.harness.stack.Replication;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Test;

/** Those parts of the manual that take a server, or the built archives. */
class ManualIT {
  @Test
  void sqlAndRestCallsWork() {
    try (Replication shop =
        TestStack.mirror(
            "create table orders (id int primary key); create table customers (id int primary key);"
                + " insert into orders values (1)")) {
      shop.start();
      shop.awaitEqual();
      // A query is only planned, since it may drop a slot.
      List<String> statements =
          Manual.blocks("sql").stream()
              .flatMap(block -> block.lines().filter(line -> !line.startsWith("--")))
              .map(line -> line.startsWith("select") ? "explain " + line : line)
              .toList();
      assertThat(statements).hasSizeGreaterThan(8);
      statements.forEach(
          sql ->
              shop.target()
                  .execute("begin; create publication pgsluice_shop; " + sql + " rollback"));

      shop.target().execute("delete from orders");
      String reset =
          Manual.blocks("sh").stream()
              .filter(block -> block.contains("/offsets"))
              .findAny()
              .orElseThrow();
      for (String call : reset.lines().toList()) {
        shop.eventually(
            () ->
                assertThat(
                        Command.run(
                            Checkout.root(),
                            List.of(
                                call.replace("curl", "curl -s --noproxy 127.0.0.1")
                                    .replace("localhost:8083", shop.connect().uri().toString())
                                    .replace("shop-", shop.name() + "-")
                                    .split(" "))))
                    .doesNotContain("error_code"));
      }
      shop.awaitEqual();
    }
  }

  @Test
  void workerHasThePropertiesThatTheManualGives() {
    assertThat(
            Disk.read(TestStack.STACK.kafka().worker().log().resolveSibling("worker1.properties"))
                .lines())
        .containsAll(Manual.blocks("properties").stream().flatMap(String::lines).toList());
  }

  @Test
  void archivesNameTheLicenceOfEachLibrary() throws IOException {
    String listed = Disk.read(Checkout.root().resolve("THIRD-PARTY.md"));
    for (Path archive : List.of(Checkout.pluginZip(), Checkout.cliZip())) {
      try (ZipFile zip = new ZipFile(archive.toFile())) {
        List<String> files =
            zip.stream().map(entry -> entry.getName().replaceFirst(".*/", "")).toList();
        assertThat(files).contains("LICENSE", "THIRD-PARTY.md");
        assertThat(
                files.stream()
                    .filter(name -> name.endsWith(".jar") && !name.startsWith("pgsluice-")))
            .isNotEmpty()
            .allSatisfy(
                jar -> assertThat(listed).contains("`" + jar.replaceFirst("-\\d.*", "") + "`"));
      }
    }
  }
}
