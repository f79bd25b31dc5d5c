package io.pgsluice.harness;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.pgsluice.harness.stack.Cli;
import io.pgsluice.harness.stack.Disk;
import io.pgsluice.harness.stack.Replication;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Drives the commands as a user does. */
class CliIT {
  private static final String SHOP =
      """
      create table orders (id int primary key, note text, big text);
      alter table orders alter big set storage external;
      insert into orders select n, 'note ' || n, repeat('x', 3000) from generate_series(1, 50) n;
      create table prices (id int primary key, cents int);
      insert into prices values (1, 100);
      """;
  private static final String SPEC =
      """
      source:
        ref: db
        streams:
          - orders
          - {name: prices, sync: Full_Refresh}
      destination: {ref: db, deletes: hard}
      schemaPolicy: block
      """;

  @Test
  void threeCommandsLeadFromTwoDsnsToAVerifiedCopy() {
    try (Replication shop =
        TestStack.replication(
            SHOP
                + """
                create schema "Odd One"; create table "Odd One"."a.b, c" (n int); insert into "Odd One"."a.b, c" values (1), (1)\
                """)) {
      Cli cli = new Cli(shop);
      String source = shop.sourceServer().dsn(shop.name());
      String target = shop.targetServer().dsn(shop.name());
      Cli.Result file =
          cli.exactly(
              "discover",
              "--source-dsn",
              source,
              "--target-dsn",
              target,
              "--generate",
              "--secrets",
              "file:" + cli.secrets());
      assertThat(file.all()).doesNotContain("postgres:postgres");
      Disk.write(cli.file(), file.out());
      assertThat(cli.spawn(0, "apply").out()).contains(shop.name() + " created");
      assertThat(cli.spawn(0, "verify --wait").out())
          .contains("3 tables, 3 equal")
          .doesNotContain("\033");
      TestStack.awaitRows(shop, "select n from odd_one.a_b__c", "(1)", "(1)");

      JsonNode orders = cli.expect(0, "discover -o json").json().path(0).path("tables").path(1);
      assertThat(orders.toString())
          .contains(
              "public.orders",
              "\"key\":[\"id\"]",
              "[\"cdc\",\"incremental\",\"full_refresh\"]",
              "{\"name\":\"note\",\"type\":\"text\"}");
      assertThat(cli.exactly("status").out()).contains("Pipeline " + shop.name());
    }
  }

  @Test
  void pipelineIsPlannedAppliedOperatedAndDeleted() {
    try (Replication shop = TestStack.replication(SHOP)) {
      Cli cli = new Cli(shop);
      cli.declare(SPEC);
      assertThat(cli.expect(0, "check").out())
          .contains(
              "source of " + shop.name() + " is ready", "target of " + shop.name() + " is ready");
      assertThat(cli.expect(0, "plan").out())
          .contains("would be created")
          .containsPattern("public.orders +cdc +merge +exactly_once")
          .containsPattern("public.prices +full_refresh +overwrite +effectively_once");
      cli.expect(0, "apply --dry-run");
      assertThat(shop.connect().connectors()).doesNotContain(shop.sourceName(), shop.sinkName());
      String version = cli.expect(0, "apply -o json").json().path(0).path("version").asText();
      cli.expect(0, "verify --wait");
      Map<String, String> applied = config(shop);
      assertThat(applied.get("password")).startsWith("${file:");
      assertThat(cli.expect(0, "apply").out()).contains("unchanged (version " + version + ")");
      assertThat(config(shop)).isEqualTo(applied);
      assertThat(cli.expect(0, "status").out())
          .contains("healthy (version " + version, "task 0 running", "retains")
          .containsPattern("public.orders +streaming");

      syncs(shop, cli);
      pausesAndResets(shop, cli);
      assertThat(cli.expect(0, "apply").out())
          .as("requests are not taken back")
          .contains("unchanged (version " + version + ")");
      holds(shop, cli);
      deletes(shop, cli);
    }
  }

  private static void syncs(Replication shop, Cli cli) {
    shop.source()
        .execute("update prices set cents = 200; update orders set note = 'synced' where id = 1");
    assertThat(cli.expect(3, "verify --stream prices").out()).contains("since its last sync");
    assertThat(cli.expect(0, "sync --wait").out()).contains("Synced public.prices: 1 row");
    assertThat(shop.target().text("select cents || note from prices join orders using (id)"))
        .isEqualTo("200synced");
    assertThat(cli.expect(0, "syncs -o json").json().findValuesAsText("rows"))
        .containsExactly("1", "1");
    shop.source().execute("update prices set cents = 300");
    cli.expect(0, "verify --sync");
    assertThat(shop.target().text("select cents from prices")).isEqualTo("300");
  }

  private static void pausesAndResets(Replication shop, Cli cli) {
    cli.expect(0, "pause");
    assertThat(cli.expect(1, "status").out()).contains(": paused");
    assertThat(cli.expect(0, "plan").out()).contains("state: paused -> running");
    cli.expect(0, "resume");
    assertThat(cli.expect(2, "pause --stream ordres").err())
        .contains("Did you mean public.orders?");
    cli.expect(0, "pause --stream orders");
    TestStack.awaitReason(shop, "orders", "paused");
    shop.source().execute("update orders set note = 'missed' where id = 1");
    TestStack.awaitStored(shop);
    cli.expect(0, "resume --stream orders");
    TestStack.awaitRows(shop, "select note from orders where id = 1", "(missed)");
    for (String reset : List.of("reset --wait --stream orders", "reset --wait")) {
      shop.target().execute("delete from orders where id = 2");
      cli.expect(0, reset);
      assertThat(shop.target().texts("select note from orders where id = 2"))
          .as(reset)
          .containsExactly("note 2");
    }
  }

  private static void holds(Replication shop, Cli cli) {
    shop.source()
        .execute(
            "alter table orders add kept int, add unwanted int; update orders set kept = 7,"
                + " unwanted = 8 where id = 1");
    shop.eventually(
        () ->
            assertThat(cli.expect(0, "holds -o json").json().findValuesAsText("column"))
                .containsExactly("kept", "unwanted"));
    List<String> ids = cli.expect(0, "holds -o json").json().findValuesAsText("id");
    assertThat(cli.expect(1, "status").out()).contains("needs attention", ids.get(0));
    cli.expect(0, "holds release --id " + ids.get(0));
    assertThat(cli.expect(2, "holds discard --id " + ids.get(1)).err()).contains("--yes");
    cli.expect(0, "holds discard --yes --id " + ids.get(1));
    TestStack.awaitRows(shop, "select kept from orders where id = 1", "(7)");
    assertThat(cli.expect(0, "holds").out()).contains("Nothing is held");
    cli.expect(0, "verify --stream orders");
  }

  private static void deletes(Replication shop, Cli cli) {
    cli.expect(2, "delete");
    assertThat(shop.connect().connectors()).contains(shop.sourceName());
    cli.expect(0, "delete --yes");
    assertThat(shop.connect().connectors()).doesNotContain(shop.sourceName(), shop.sinkName());
    assertThat(
            shop.source()
                .texts(
                    "select slot_name from pg_replication_slots where database = current_database()"
                        + " union all select pubname from pg_publication"))
        .isEmpty();
    assertThat(shop.target().text("select note from orders where id = 1")).isEqualTo("missed");

    shop.source().execute("update orders set note = 'again' where id = 1");
    cli.expect(0, "apply");
    TestStack.awaitRows(shop, "select note from orders where id = 1", "(again)");
  }

  @Test
  void planTellsWhatIsReadAgainAndRefusesAWeakStream() {
    try (Replication shop = TestStack.replication(SHOP + "create table log (n int)")) {
      Cli cli = new Cli(shop);
      cli.declare("source: {ref: db}\ndestination: {ref: db}");
      assertThat(cli.expect(1, "check -o json").json().path(0).path("sql").toString())
          .isEqualTo("[\"ALTER TABLE \\\"public\\\".\\\"log\\\" REPLICA IDENTITY FULL;\"]");
      assertThat(cli.exactly("check", "--source-dsn", shop.sourceServer().dsn(shop.name())).out())
          .contains("REPLICA IDENTITY FULL;");
      cli.declare("source: {ref: db, streams: [{name: log, cursor: n}]}\ndestination: {ref: db}");
      assertThat(cli.expect(1, "apply").out())
          .contains("public.log is at_least_once, and effectively_once is required");
      assertThat(shop.connect().connectors()).doesNotContain(shop.sourceName());

      cli.declare("source: {ref: db, streams: [orders, prices]}\ndestination: {ref: db}");
      cli.expect(0, "apply");
      cli.declare(
"""
source: {ref: db, streams: [{name: orders, filter: id < 3}, prices]}
destination: {ref: db}
delivery: {commit: {interval: 50ms}}
""");
      assertThat(cli.expect(0, "plan").out())
          .contains("commit.interval: (not set) -> 50ms", "public.orders: read again")
          .doesNotContain("public.prices: read");
      assertThat(cli.expect(0, "apply").out()).contains("updated");
      TestStack.awaitRows(shop, "select id from orders where not _sluice_deleted", "(1)", "(2)");
      cli.expect(0, "verify --wait");
      shop.target().execute(" alter table prices drop cents");
      assertThat(cli.expect(0, "verify --repair").out())
          .contains("Column cents is gone from the target", "2 equal");
      shop.target().execute("alter table prices alter cents type numeric(12, 2)");
      cli.expect(0, "verify");

      String file = Disk.read(cli.file());
      Disk.write(cli.file(), file.replace("name: " + shop.name() + "}", "name: other}"));
      assertThat(cli.expect(1, "plan").out())
          .contains("public.orders on the target belongs to connector " + shop.sinkName());
      Disk.write(
          cli.file(),
          file.replace(":" + shop.targetServer().port(), ":" + shop.sourceServer().port()));
      assertThat(cli.expect(1, "plan").out()).contains("are one database");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"row", "packed"})
  void tailPrintsTheSameForEitherFormat(String format) {
    try (Replication shop = TestStack.replication(SHOP)) {
      Cli cli = new Cli(shop);
      cli.declare("source: {ref: db, recordFormat: " + format + "}\ndestination: {ref: db}");
      cli.expect(0, "apply");
      cli.expect(0, "verify --wait");
      shop.source()
          .execute(
              "insert into orders values (51, null, repeat('é', 400000)); update orders set id ="
                  + " 52, note = 'a\"b' where id = 1; delete from orders where id = 2; truncate"
                  + " orders");
      cli.expect(0, "sync --wait");
      List<String> lines =
          cli.expect(
                  0,
                  "tail --no-follow --stream orders --bootstrap-server "
                      + TestStack.STACK.kafka().bootstrap())
              .out()
              .lines()
              .map(
                  line ->
                      line.replaceFirst(",\"lsn\":\"\\w+/\\w+\",\"txId\":\\d+", "")
                          .replace("é".repeat(400_000), "é...")
                          .replace("{\"schema\":\"public\",\"table\":\"orders\",", "")
                          .replace('"', '\''))
              .toList();
      assertThat(lines.subList(0, 50))
          .allMatch(line -> line.startsWith("'op':'r','after':{'id':'"));
      assertThat(lines.subList(50, lines.size()))
          .containsExactly(
              "'op':'c','after':{'id':'51','note':null,'big':'é...'}}",
              "'op':'u','before':{'id':'1'},'after':{'id':'52','note':'a\\'b'},'unchanged':['big']}",
              "'op':'d','before':{'id':'2'}}",
              "'op':'t'}");
    }
  }

  private static Map<String, String> config(Replication shop) {
    return shop.connect().config(shop.sourceName()).orElseThrow();
  }

  @Test
  void pipelineWhoseTopicsAnotherWouldTakeIsRefused() {
    try (Replication shop = TestStack.loaded("create table t (id int primary key)")) {
      Cli cli = new Cli(shop);
      cli.declare("source: {ref: db}\ndestination: {ref: db}");
      Disk.write(
          cli.file(),
          Disk.read(cli.file())
              .replace("{name: " + shop.name(), "{name: other")
              .replace(
                  "source: {ref: db",
                  "source: {ref: db, config: {topic.prefix: " + shop.name() + ".eu}"));
      assertThat(cli.expect(1, "plan").out())
          .contains(
              shop.name() + " has topic.prefix " + shop.name() + ", so the two would share topics");
    }
  }
}
