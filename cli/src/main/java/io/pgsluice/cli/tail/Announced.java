package io.pgsluice.cli.tail;

import static java.util.Objects.requireNonNull;

import io.pgsluice.wire.ControlRecords;
import io.pgsluice.wire.RowDecoder;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;

/**
 * Finds table definitions on the control topic, from its end backwards, since it is mostly
 * barriers.
 */
final class Announced {
  private static final long FIRST_STRETCH = 1000;
  private static final int ATTEMPTS = 20;

  private final KafkaConsumer<byte[], byte[]> consumer;
  private final TopicPartition control;
  private final Map<String, RowDecoder> known = new HashMap<>();
  private final Set<String> expired = new HashSet<>();

  /** All from here to {@code high} has been read. */
  private long low = -1;

  private long high = -1;

  Announced(KafkaConsumer<byte[], byte[]> consumer, String prefix) {
    this.consumer = consumer;
    this.control = new TopicPartition(ControlRecords.topic(prefix), 0);
    consumer.assign(List.of(control));
  }

  /** Empty if retention has removed it. */
  Optional<RowDecoder> decoder(String id) {
    if (!known.containsKey(id) && !expired.contains(id)) {
      search(id);
      // A row can reach Kafka a moment before its definition.
      for (int attempt = 0; attempt < ATTEMPTS && !known.containsKey(id); attempt++) {
        consumer.seek(control, high);
        poll();
        high = consumer.position(control);
      }
      if (!known.containsKey(id)) {
        expired.add(id);
      }
    }
    return Optional.ofNullable(known.get(id));
  }

  private void search(String id) {
    long end = requireNonNull(consumer.endOffsets(List.of(control)).get(control));
    long start = requireNonNull(consumer.beginningOffsets(List.of(control)).get(control));
    if (high < 0) {
      low = end;
    } else {
      read(Math.max(start, high), end);
    }
    high = end;
    for (long stretch = FIRST_STRETCH; low > start && !known.containsKey(id); stretch *= 2) {
      long from = Math.max(start, low - stretch);
      read(from, low);
      low = from;
    }
  }

  private void read(long from, long to) {
    consumer.seek(control, from);
    while (consumer.position(control) < to) {
      poll();
    }
  }

  private void poll() {
    for (ConsumerRecord<byte[], byte[]> record : consumer.poll(Duration.ofMillis(100))) {
      Changes.parse(record.value())
          .ifPresent(
              value ->
                  ControlRecords.read(
                      value,
                      definition ->
                          known.computeIfAbsent(definition.id(), id -> new RowDecoder(definition)),
                      barrier -> {},
                      report -> {}));
    }
  }
}
