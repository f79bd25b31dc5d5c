package io.pgsluice.harness.simulation;

import io.pgsluice.model.Json;
import io.pgsluice.source.order.ResumePoint;
import io.pgsluice.wire.ControlRecords;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;

/** Stands in for the topics, and for the offsets that Connect keeps in Kafka. */
final class Broker {
  /** One partition. Its first offsets are gone once retention has taken them. */
  static final class Log {
    final TopicPartition partition;
    final List<Object> values = new ArrayList<>();
    int start;

    /** While it lags, consumers get nothing from it. */
    int lagSteps;

    Log(TopicPartition partition) {
      this.partition = partition;
    }
  }

  static final TopicPartition CONTROL =
      new TopicPartition(ControlRecords.topic(Simulation.PREFIX), 0);

  static final String FOREIGN = "events";

  final Map<TopicPartition, Log> logs = new LinkedHashMap<>();
  final Map<TopicPartition, Long> groupOffsets = new HashMap<>();
  Map<String, ?> sourceOffset;

  private final int partitions;

  Broker(int partitions, boolean foreignTopic) {
    this.partitions = partitions;
    logs.put(CONTROL, new Log(CONTROL));
    for (int number = 0; foreignTopic && number < partitions; number++) {
      TopicPartition partition = new TopicPartition(FOREIGN, number);
      logs.put(partition, new Log(partition));
    }
    for (Table table : Table.ALL) {
      for (int number = 0; number < partitions; number++) {
        TopicPartition partition = new TopicPartition(table.definition().topic(), number);
        logs.put(partition, new Log(partition));
      }
    }
  }

  Log logOf(SourceRecord record) {
    if (record.kafkaPartition() != null) {
      return logs.get(new TopicPartition(record.topic(), record.kafkaPartition()));
    }
    int hash =
        record.key() instanceof Struct key
            ? key.getString("id").charAt(0)
            : Arrays.hashCode((byte[]) record.value());
    return logs.get(new TopicPartition(record.topic(), Math.floorMod(hash, partitions)));
  }

  /** A record holds its own offset. */
  void writeForeign(Fate fate) {
    List<Object> values = logs.get(new TopicPartition(FOREIGN, fate.below(partitions))).values;
    values.add(Json.writeBytes(Map.of("n", values.size())));
  }

  void makeAgain(String topic) {
    logs.replaceAll((partition, log) -> partition.topic().equals(topic) ? new Log(partition) : log);
  }

  Optional<ResumePoint> resumePoint() {
    return Optional.ofNullable(sourceOffset).map(ResumePoint::fromOffset);
  }

  boolean hasForeignTopic() {
    return logs.keySet().stream().anyMatch(partition -> partition.topic().equals(FOREIGN));
  }
}
