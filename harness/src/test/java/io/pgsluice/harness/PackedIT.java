package io.pgsluice.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.pgsluice.harness.stack.Replication;
import io.pgsluice.model.Json;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

/** What is particular to packed records. */
@Isolated
class PackedIT {
  @Test
  @Tag("slow")
  void valueOf50MiBPassesABrokerWithDefaultLimits() {
    String value =
        "(select string_agg(md5(random()::text), '') from generate_series(1, 50 * 32768))";
    try (Replication replication =
        TestStack.packed(
            "create table files (id int primary key, n int, body text); alter table files alter"
                + " body set storage external; insert into files values (1, 0, "
                + value
                + ")")) {
      replication.sourceConfig().put("topic.creation.default.partitions", "3");
      replication.start();
      awaitSameFiles(replication);

      replication
          .source()
          .execute(
              "insert into files select 2, 0, reverse(body) from files; insert into files values"
                  + " (3, 0, 'small'); update files set n = 1");

      awaitSameFiles(replication);
      assertThat(replication.sourceConfig().keySet())
          .noneMatch(name -> name.matches(".*max\\.(request|message).*"));
    }
  }

  @Test
  void formatChangesWithoutANewRead() {
    try (Replication replication =
        TestStack.loaded(
            Items.TABLES
                + "create table marks (score float8); alter table marks replica identity full;"
                + " insert into marks values (1e20), (1), (0.1)")) {
      for (String format : List.of("packed", "row")) {
        TestStack.awaitStored(replication);
        TestStack.stopSource(replication);
        replication.sourceConfig().put("record.format", format);
        replication.start();
        TestStack.connect().resume(replication.sourceName());

        replication.source().execute("update marks set score = score * 3");
        Items.changeAndAwait(replication, format.length());
      }

      assertThat(Topic.read(replication.name() + ".public.marks"))
          .extracting(
              record ->
                  record.value().startsWith("PGSL")
                      ? "frame"
                      : Json.read(record.value(), JsonNode.class).path("op").asText())
          .containsExactly("r", "r", "r", "frame", "u", "u", "u");
    }
  }

  @Test
  void damagedFrameFailsTheSinkWithItsPlace() {
    try (Replication replication = TestStack.packed(Items.TABLES)) {
      replication.start();
      replication.awaitEqual();
      String topic = replication.name() + ".public.items";

      Topic.write(topic, "PGSL\1 not what the checksum says");

      assertThat(TestStack.awaitFailure(replication.sinkName()))
          .contains("offset 1 of " + topic + "-0", "A packed record is damaged");
    }
  }

  @Test
  void settingsThatFramesCannotPassAreRefused() {
    try (Replication replication = TestStack.packed(Items.TABLES)) {
      replication.sourceConfig().remove("value.converter");
      replication.sourceConfig().put("topic.creation.default.cleanup.policy", "compact");

      assertThatThrownBy(replication::start)
          .hasMessageContainingAll("Packed records are bytes", "Packed records have no key");
    }
  }

  private static void awaitSameFiles(Replication replication) {
    String digests = "select concat_ws(' ', id, n, length(body), md5(body)) from files order by id";
    List<String> wanted = replication.source().texts(digests);
    replication.eventually(() -> assertThat(replication.target().texts(digests)).isEqualTo(wanted));
  }
}
