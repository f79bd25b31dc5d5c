package io.pgsluice.harness;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.pgsluice.harness.stack.Replication;
import io.pgsluice.model.Json;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

/** What a plain consumer of the topics sees. */
@Isolated
class RecordsIT {
  private static final String NOTES =
      """
      create table notes (id int primary key, "due at" timestamptz, price numeric(6,2), score float8, body text);
      alter table notes alter body set storage external;
      insert into notes values (1, '2024-05-06 07:08:09.123456+02', 12.50, 'NaN', repeat('x', 5000))\
      """;

  @Test
  void changesComeInDebeziumsEnvelope() {
    try (Replication replication = TestStack.loaded(NOTES)) {
      for (String change :
          List.of(
              "update notes set score = 1.5",
              "update notes set id = 2",
              "delete from notes",
              "insert into notes (id) values (3)",
              "truncate notes")) {
        replication.source().execute(change);
        replication.awaitEqual();
      }
      String topic = replication.name() + ".public.notes";
      assertThat(Topic.read(topic))
          .extracting(
              record ->
                  record.key()
                      + " "
                      + (record.value() == null
                          ? "tombstone"
                          : Json.read(record.value(), JsonNode.class).path("op").asText()))
          .containsExactly(
              "{\"id\":1} r",
              "{\"id\":1} u",
              "{\"id\":1} d",
              "{\"id\":1} tombstone",
              "{\"id\":2} c",
              "{\"id\":2} d",
              "{\"id\":2} tombstone",
              "{\"id\":3} c",
              "{\"id\":null} t");

      List<JsonNode> values = Topic.values(topic);
      JsonNode read = values.get(0);
      assertThat(read.at("/after/due_at").asText()).isEqualTo("2024-05-06T05:08:09.123456Z");
      assertThat(read.at("/after/price").doubleValue()).isEqualTo(12.5);
      assertThat(read.at("/after/score").isNull()).isTrue();
      assertThat(read.path("sluice_notes").asText()).isEqualTo("{\"after\":{\"score\":\"NaN\"}}");
      JsonNode update = values.get(1);
      assertThat(update.at("/source/table").asText()).isEqualTo("notes");
      assertThat(update.at("/source/txId").asLong()).isPositive();
      assertThat(update.at("/source/lsn").asLong())
          .isGreaterThanOrEqualTo(read.at("/source/lsn").asLong());
      assertThat(List.of(update, values.get(3)))
          .allSatisfy(
              value -> {
                assertThat(value.at("/after/body").asText()).isEqualTo("x".repeat(5000));
                assertThat(value.path("sluice_notes").asText())
                    .contains("\"unchanged\":[\"body\"]");
              });
    }
  }

  @Test
  void omittedValuesStayOutOfKafkaAndTheSinkKeepsItsOwn() {
    try (Replication replication =
        TestStack.replication(
            NOTES
                + """
                ; create table sized (id int primary key, n int, body text, total int generated always as (n + length(body)) stored, size int generated always as (length(body)) stored);
                alter table sized alter body set storage external; insert into sized values (1, 1, repeat('y', 5000))\
                """)) {
      replication.sourceConfig().put("unchanged.values", "omit");
      replication.start();
      replication.awaitEqual();
      replication
          .source()
          .execute(
              "update notes set score = 2; update sized set n = 2; update sized set id = 5, n = 3");
      replication.awaitEqual();
      assertThat(
              Topic.values(replication.name() + ".public.notes").get(1).at("/after/body").isNull())
          .isTrue();
    }
  }

  @Test
  void rowAboveTheLimitFailsByNameAndArrivesOnceItIsRaised() {
    try (Replication replication =
        TestStack.replication(
            "create table files (id int primary key, body text); insert into files values (1,"
                + " 'small')")) {
      String limit =
          replication.sourceConfig().put("producer.override.max.request.size", "1000000");
      replication.start();
      replication.awaitEqual();
      replication
          .source()
          .execute("insert into files values (2, repeat('x', 15000000)), (3, 'after')");
      assertThat(TestStack.awaitFailure(replication.sourceName()))
          .containsPattern("public.files needs a record of about 150\\d{5} bytes")
          .contains("producer.override.max.request.size");

      replication.sourceConfig().put("producer.override.max.request.size", limit);
      replication.start();
      TestStack.restart(replication.sourceName());
      replication.awaitEqual();
    }
  }

  /** Bounded: the stack's worker has a heap of 512 MiB. */
  @Test
  @Tag("slow")
  void backlogOfWideRowsThatCompressWellFitsTheHeap() {
    try (Replication replication =
        TestStack.replication(
            "create table pages (id int primary key, body text); insert into pages select g,"
                + " repeat(md5(g::text), 2000) from generate_series(1, 5000) g")) {
      TestStack.connect().create(replication.sourceName(), replication.sourceConfig());
      replication.eventually(
          () ->
              assertThat(TestStack.connect().offsets(replication.sourceName()).toString())
                  .contains("LOADED"));
      replication.start();
      TestStack.awaitRows(replication, "select state from pgsluice._sluice_tables", "(streaming)");
      String digests = "select id || md5(body) from pages order by id";
      assertThat(replication.target().texts(digests))
          .isEqualTo(replication.source().texts(digests));
    }
  }

  @Test
  void recordsThatATransformDropsAreLoud() {
    try (Replication replication =
        TestStack.replication(
            "create table kept (id int primary key); create table dropped (like kept including"
                + " all); insert into kept values (1); insert into dropped values (1)")) {
      replication
          .sinkConfig()
          .putAll(
              Map.of(
                  "transforms",
                  "drop",
                  "transforms.drop.type",
                  "org.apache.kafka.connect.transforms.Filter",
                  "transforms.drop.predicate",
                  "one",
                  "predicates",
                  "one",
                  "predicates.one.type",
                  "org.apache.kafka.connect.transforms.predicates.TopicNameMatches",
                  "predicates.one.pattern",
                  ".*dropped"));
      replication.start();
      TestStack.awaitReason(replication, "dropped", "Only 0 of a batch's 1 records arrived");
      TestStack.awaitRows(replication, "select id from kept", "(1)");
    }
  }

  @Test
  void rowsWithoutTheirControlTopicAreAnError() {
    try (Replication replication = TestStack.replication(NOTES)) {
      replication.sinkConfig().put("topics.regex", replication.name() + "\\.public\\..*");
      replication.start();
      assertThat(TestStack.awaitFailure(replication.sinkName()))
          .contains(replication.name() + ".control, which the sink does not read");
    }
  }
}
