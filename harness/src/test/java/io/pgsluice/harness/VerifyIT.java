package io.pgsluice.harness;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgsluice.harness.stack.Cli;
import io.pgsluice.harness.stack.Replication;
import io.pgsluice.harness.stack.Workload;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class VerifyIT {
  private static final String TABLES =
      """
      create type mood as enum ('sad', 'glad', 'calm');
      create table items (id bigint primary key, amount numeric, note text);
      insert into items select n, 1.0, 'n' from generate_series(1, 120000) n;
      create table moods (mood mood, "Odd ""Name\"\"" text, doc json, at timestamptz, primary key (mood, "Odd ""Name\"\""));
      insert into moods values ('sad', 'it''s?', '{"a": 1}', 'infinity'), ('glad', '', null, now());
      create table twins (n int); alter table twins replica identity full;
      insert into twins values (1), (1), (null);
      """;

  @ParameterizedTest
  @ValueSource(strings = {"warehouse", "mirror"})
  void findsEachKindOfDifferenceUnderWritesAndMendsIt(String layout) {
    try (Replication shop = TestStack.replication(TABLES)) {
      Cli cli = new Cli(shop);
      cli.declare(
          "source: {ref: db, recordFormat: packed"
              + (layout.equals("mirror") ? ", config: {roles.capture: false}" : "")
              + "}\ndestination: {ref: db, layout: "
              + layout
              + "}");
      cli.expect(0, "apply");
      Random random = new Random(1);
      try (Workload writes =
          new Workload(
              shop.newSourceSession(),
              () ->
                  """
                  update items set amount = amount + 1 where id in (10, %d);
                  delete from items where id = %d;
                  insert into items values (%d, 0, null) on conflict do nothing;
                  select pg_sleep(0.005)\
                  """
                      .formatted(
                          100 + random.nextInt(110_000),
                          200_000 + random.nextInt(20),
                          200_000 + random.nextInt(20)))) {
        cli.expect(0, "verify --wait");
        shop.target()
            .execute(
                """
                update items set amount = 1.00 where id = 1;
                delete from items where id = 119999;
                insert into items (id) values (-5);
                update moods set doc = '{"a":1}' where doc is not null;
                delete from twins where ctid = (select min(ctid) from twins where n = 1)\
                """);
        assertThat(cli.expect(1, "verify -o json").json().findValues("differences"))
            .map(found -> found.toString().replace('"', '`'))
            .containsExactly(
                "[{`kind`:`changed`,`key`:{`id`:`1`}},{`kind`:`extra`,`key`:{`id`:`-5`}},{`kind`:`missing`,`key`:{`id`:`119999`}}]",
                "[{`kind`:`changed`,`key`:{`mood`:`sad`,`Odd \\`Name\\``:`it's?`}}]",
                "[{`kind`:`missing`,`key`:{}}]");
        assertThat(cli.expect(0, "verify --repair").out())
            .contains("missing: id = 119999", "3 tables, 3 equal");
        assertThat(writes.transactions()).isPositive();
      }
      String live = layout.equals("mirror") ? "" : " where not _sluice_deleted";
      TestStack.awaitSame(
          shop, "select id, amount from items", "select id, amount from items" + live);
      TestStack.awaitSame(shop, "select n from twins", "select n from twins" + live);
    }
  }

  @Test
  void databasesOfOtherEncodingsCompareEqual() {
    try (Replication shop =
        TestStack.replication(
            "create table words (word text primary key); insert into words values ('café'),"
                + " ('naïve')")) {
      shop.target().close();
      shop.targetServer().execute("postgres", "drop database " + shop.name() + " with (force)");
      shop.targetServer()
          .execute(
              "postgres",
              "create database " + shop.name() + " template template0 encoding LATIN1 locale 'C'");
      Cli cli = new Cli(shop);
      cli.declare("source: {ref: db}\ndestination: {ref: db}");
      cli.expect(0, "apply");
      assertThat(cli.expect(0, "verify --wait -o json").json().path(0).toString())
          .contains("\"rows\":2,\"busy\":0");
    }
  }
}
