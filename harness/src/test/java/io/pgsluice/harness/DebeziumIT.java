package io.pgsluice.harness;

import io.pgsluice.harness.stack.Checkout;
import io.pgsluice.harness.stack.DebeziumPlugins;
import io.pgsluice.harness.stack.Replication;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each of our connectors with the other one of Debezium's. */
class DebeziumIT {
  private static final String COLUMNS =
      "id, small, big, price, ratio, flag, name, raw, day, clock, local, instant, token, doc";
  private static final String TABLE =
      """
      create table items (id int primary key, small smallint, big bigint, price numeric(12,2), ratio float8, flag boolean, name text,
        raw bytea, day date, clock time, local timestamp, instant timestamptz, token uuid, doc jsonb);
      insert into items select g, g, g * 1e15, g / 4.0, g / 3.0, g % 2 = 0, 'é\\t' || g, '\\x00ff', date '1969-12-25' + g, time '10:00:00.000123' + g * interval '1 h',
        timestamp '2024-02-29 23:59:59.999999', timestamptz '2024-06-01 12:00:00.5+02', md5(g::text)::uuid, jsonb_build_object('g', g) from generate_series(1, 20) g;
      insert into items values (21);
      """;
  private static final String CHANGES =
      "update items set price = price + 1, name = null where id < 5; delete from items where id ="
          + " 6; update items set id = 70 where id = 7; insert into items values (22)";

  @ParameterizedTest(name = "flattened: {0}")
  @ValueSource(booleans = {false, true})
  void debeziumsSourceIntoOurSink(boolean flattened) {
    try (Replication replication =
        TestStack.replication(
            TABLE
                + """
                create table rest (id int primary key, free numeric, millis timestamp(3), zoned timetz, span interval, bits bit(10), forever timestamp, never date, body text, blob bytea, list int[]);
                alter table rest alter body set storage external, alter blob set storage external, alter list set storage external;
                insert into rest values (1, 1.23, '2020-01-01 00:00:00.123', '10:00:00+00', '01:02:03.000004', '1000000011', 'infinity', '-infinity', repeat('x', 9000), repeat('y', 9000)::bytea, array(select generate_series(1, 2000)));
                insert into rest (id, never) values (2, 'infinity');
                """)) {
      DebeziumPlugins.useAsSource(replication);
      replication.setSource(
          flattened
              ? """
              transforms=flat
              transforms.flat.type=io.debezium.transforms.ExtractNewRecordState
              """
              : "skipped.operations=none");
      Checkout.example("debezium", "sink")
          .forEach(
              (name, value) ->
                  replication
                      .sinkConfig()
                      .merge(
                          name,
                          value,
                          (own, example) -> name.matches("dsn|topics.regex") ? own : example));
      replication.start();
      awaitSame(replication);
      replication
          .source()
          .execute(
              CHANGES
                  + "; update rest set free = 5 where id = 1; update rest set id = 3 where id = 1;"
                  + " update rest set forever = '-infinity' where id = 2");
      awaitSame(replication);
      replication
          .source()
          .execute(
              (flattened ? "delete from" : "truncate") + " items; insert into items values (1)");
      awaitSame(replication);
    }
  }

  @Test
  void ourSourceIntoDebeziumsSink() {
    try (Replication replication = TestStack.replication(TABLE)) {
      replication.sourceConfig().keySet().removeIf(name -> name.endsWith(".converter"));
      DebeziumPlugins.useAsSink(replication, true);
      replication.setSink("truncate.enabled=true");
      replication.start();
      String query = "select " + COLUMNS + " from items";
      TestStack.awaitSame(replication, query, query);
      replication.source().execute(CHANGES);
      TestStack.awaitSame(replication, query, query);
      replication.source().execute("truncate items; insert into items values (1)");
      TestStack.awaitSame(replication, query, query);
    }
  }

  private static void awaitSame(Replication replication) {
    Stream.of(
            "select " + COLUMNS + " from items",
            "select id, free, millis, zoned, span, bits, forever, never, md5(body), md5(blob),"
                + " md5(to_jsonb(list)::text) from rest")
        .forEach(query -> TestStack.awaitSame(replication, query, query));
  }
}
