package io.pgsluice.harness.benchmark;

import static org.awaitility.Awaitility.await;

import io.pgsluice.harness.stack.Replication;
import io.pgsluice.harness.trial.Verdict;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.function.Consumer;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.TopicPartition;

/** Debezium's sink and ours, each on topics that Debezium's source has filled already. */
final class Sinks {
  static final String NAME = "sinks";

  private final Track track;
  private final Debezium debezium;

  Sinks(Track track, Debezium debezium) {
    this.track = track;
    this.debezium = debezium;
  }

  void race(Scenario scenario, Consumer<Timing> out) {
    for (boolean ours : List.of(false, true)) {
      Contender sink = ours ? new Sluice("row", "warehouse", Map.of()) : debezium;
      track.on(
          sink,
          scenario,
          replication -> {
            Map<String, String> ourSink = new HashMap<>(replication.sinkConfig());
            debezium.configure(replication, scenario);
            if (ours) {
              replication
                  .sinkConfig()
                  .keySet()
                  .removeIf(name -> !name.matches("(consumer|key|value|header)[.].*"));
              ourSink.keySet().removeIf(name -> name.startsWith("consumer."));
              ourSink.forEach(replication.sinkConfig()::putIfAbsent);
              replication.setSink("table.\"" + topic(replication) + "\".target.table=items");
            }
            replication.connect().create(replication.sourceName(), replication.sourceConfig());
            awaitRecords(replication, scenario.rows());
            out.accept(
                track.time(
                    "sink only, snapshot",
                    sink,
                    replication,
                    scenario.rows(),
                    replication::startSink));
            replication.connect().stop(replication.sinkName());
            replication.eventually(
                () ->
                    Verdict.require(
                        replication
                            .connect()
                            .statusJson(replication.sinkName())
                            .path("tasks")
                            .isEmpty(),
                        "The sink is still running"));
            Track.write(replication, scenario.backlog());
            awaitRecords(replication, scenario.rows() + scenario.changes());
            out.accept(
                track.time(
                    "sink only, changes",
                    sink,
                    replication,
                    scenario.changes(),
                    () -> replication.connect().resume(replication.sinkName())));
          });
    }
  }

  private void awaitRecords(Replication replication, long records) {
    TopicPartition partition = new TopicPartition(topic(replication), 0);
    try (Admin admin = track.admin()) {
      await()
          .atMost(Duration.ofMinutes(30))
          .failFast(replication::checkRunning)
          .ignoreException(ExecutionException.class)
          .until(
              () ->
                  admin
                          .listOffsets(Map.of(partition, OffsetSpec.latest()))
                          .partitionResult(partition)
                          .get()
                          .offset()
                      >= records);
    }
  }

  private static String topic(Replication replication) {
    return replication.name() + ".public.items";
  }
}
