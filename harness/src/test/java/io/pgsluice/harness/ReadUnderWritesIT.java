package io.pgsluice.harness;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.pgsluice.harness.stack.Replication;
import io.pgsluice.harness.stack.Workload;
import io.pgsluice.model.Json;
import io.pgsluice.postgres.Session;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

/** Once and Whole while tables are read under writes, with 3 sink tasks on 6 partitions. */
@Isolated
class ReadUnderWritesIT {
  private static final int ROWS = 40_000;
  private static final String TABLES =
      """
      create table accounts (id int primary key, balance bigint not null, document text);
      alter table accounts alter document set storage external;
      insert into accounts select g * 10, 0, case when g %% 20 = 0 then repeat(md5(g::text), 100) end from generate_series(1, %d) g;
      create table entries (amount bigint);
      alter table entries replica identity full;
      insert into entries select 0 from generate_series(1, 5000);
      """
          .formatted(ROWS);

  /** What leaves the accounts goes into the entries, in the same transaction. */
  private static final String IMBALANCE =
      """
      select (select sum(balance) from accounts where not _sluice_deleted) + (select sum(amount) from entries where not _sluice_deleted)\
      """;

  @Test
  void tableThatChangesThroughoutItsFirstReadEndsEqual() {
    try (Replication replication = replication()) {
      try (Workload writes = writes(replication, 1);
          Workload moreWrites = writes(replication, 2)) {
        replication.start();
        awaitWholeReads(replication, writes);
        assertThat(moreWrites.transactions()).isPositive();
      }
      replication.awaitEqual();

      assertThat(TestStack.connect().statusJson(replication.sinkName()).path("tasks")).hasSize(3);
      List<ConsumerRecord<String, String>> records =
          Topic.read(replication.name() + ".public.accounts");
      assertThat(records.stream().map(ConsumerRecord::partition).distinct()).hasSize(6);
      List<JsonNode> partition =
          records.stream()
              .filter(record -> record.partition() == 0 && record.value() != null)
              .map(record -> Json.read(record.value(), JsonNode.class))
              .toList();
      String ops = partition.stream().map(value -> value.path("op").asText()).collect(joining());
      assertThat(ops.substring(ops.indexOf('r'), ops.lastIndexOf('r')))
          .as("changes between the read's rows")
          .contains("u", "d", "c");
    }
  }

  @Test
  @Tag("slow")
  void readResumesAfterTheWorkerIsKilled() {
    try (Replication replication = replication()) {
      replication.sourceConfig().put("max.connections", "1");
      try (Workload writes = writes(replication, 3)) {
        replication.start();
        replication.eventually(() -> assertThat(storedBookmark(replication)).isGreaterThan(1000));
        TestStack.STACK.kafka().worker().kill();
        assertThat(
                replication
                    .target()
                    .texts(
                        "select state from pgsluice._sluice_tables where source_table ="
                            + " 'accounts'"))
            .doesNotContain("streaming");
        TestStack.STACK.kafka().worker().start();
        awaitWholeReads(replication, writes);
      }
      replication.awaitEqual();

      assertThat(
              Topic.values(replication.name() + ".public.accounts").stream()
                  .filter(
                      value ->
                          value.path("op").asText().equals("r")
                              && value.at("/after/id").asInt() == 10))
          .as("reads of the first row")
          .hasSize(1);
    }
  }

  @Test
  void terminatedConnectionsLoseAndRepeatNothing() {
    try (Replication replication = replication()) {
      try (Workload writes = writes(replication, 4)) {
        replication.start();
        for (Session side :
            List.of(
                replication.source(),
                replication.target(),
                replication.source(),
                replication.target())) {
          String generation = "select coalesce(max(generation), 0) from pgsluice._sluice_fence";
          replication.eventually(
              () -> assertThat(replication.target().text(generation)).isNotEqualTo("0"));
          long seen = Long.parseLong(replication.target().text(generation));
          replication.eventually(
              () ->
                  assertThat(Long.parseLong(replication.target().text(generation)))
                      .isGreaterThan(seen + 4));
          assertThat(
                  side.texts(
                      "select pg_terminate_backend(pid) from pg_stat_activity where datname ="
                          + " current_database() and application_name = 'victim'"))
              .isNotEmpty();
        }
        awaitWholeReads(replication, writes);
      }
      replication.awaitEqual();
    }
  }

  private static Replication replication() {
    Replication replication = TestStack.replication(TABLES);
    replication
        .sourceConfig()
        .putAll(Map.of("chunk.rows", "200", "topic.creation.default.partitions", "6"));
    replication.sinkConfig().put("tasks.max", "3");
    Stream.of(replication.sourceConfig(), replication.sinkConfig())
        .forEach(config -> config.merge("dsn", "?application_name=victim", String::concat));
    return replication;
  }

  /**
   * Each writer has the ids that end in its own digit, or in 0 from its own part of the table, so
   * they never wait for each other.
   */
  private static Workload writes(Replication replication, int seed) {
    Random random = new Random(seed);
    Supplier<Integer> place = () -> (2 + random.nextInt(ROWS / 40 - 2)) * 400 + seed % 2 * 200;
    return new Workload(
        replication.newSourceSession(),
        () -> {
          int from = place.get();
          int to = place.get() + seed;
          String ours = "id in (" + from + ", " + (from + seed) + ")";
          return switch (random.nextInt(5)) {
            case 0 ->
                "with gone as (delete from accounts where id = "
                    + (from + 10)
                    + " returning balance) insert into entries select balance from gone";
            case 1, 2 ->
                "update accounts set id = "
                    + to
                    + " where id = (select min(id) from accounts where "
                    + ours
                    + ") and not exists (select from accounts where id = "
                    + to
                    + ")";
            case 3 ->
                "delete from entries where ctid = (select ctid from entries where amount = 0 limit"
                    + " 1 for update skip locked)";
            default ->
                "with paid as (update accounts set balance = balance - 7 where "
                    + ours
                    + " or id = "
                    + (from + 10)
                    + " returning 7) insert into entries table paid";
          };
        });
  }

  /** Once both tables are loaded, every read of the target must balance while more changes land. */
  private static void awaitWholeReads(Replication replication, Workload writes) {
    TestStack.awaitRows(
        replication,
        "select source_table, state from pgsluice._sluice_tables",
        "(accounts,streaming)",
        "(entries,streaming)");
    Set<String> imbalances = new HashSet<>();
    Set<String> totals = new HashSet<>();
    replication.eventually(
        () -> {
          imbalances.add(replication.target().text(IMBALANCE));
          totals.add(
              replication
                  .target()
                  .text("select sum(amount) from entries where not _sluice_deleted"));
          assertThat(totals)
              .as("after %d transactions", writes.transactions())
              .hasSizeGreaterThan(8);
        });
    assertThat(imbalances).containsExactly("0");
  }

  private static int storedBookmark(Replication replication) {
    String tables =
        TestStack.connect().offsets(replication.sourceName()).at("/0/offset/tables").asText("[]");
    return Json.read(tables, JsonNode.class).at("/0/read/after/0").asInt();
  }
}
