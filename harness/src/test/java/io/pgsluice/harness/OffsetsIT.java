package io.pgsluice.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.pgsluice.config.Problems;
import io.pgsluice.harness.stack.Replication;
import io.pgsluice.model.Json;
import io.pgsluice.postgres.SessionHolder;
import io.pgsluice.sink.config.SinkConfig;
import io.pgsluice.sink.run.TargetSessions;
import io.pgsluice.sink.stage.Load;
import io.pgsluice.sink.stage.Partition;
import io.pgsluice.sink.stage.PostgresStageWriter;
import io.pgsluice.sink.stage.StageWriter;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

/** Connect's offset endpoints, and topics that lose their records. */
class OffsetsIT {
  @Test
  void resetOfTheSourceLeavesNoDeleteBehind() {
    try (Replication replication = TestStack.loaded(Items.TABLES)) {
      TestStack.awaitStored(replication);
      TestStack.stopSource(replication);
      Items.change(replication, 1);
      replication.source().execute("delete from events where item = 0");
      replication
          .source()
          .execute("select pg_drop_replication_slot('pgsluice_' || current_database())");
      replication
          .source()
          .execute(
              "select pg_create_logical_replication_slot('pgsluice_' || current_database(),"
                  + " 'pgoutput')");

      TestStack.connect().resume(replication.sourceName());
      assertThat(TestStack.awaitFailure(replication.sourceName()))
          .contains("past the stored offset", "reset the source's offsets");
      TestStack.stop(replication.sourceName());
      assertThatThrownBy(
              () ->
                  TestStack.connect()
                      .alterOffset(
                          replication.sourceName(),
                          Map.of("prefix", replication.name()),
                          Map.of("lsn", "0/1")))
          .hasMessageContaining("not written by this version");
      TestStack.reset(replication.sourceName());

      replication.awaitEqual();
    }
  }

  @Test
  void sourceWhoseOffsetAZombieOverwroteCarriesOnUnaided() {
    try (Replication replication = TestStack.loaded(Items.TABLES)) {
      TestStack.awaitStored(replication);
      Map<String, Object> stale = new HashMap<>();
      Map<?, ?> stored =
          Json.read(
              TestStack.connect().offsets(replication.sourceName()).at("/0/offset").toString(),
              Map.class);
      stored.forEach((key, value) -> stale.put(key.toString(), value));
      Items.changeAndAwait(replication, 1);

      replication.eventually(
          () ->
              assertThat(
                      replication
                          .source()
                          .test(
                              "select confirmed_flush_lsn > ?::pg_lsn from pg_replication_slots"
                                  + " where database = current_database()",
                              stale.get("lsn")))
                  .isTrue());
      TestStack.stopSource(replication);
      Items.change(replication, 2);

      TestStack.connect()
          .alterOffset(replication.sourceName(), Map.of("prefix", replication.name()), stale);
      TestStack.connect().resume(replication.sourceName());

      replication.awaitEqual();
      assertThat(Topic.values(replication.name() + ".public.events"))
          .filteredOn(value -> value.path("op").asText().equals("r"))
          .hasSize(1);
    }
  }

  @Test
  void resetOfTheSinkAppliesTheTopicsAgain() {
    try (Replication replication = TestStack.loaded(Items.TABLES)) {
      Items.changeAndAwait(replication, 1);
      TestStack.stop(replication.sinkName());
      replication
          .target()
          .execute(
              "update items set v = 'wrong'; insert into items values (-1, 'stray'); delete from"
                  + " events");
      Items.change(replication, 2);
      String highest = replication.target().text("select max(_sluice_seq) from items");

      TestStack.reset(replication.sinkName());

      replication.awaitEqual();
      TestStack.awaitRows(
          replication,
          "select distinct _sluice_seq > " + highest + " from items where not _sluice_deleted",
          "(t)");
    }
  }

  @Test
  void resetOfTheSinkInventsNoDeletedRows() {
    try (Replication replication = TestStack.replication(Items.TABLES)) {
      replication.sinkConfig().put("commit.max.bytes", "1");
      replication.start();
      replication.awaitEqual();
      Items.changeAndAwait(replication, 1);
      replication.source().execute("delete from events where item = 0");
      replication.awaitEqual();

      TestStack.reset(replication.sinkName());

      Items.changeAndAwait(replication, 2);
      TestStack.awaitRows(
          replication, "select item, _sluice_deleted from events", "(0,t)", "(1,f)", "(2,f)");
    }
  }

  @Test
  void sinksOffsetMovedBackRepeatsNothingAndMovedOnIsLoud() {
    try (Replication replication = TestStack.loaded(Items.TABLES)) {
      Map<String, Object> events =
          Map.of("kafka_topic", replication.name() + ".public.events", "kafka_partition", 0);
      Items.changeAndAwait(replication, 1);
      TestStack.stop(replication.sinkName());
      TestStack.connect().alterOffset(replication.sinkName(), events, Map.of("kafka_offset", 0));
      TestStack.connect().resume(replication.sinkName());
      Items.changeAndAwait(replication, 2);

      TestStack.stop(replication.sinkName());
      Items.change(replication, 3);
      TestStack.awaitStored(replication);
      TestStack.connect()
          .alterOffset(
              replication.sinkName(),
              events,
              Map.of("kafka_offset", Topic.read(replication.name() + ".public.events").size()));
      TestStack.connect().resume(replication.sinkName());

      TestStack.awaitReason(replication, "events", "Only 0 of a batch's 1 records arrived");
      readAgain(replication, "events");
    }
  }

  @Test
  void recordsLostToRetentionAreLoud() {
    try (Admin admin = TestStack.STACK.kafka().admin();
        Replication replication = loadedWithLittlePatience()) {
      TestStack.stop(replication.sinkName());
      Items.change(replication, 1);
      TestStack.awaitStored(replication);
      expire(admin, replication.name() + ".public.items");
      TestStack.connect().resume(replication.sinkName());
      assertThat(TestStack.awaitReport(replication, "All tables wait for offset"))
          .contains("table.public.items.read.generation");
      readAgain(replication, "items");

      TestStack.stop(replication.sinkName());
      Items.change(replication, 2);
      TestStack.awaitStored(replication);
      expire(admin, replication.name() + ".control");
      TestStack.connect().resume(replication.sinkName());
      Items.change(replication, 3);
      TestStack.awaitReason(replication, "events", "are missing from the control topic");
      readAgain(replication, "items", "events");
    }
  }

  @Test
  void topicThatIsMadeAgainIsLoudAndANewReadMendsIt() {
    try (Admin admin = TestStack.STACK.kafka().admin();
        Replication replication = loadedWithLittlePatience()) {
      String topic = replication.name() + ".public.items";
      TestStack.stop(replication.sinkName());
      replication.source().execute("update items set v = 'lost'; delete from items where id > 5");
      TestStack.awaitStored(replication);
      admin.deleteTopics(List.of(topic)).all().toCompletionStage().toCompletableFuture().join();
      await()
          .ignoreExceptions()
          .untilAsserted(
              () -> admin.createTopics(List.of(new NewTopic(topic, 1, (short) 1))).all().get());

      TestStack.connect().resume(replication.sinkName());

      assertThat(TestStack.awaitReport(replication, "All tables wait for offset"))
          .contains("made again");
      readAgain(replication, "items");
      Items.changeAndAwait(replication, 1);
    }
  }

  @Test
  void compactedTopicTakesATruncation() {
    try (Replication replication = TestStack.replication(Items.TABLES + "drop table events")) {
      replication
          .sourceConfig()
          .putAll(
              Map.of(
                  "topic.creation.default.cleanup.policy",
                  "compact",
                  "topic.creation.default.min.compaction.lag.ms",
                  "3600000",
                  "topic.creation.default.partitions",
                  "3"));
      replication.start();
      replication.awaitEqual();

      replication.source().execute("truncate items; insert into items values (7, 'after')");

      replication.awaitEqual();
    }
  }

  @Test
  void zombieCannotStageFromAProgressThatHasMoved() {
    try (Replication replication = TestStack.replication("");
        SessionHolder target =
            TargetSessions.holder(
                new SinkConfig(
                    Map.of("dsn", TestStack.STACK.target().dsn(replication.name())),
                    new Problems()))) {
      StageWriter stage = new PostgresStageWriter(target, "sink");
      Partition partition = new Partition("topic", 0);
      Map<Partition, Long> claimed = stage.claim(Set.of(partition));
      Load load = new Load();
      load.advance(partition, 5);
      stage.write(load, claimed);

      load.advance(partition, 3);

      assertThatThrownBy(() -> stage.write(load, claimed))
          .hasMessageContaining("moved a partition's progress");
      assertThat(stage.claim(Set.of(partition))).containsEntry(partition, 5L);
    }
  }

  private static Replication loadedWithLittlePatience() {
    Replication replication = TestStack.replication(Items.TABLES);
    replication.sinkConfig().put("network.timeout", "2s");
    replication.start();
    replication.awaitEqual();
    return replication;
  }

  private static void expire(Admin admin, String topic) {
    admin
        .deleteRecords(Map.of(new TopicPartition(topic, 0), RecordsToDelete.beforeOffset(-1)))
        .all()
        .toCompletionStage()
        .toCompletableFuture()
        .join();
  }

  private static void readAgain(Replication replication, String... tables) {
    Stream.of(tables)
        .forEach(
            table ->
                replication
                    .sourceConfig()
                    .merge("table.public." + table + ".read.generation", "1", String::concat));
    replication.start();
    replication.awaitEqual();
    TestStack.awaitRows(
        replication, "select distinct state, reason from pgsluice._sluice_tables", "(streaming,)");
  }
}
