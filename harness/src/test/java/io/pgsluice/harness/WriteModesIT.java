package io.pgsluice.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.pgsluice.harness.stack.Replication;
import io.pgsluice.postgres.Session;
import io.pgsluice.postgres.Sql;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

/** Appended tables, modes that do not go together, and the scope of a commit. */
class WriteModesIT {
  @Test
  void appendHasEachChangeOnceAndANewReadAddsOnlyWhatDiffers() {
    try (Replication replication =
        TestStack.replication(
            """
            create table docs (id int primary key, n int, body text);
            alter table docs alter body set storage external;
            insert into docs values (1, 0, repeat('x', 9000)), (2, 0, 'two');
            create table bag (n int); alter table bag replica identity full; insert into bag values (1), (1);
            """)) {
      replication.setSink("write.mode=append");
      replication.start();
      replication.awaitEqual();
      replication
          .source()
          .execute(
              """
              update docs set n = 1 where id = 1; update docs set id = 3 where id = 1; update docs set n = 2 where id = 3;
              delete from docs where id = 2; update bag set n = 2 where ctid = '(0,1)'\
              """);
      String history = "r 1 0 9000, r 2 0 3, u 1 1 9000, d 1, c 3 1 9000, u 3 2 9000, d 2";
      awaitHistory(replication, history, "r 1, r 1, d 1, c 2");
      replication
          .source()
          .execute(
              "truncate docs, bag; insert into docs values (3, 5, 'a'), (4, 5, 'b'), (5, 5, 'c');"
                  + " insert into bag values (1), (7), (7)");
      history += ", t, c 3 5 1, c 4 5 1, c 5 5 1";
      awaitHistory(replication, history, "r 1, r 1, d 1, c 2, t, c 1, c 7, c 7");

      TestStack.reset(replication.sinkName());
      TestStack.stopSource(replication);
      TestStack.connect().resetOffsets(replication.sourceName());
      replication
          .source()
          .execute(
              "select pg_drop_replication_slot(slot_name) from pg_replication_slots where database"
                  + " = current_database()");
      replication
          .source()
          .execute(
              "update docs set n = 6 where id = 3; delete from docs where id = 4; update bag set n"
                  + " = 1 where ctid = '(0,2)'");
      TestStack.connect().resume(replication.sourceName());
      awaitHistory(
          replication,
          history + ", d 4, r 3 6 1",
          "r 1, r 1, d 1, c 2, t, c 1, c 7, c 7, d 7, r 1");
      TestStack.awaitRows(
          replication, "select count(*) - count(distinct _sluice_id) from docs", "(0)");
    }
  }

  @Test
  void tableWhoseModesDoNotGoTogetherWaitsUntilTheyDo() {
    try (Replication replication = TestStack.replication(Items.TABLES)) {
      replication.setSource("table.events.sync=incremental\ncursor=item\nschedule.every=1s");
      replication.setSink("table.items.write.mode=overwrite\ntable.events.write.mode=merge");
      replication.start();
      TestStack.awaitReason(replication, "items", "Only a full refresh can overwrite");
      TestStack.awaitReason(replication, "events", "no key to merge");
      replication.setSink("table.items.write.mode=merge\ntable.events.write.mode=append");
      replication.setSource("table.events.read.generation=1");
      replication.start();
      Items.changeAndAwait(replication, 1);
      replication.setSink("table.items.write.mode=append");
      replication.start();
      replication.eventually(
          () -> {
            replication.source().execute("update items set v = v || '.'");
            assertThat(
                    replication
                        .target()
                        .texts(
                            "select reason from pgsluice._sluice_tables where source_table ="
                                + " 'items'"))
                .singleElement()
                .asString()
                .contains("write.mode has changed");
          });
    }
  }

  @Test
  void underStreamScopeALockedTableHoldsUpNoOther() {
    try (Replication replication = TestStack.replication(Items.TABLES);
        Session locker = replication.newTargetSession().get()) {
      replication.setSink("commit.scope=stream\ncommit.max.bytes=1");
      replication.start();
      replication.awaitEqual();
      locker.execute("begin; lock items");
      for (int round = 1; round <= 3; round++) {
        Items.change(replication, round);
        TestStack.awaitSame(replication, "select item from events", "select item from events");
      }
      TestStack.awaitReason(replication, "items", "holds a lock");
      TestStack.restart(replication.sinkName());
      locker.execute("commit");
      Items.changeAndAwait(replication, 4);
      TestStack.awaitRows(
          replication,
          "select distinct state, reason from pgsluice._sluice_tables",
          "(streaming,)");
    }
  }

  /** The group's offsets are put back to where a kill before Connect's commit leaves them. */
  @Test
  void appendedRecordsLandOnceThoughConnectNeverCommittedThem() throws Exception {
    try (Replication replication = TestStack.replication(Items.TABLES);
        Admin admin = TestStack.STACK.kafka().admin()) {
      String clicks = replication.name() + ".clicks";
      replication.setSink("write.mode=append");
      replication.start();
      replication.awaitEqual();
      Topic.writeLines(clicks, "|{\"item\":1}");
      Items.change(replication, 1);
      String query = "select item from events union all select -item from " + Sql.name(clicks);
      TestStack.awaitRows(replication, query, "(0)", "(1)", "(-1)");
      TestStack.stop(replication.sinkName());
      Map<TopicPartition, OffsetAndMetadata> start =
          Stream.of(clicks, replication.name() + ".control", replication.name() + ".public.events")
              .collect(
                  Collectors.toMap(
                      topic -> new TopicPartition(topic, 0), topic -> new OffsetAndMetadata(0)));
      await()
          .ignoreException(ExecutionException.class)
          .untilAsserted(
              () ->
                  admin
                      .alterConsumerGroupOffsets("connect-" + replication.sinkName(), start)
                      .all()
                      .get());
      TestStack.connect().resume(replication.sinkName());
      Topic.writeLines(clicks, "|{\"item\":2}");
      Items.change(replication, 2);
      TestStack.awaitRows(replication, query, "(0)", "(1)", "(2)", "(-1)", "(-2)");
    }
  }

  private static void awaitHistory(Replication replication, String docs, String bag) {
    String query =
        "select string_agg(concat_ws(' ', _sluice_op, %s), ', ' order by _sluice_seq, not"
            + " _sluice_deleted) from %s";
    TestStack.awaitRows(
        replication,
        query.formatted("id, n, length(body)", "docs")
            + " union all "
            + query.formatted("n", "bag"),
        "(\"" + docs + "\")",
        "(\"" + bag + "\")");
  }
}
