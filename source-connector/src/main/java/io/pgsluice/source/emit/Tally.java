package io.pgsluice.source.emit;

import io.pgsluice.control.Barrier;
import io.pgsluice.control.Span;
import io.pgsluice.metrics.Meter;
import io.pgsluice.metrics.Metrics;
import io.pgsluice.model.TableName;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Counts what Kafka has acknowledged of one batch. */
final class Tally {
  private static final class Count {
    long lastOffset;
    long records;
    long bytes;
  }

  private final Map<TableName, Map<TopicPartition, Count>> counts = new LinkedHashMap<>();
  private long outstanding;
  private long bytes;

  void expect(long weight) {
    outstanding++;
    bytes += weight;
  }

  void acknowledge(Outgoing record, @Nullable RecordMetadata where) {
    outstanding--;
    TableName table = record.counted();
    if (table != null && where != null) {
      Count count =
          counts
              .computeIfAbsent(table, name -> new LinkedHashMap<>())
              .computeIfAbsent(
                  new TopicPartition(where.topic(), where.partition()), partition -> new Count());
      count.lastOffset = Math.max(count.lastOffset, where.offset());
      count.records += record.changes();
      count.bytes +=
          Math.max(0, where.serializedKeySize()) + Math.max(0, where.serializedValueSize());
    }
  }

  boolean settled() {
    return outstanding == 0;
  }

  void count(Metrics metrics) {
    counts.forEach(
        (table, partitions) -> {
          Meter meter = metrics.of(table);
          partitions
              .values()
              .forEach(
                  count -> {
                    meter.add("rows_total", (double) count.records);
                    meter.add("bytes_total", (double) count.bytes);
                  });
        });
  }

  Barrier complete(Barrier barrier) {
    List<Span> spans = new ArrayList<>();
    counts.forEach(
        (table, partitions) ->
            partitions.forEach(
                (partition, count) ->
                    spans.add(
                        new Span(
                            table,
                            partition.topic(),
                            partition.partition(),
                            count.lastOffset,
                            count.records))));
    return barrier.acknowledged(bytes, spans);
  }
}
