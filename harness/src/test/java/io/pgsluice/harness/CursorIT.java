package io.pgsluice.harness;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.pgsluice.harness.stack.Checkout;
import io.pgsluice.harness.stack.Disk;
import io.pgsluice.harness.stack.Replication;
import io.pgsluice.postgres.Session;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

/** Incremental syncs, by a role that has nothing but SELECT. */
class CursorIT {
  private static Replication incremental(String sourceSql) {
    Replication replication = TestStack.replication(sourceSql);
    TestStack.useReader(replication, "grant select on all tables in schema public to %s");
    replication.setSource("sync=incremental\ncursor=changed_at\nschedule.every=1s");
    return replication;
  }

  @Test
  void tiesAreReadWithOrWithoutAnIndexAndAreNotSentAgain() {
    String[] parts =
        Disk.read(Checkout.root().resolve("harness/src/test/resources/cursor-ties.sql"))
            .split("\n-- changes\n", 2);
    try (Replication replication =
        incremental(
            parts[0]
                + parts[0].replace("feed", "indexed")
                + "create index on indexed (changed_at)")) {
      replication.setSource("chunk.rows=500");
      replication.start();
      replication.awaitEqual();
      replication.source().execute(parts[1] + parts[1].replace("feed", "indexed"));
      replication.awaitEqual();
      TestStack.awaitSync(replication, "feed");
      assertThat(Topic.read(replication.name() + ".public.feed")).hasSize(12_005);

      // Enough for several chunks, whose ends fall inside ties.
      replication
          .source()
          .execute(
              "update indexed set v = 'later', changed_at = now() - id % 7 * interval '1 ms' where"
                  + " id % 3 = 0");
      replication.awaitEqual();
    }
  }

  @Test
  void lateCommitsNullsAndFutureRowsLoseNothingWithAnyCursor() {
    Map<String, String> cursors =
        Map.of(
            "instants",
            "timestamptz default now()",
            "numbers",
            "bigserial",
            "days",
            "date default current_date",
            "western",
            "timestamp default (now() at time zone 'America/Los_Angeles')",
            "decimals",
            "numeric default extract(epoch from now())",
            "texts",
            "text default to_char(now(), 'YYYYMMDDHH24MISSUS')");
    String tables =
        cursors.entrySet().stream()
            .map(
                table ->
                    "create table %1$s (id int primary key, v text, changed_at %2$s); alter table %1$s alter changed_at drop not null; create index on %1$s (changed_at);"
                        .formatted(table.getKey(), table.getValue()))
            .collect(joining());
    Function<String, String> forEach =
        sql -> cursors.keySet().stream().map(sql::formatted).collect(joining());
    try (Replication replication =
            incremental(
                tables
                    + forEach.apply(
                        "insert into %s values (1, 'first'), (2, 'first'); insert into %<s values"
                            + " (3, 'null', null);")
                    + "insert into instants values (9, 'future', '2999-01-01'); insert into days"
                    + " values (9, 'future', 'infinity'); insert into western values (9, 'soon',"
                    + " localtimestamp - interval '2 h'); insert into decimals values (9, 'no"
                    + " number', 'NaN');");
        Session late = replication.newSourceSession().get()) {
      replication.start();
      replication.awaitEqual();
      late.execute("begin;" + forEach.apply("insert into %s values (4, 'late');"));
      for (int id : List.of(5, 6)) {
        replication.source().execute(forEach.apply("insert into %s values (" + id + ", 'early');"));
        replication.awaitEqual();
      }
      late.execute("commit");
      replication.awaitEqual();
      replication
          .source()
          .execute(
              forEach.apply(
                  "update %s set v = 'still null' where id = 3; insert into %<s values (7, 'null',"
                      + " null); update %<s set v = 'edited', changed_at = default where id = 1;"));
      replication.awaitEqual();
    }
  }

  @Test
  void materializedViewLosesNoRowThatARefreshBringsLate() {
    try (Replication replication =
        incremental(
            "create table base (id int primary key, changed_at int); insert into base values (2,"
                + " 2); create materialized view kept as table base")) {
      replication.setSource("tables=kept\ntable.kept.key=id");
      replication.start();
      TestStack.awaitSync(replication, "kept");
      replication
          .source()
          .execute("insert into base values (1, 1); refresh materialized view kept");
      TestStack.awaitRows(replication, "select id from kept", "(1)", "(2)");
    }
  }

  @Test
  void lookbackFindsRowsThatWereStampedEarly() {
    try (Replication replication =
        incremental(
            """
            create table stamped (id int primary key, changed_at timestamptz);
            insert into stamped select g, now() - g * interval '10 min' from generate_series(1, 20) g;
            create table numbered (id int primary key, changed_at int);
            insert into numbered select g, 10 * g from generate_series(1, 20) g;
            """)) {
      replication.setSource("table.stamped.cursor.lookback=1h\ntable.numbered.cursor.lookback=50");
      replication.start();
      replication.awaitEqual();
      TestStack.awaitSync(replication, "stamped");
      replication
          .source()
          .execute(
              "insert into stamped values (21, now() - interval '55 min'), (22, now() - interval '3"
                  + " h'); insert into numbered values (21, 155), (22, 5)");
      Stream.of("stamped", "numbered")
          .forEach(
              table ->
                  TestStack.awaitRows(
                      replication, "select id from " + table + " where id > 20", "(21)"));
    }
  }

  @Test
  void keylessTableIsAppendedWithItsTwinsAndNoRepeats() {
    try (Replication replication =
        incremental(
            "create table hits (page text, changed_at int); insert into hits values ('a', 1), ('b',"
                + " 2), ('b', 2), ('c', null)")) {
      replication.start();
      replication.awaitEqual();
      replication.source().execute("insert into hits values ('b', 2), ('c', null), ('d', 3)");
      replication.awaitEqual();
      TestStack.awaitSync(replication, "hits");
      TestStack.awaitRows(
          replication,
          "select page, _sluice_op, count(*) from hits group by 1, 2",
          "(a,r,1)",
          "(b,r,3)",
          "(c,r,2)",
          "(d,r,1)");
    }
  }

  @Test
  void deletesAreSeenOnlyByANewReadAndAPauseNeedsNone() {
    try (Replication replication =
        incremental(
            "create table items (id int primary key, changed_at serial); insert into items values"
                + " (1), (2)")) {
      replication.start();
      replication.awaitEqual();
      TestStack.awaitStored(replication);
      replication.setSource("table.items.paused=true");
      replication.start();
      TestStack.awaitReason(replication, "items", "paused");
      replication.source().execute("delete from items where id = 1; insert into items values (3)");
      replication.setSource("table.items.paused=false");
      replication.start();
      TestStack.awaitRows(
          replication, "select id from items where not _sluice_deleted", "(1)", "(2)", "(3)");
      replication.setSource("table.items.read.generation=1");
      replication.start();
      replication.awaitEqual();
    }
  }

  @Test
  void syncThatKafkaLostStopsItsTableUntilANewRead() throws Exception {
    try (Replication replication =
            incremental(
                "create table items (id int primary key, changed_at serial); insert into items"
                    + " values (1)");
        Admin admin = TestStack.STACK.kafka().admin()) {
      replication.start();
      replication.awaitEqual();
      TestStack.stop(replication.sinkName());
      for (int id : List.of(2, 3)) {
        replication.source().execute("insert into items values (" + id + ")");
        replication.eventually(
            () ->
                assertThat(Topic.values(replication.name() + ".public.items"))
                    .anyMatch(value -> value.at("/after/id").asInt() == id));
      }
      admin
          .deleteRecords(
              Map.of(
                  new TopicPartition(replication.name() + ".control", 0),
                  RecordsToDelete.beforeOffset(-1)))
          .all()
          .get();
      TestStack.connect().resume(replication.sinkName());
      TestStack.awaitReason(replication, "items", "never arrived");
      replication.setSource("table.items.read.generation=1");
      replication.start();
      replication.awaitEqual();
    }
  }
}
