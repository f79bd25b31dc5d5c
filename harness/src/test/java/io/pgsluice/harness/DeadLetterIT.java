package io.pgsluice.harness;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.pgsluice.harness.stack.Disk;
import io.pgsluice.harness.stack.Replication;
import io.pgsluice.model.Json;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Test;

/** Rows that the target rejects, with Connect's dead-letter settings. */
class DeadLetterIT {
  private static final String LIVE = " where not _sluice_deleted";

  @Test
  void rejectedChangesGoToTheTopicAndTheRestOfTheEpochLands() {
    try (Replication replication = tolerant(Items.TABLES)) {
      replication.start();
      replication.awaitEqual();
      replication
          .target()
          .execute(
              """
              alter table items add constraint short check (length(v) < 9);
              create function refuse() returns trigger language plpgsql as $$begin
                if new.item = 13 then raise check_violation using message = 'unlucky ' || new.item; end if; return new; end$$;
              create trigger refuse before insert on events for each row execute function refuse()\
              """);

      replication
          .source()
          .execute(
              """
              insert into items select g, case when g in (777, 4000) then 'top secret' else 'fine' end from generate_series(21, 5000) g;
              update items set v = 'top secret' where id = 1;
              insert into events values (12), (13), (14); delete from events where item = 13\
              """);

      TestStack.awaitRows(replication, "select item from events" + LIVE, "(0)", "(12)", "(14)");
      String rows = "select id || v from items where id not in (1, 777, 4000) order by id";
      assertThat(replication.target().texts(rows)).isEqualTo(replication.source().texts(rows));
      TestStack.awaitRows(
          replication, "select id, v from items where id in (1, 777, 4000)", "(1,first)");
      List<ConsumerRecord<String, String>> letters = Topic.read("dead-" + replication.name());
      assertThat(letters)
          .extracting(DeadLetterIT::change)
          .containsOnly(
              "c {\"id\":777,\"v\":\"top secret\"}",
              "c {\"id\":4000,\"v\":\"top secret\"}",
              "u {\"id\":1,\"v\":\"top secret\"}",
              "c {\"item\":13}",
              "d null");
      ConsumerRecord<String, String> letter =
          letters.stream()
              .filter(record -> record.value().contains("\"id\":777"))
              .findAny()
              .orElseThrow();
      assertThat(header(letter, "exception.message")).contains("items", "short");
      assertThat(
              change(
                  Topic.read(header(letter, "topic"))
                      .get(Integer.parseInt(header(letter, "offset")))))
          .isEqualTo(change(letter));
      assertThat(Disk.read(TestStack.STACK.kafka().worker().log()))
          .doesNotContain("top secret", "unlucky");
      assertThat(letters)
          .extracting(record -> header(record, "exception.message"))
          .anyMatch(message -> message.contains("refuse"));
      TestStack.awaitReport(
          replication,
          "dead-letter topic. Mend the cause first. To read it again, raise"
              + " table.public.items.read.generation");
    }
  }

  @Test
  void rejectedRowsOfAReadGoThereToo() {
    try (Replication replication =
        tolerant(Items.TABLES + "insert into events values (1), (1), (2)")) {
      replication
          .target()
          .execute(
              "create table items (id int check (id <> 7), v text); create table events (item int"
                  + " check (item <> 2))");
      replication.start();

      TestStack.awaitRows(replication, "select item from events" + LIVE, "(0)", "(1)", "(1)");
      TestStack.awaitRows(
          replication, "select generate_series(1, 20) except select id from items", "(7)");
      assertThat(Topic.read("dead-" + replication.name()))
          .extracting(DeadLetterIT::change)
          .containsExactlyInAnyOrder("r {\"id\":7,\"v\":\"first\"}", "r {\"item\":2}");
    }
  }

  @Test
  void rowTooLargeForTheTopicFailsTheTaskAndIsNotLost() {
    try (Replication replication = tolerant(Items.TABLES)) {
      replication.start();
      replication.awaitEqual();
      replication.target().execute("alter table items add constraint short check (length(v) < 9)");

      replication.source().execute("insert into items values (21, repeat('x', 2000000))");

      assertThat(TestStack.awaitFailure(replication.sinkName()))
          .contains("public.items", "producer.override.max.request.size");
      replication.target().execute("alter table items drop constraint short");
      TestStack.restart(replication.sinkName());
      replication.awaitEqual();
    }
  }

  @Test
  void orderOfOurOwnWritesMakesNoDeadLetter() {
    try (Replication replication =
        tolerant(
            "create table a (id int primary key, other int); create table b (like a including"
                + " all)")) {
      replication.start();
      replication.awaitEqual();
      replication
          .target()
          .execute(
              "alter table a add constraint to_b foreign key (other) references b; alter table b"
                  + " add constraint to_a foreign key (other) references a");

      replication.source().execute("insert into a values (1, 2); insert into b values (2, 1)");

      assertThat(TestStack.awaitFailure(replication.sinkName())).contains("must be DEFERRABLE");
      replication
          .target()
          .execute(
              "alter table a alter constraint to_b deferrable; alter table b alter constraint to_a"
                  + " deferrable");
      TestStack.restart(replication.sinkName());
      replication.awaitEqual();
    }
  }

  @Test
  void toleranceWithoutATopicDropsNothing() {
    try (Replication replication = TestStack.replication(Items.TABLES)) {
      replication.sinkConfig().put("errors.tolerance", "all");
      replication
          .target()
          .execute("create table items (id int constraint lucky check (id <> 13), v text)");
      replication.start();

      assertThat(TestStack.awaitFailure(replication.sinkName())).contains("public.items", "lucky");
    }
  }

  private static Replication tolerant(String sourceSql) {
    Replication replication = TestStack.replication(sourceSql);
    replication
        .sinkConfig()
        .putAll(
            Map.of(
                "errors.tolerance", "all",
                "errors.deadletterqueue.topic.name", "dead-" + replication.name(),
                "errors.deadletterqueue.topic.replication.factor", "-1",
                "errors.deadletterqueue.context.headers.enable", "true"));
    return replication;
  }

  private static String change(ConsumerRecord<String, String> record) {
    JsonNode value = Json.read(record.value(), JsonNode.class);
    return value.path("op").asText() + " " + value.path("after");
  }

  private static String header(ConsumerRecord<String, String> record, String name) {
    return new String(record.headers().lastHeader("__connect.errors." + name).value(), UTF_8);
  }
}
