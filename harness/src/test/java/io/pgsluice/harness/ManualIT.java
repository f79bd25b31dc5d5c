package io.pgsluice.harness;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.pgsluice.harness.reference.Manual;
import io.pgsluice.harness.stack.Checkout;
import io.pgsluice.harness.stack.Cli;
import io.pgsluice.harness.stack.Disk;
import io.pgsluice.harness.stack.Postgres;
import io.pgsluice.harness.stack.Replication;
import io.pgsluice.model.Json;
import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Those parts of the manual that take a server, or the built archives. */
class ManualIT {
  private static final String SHOP =
      """
      create table orders (id int primary key); create table customers (id int primary key);
      insert into orders values (1)
      """;

  @Test
  void sqlWorks() {
    try (Replication shop = TestStack.mirror(SHOP)) {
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

      List<String> inline =
          Manual.spans().stream().filter(span -> span.startsWith("select ")).toList();
      assertThat(inline).contains("select pgsluice.remove_capture();");
      inline.stream()
          .filter(sql -> !sql.contains("pg_log_standby_snapshot") || TestStack.majorVersion() >= 16)
          .forEach(sql -> shop.source().execute("explain " + sql));
    }
  }

  @Test
  void restCallsExist() throws IOException, InterruptedException {
    List<String> calls =
        Manual.spans().stream().filter(span -> span.matches("[A-Z]+ /connector.*")).toList();
    assertThat(calls).hasSizeGreaterThan(4);
    try (Replication shop = TestStack.loaded(SHOP)) {
      for (String call : calls) {
        String[] words =
            call.replace("<name>", "shop-source").replace("shop", shop.name()).split(" ", 2);
        HttpRequest request =
            HttpRequest.newBuilder(shop.connect().uri().resolve(words[1]))
                .header("Content-Type", "application/json")
                .method(
                    words[0],
                    HttpRequest.BodyPublishers.ofString(words[0].equals("GET") ? "" : "{}"))
                .build();
        assertThat(
                HttpClient.newHttpClient()
                    .send(request, HttpResponse.BodyHandlers.discarding())
                    .statusCode())
            .as(call)
            .isNotIn(404, 405);
      }
    }
  }

  @Test
  void examplesArePostedAndTheSourceIsReset(@TempDir Path folder) {
    try (Replication shop = TestStack.replication(SHOP)) {
      ReaderShell shell =
          ReaderShell.of(shop, folder)
              .bring("examples/warehouse/source.json", "examples/warehouse/sink.json");
      assertThat(shell.run(Recipe.POST_EXAMPLES)).doesNotContain("error_code");
      shop.awaitEqual();
      TestStack.awaitStored(shop);

      shop.target().execute("delete from orders");
      // Connect stops a connector a moment after it has answered.
      Recipe.RESET
          .block()
          .lines()
          .forEach(
              call ->
                  shop.eventually(() -> assertThat(shell.run(call)).doesNotContain("error_code")));
      shop.awaitEqual();
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"README_PIPELINE", "FIRST_PIPELINE"})
  void twoDsnsBecomeAVerifiedCopy(Recipe recipe, @TempDir Path folder) {
    try (Replication shop = TestStack.replication(SHOP)) {
      ReaderShell shell =
          ReaderShell.of(shop, folder)
              .swap("//me:", "//postgres:")
              .swap("=...", "=" + Postgres.PASSWORD)
              .export("SOURCE", shop.sourceServer().dsn(shop.name()))
              .export("TARGET", shop.targetServer().dsn(shop.name()));
      assertThat(shell.run(recipe)).contains("2 tables, 2 equal");
    }
  }

  @Test
  void tailPrintsWhatTheManualShows(@TempDir Path folder) throws IOException {
    List<String> shown =
        fields(
            Manual.blocks("json").stream()
                .filter(block -> block.startsWith("{\"schema\""))
                .findAny()
                .orElseThrow());
    try (Replication shop =
        TestStack.loaded(
            """
            create table orders (id int primary key, note text, scan text); alter table orders alter scan set storage external;
            insert into orders values (7, null, repeat('x', 9000))
            """)) {
      Path output = folder.resolve("output");
      Process tail = ReaderShell.of(shop, folder).start(Recipe.TAIL, output);
      try {
        shop.eventually(
            () -> {
              shop.source().execute("update orders set note = null");
              assertThat(
                      Disk.read(output)
                          .lines()
                          .filter(line -> line.endsWith("}"))
                          .map(ManualIT::fields))
                  .contains(shown);
            });
      } finally {
        tail.destroyForcibly();
      }
    }
  }

  @Test
  void validationGivesTheCapturesScript(@TempDir Path folder) {
    try (Replication shop = TestStack.mirror(SHOP)) {
      TestStack.useReader(shop, "alter role %s replication");
      String script =
          ReaderShell.of(shop, folder)
              .swap("postgres://postgres@", "postgres://" + shop.name() + "_reader@")
              .swap("curl", "curl -s")
              .bring("examples/mirror/source.json")
              .run(Recipe.CAPTURE_SCRIPT);
      TestStack.run(shop, script);
      assertThat(shop.source().lines("select evtname from pg_event_trigger"))
          .containsExactlyInAnyOrder("pgsluice_changed", "pgsluice_dropped");
    }
  }

  @Test
  void mirrorIsCutOverWithAWayBack(@TempDir Path folder) {
    try (Replication shop =
        TestStack.replication(
            TestStack.STACK.source(), TestStack.STACK.newServer("logical").address(), SHOP)) {
      shop.useExample("mirror");
      shop.setSource("roles=" + shop.name() + "_*");
      shop.start();
      shop.eventually(
          () -> assertThat(new Cli(shop).exactly("status", shop.name()).code()).isZero());
      // The server has other tests' roles, which this mirror does not carry.
      ReaderShell shell =
          ReaderShell.of(shop, folder)
              .swap("systemctl stop", "touch")
              .swap("cutover", "cutover --acknowledge not-carried");
      assertThat(shell.run(Recipe.CUTOVER)).contains("Nothing blocks", "It is safe");
      assertThat(folder.resolve(shop.name() + "-app")).exists();
      shop.target().execute("insert into orders values (2)");
      shop.eventually(
          () ->
              assertThat(shop.source().lines("select id::text from orders"))
                  .containsExactlyInAnyOrder("1", "2"));
      assertThat(new Cli(shop).exactly("delete", shop.name() + "-back", "--yes").code()).isZero();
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

  private static List<String> fields(String json) {
    return Json.read(json, JsonNode.class).properties().stream().map(Map.Entry::getKey).toList();
  }
}
