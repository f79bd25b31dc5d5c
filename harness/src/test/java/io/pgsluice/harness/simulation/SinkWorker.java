package io.pgsluice.harness.simulation;

import io.pgsluice.failure.SluiceException;
import io.pgsluice.sink.config.SinkConfig;
import io.pgsluice.sink.intake.Intake;
import io.pgsluice.sink.intake.Overlap;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.sink.SinkTaskContext;

/** Stands in for Connect's side of a sink task, around the real intake. */
final class SinkWorker implements SinkTaskContext {
  private final Broker broker;
  private final Fate fate;
  private final Intake intake;
  private final Map<TopicPartition, Long> positions = new LinkedHashMap<>();

  /** What Connect takes to be processed, and offers for committing. */
  private final Map<TopicPartition, OffsetAndMetadata> delivered = new HashMap<>();

  private final Map<TopicPartition, Long> seeks = new HashMap<>();
  private final Set<TopicPartition> paused = new HashSet<>();
  private final List<SinkRecord> undelivered = new ArrayList<>();

  SinkWorker(SinkConfig config, Broker broker, TargetState target, Fate fate) {
    this.broker = broker;
    this.fate = fate;
    this.intake =
        new Intake(
            config,
            new MemoryStage(target, fate),
            this,
            (record, cause) -> {
              throw cause;
            },
            new Overlap(Runnable::run, broker.hasForeignTopic() ? 3 : Integer.MAX_VALUE),
            fate);
  }

  boolean metForeign() {
    return intake.metForeign();
  }

  void step() {
    if (fate.oneIn(8)) {
      commit();
    }
    seek();
    if (undelivered.isEmpty()) {
      positions.replaceAll(this::fetch);
    }
    try {
      intake.put(undelivered);
    } catch (SluiceException e) {
      if (!e.retriable()) {
        throw e;
      }
      return;
    }
    undelivered.forEach(
        record ->
            delivered.put(
                new TopicPartition(record.topic(), record.kafkaPartition()),
                new OffsetAndMetadata(record.kafkaOffset() + 1)));
    undelivered.clear();
  }

  /**
   * An eager rebalance: all partitions go, and those that come back start from the group's offsets.
   */
  void assign(List<TopicPartition> partitions) {
    seek();
    commit();
    intake.close(positions.keySet());
    positions.clear();
    delivered.clear();
    undelivered.clear();
    paused.retainAll(partitions);
    for (TopicPartition partition : partitions) {
      moveTo(
          partition,
          broker.groupOffsets.getOrDefault(partition, (long) broker.logs.get(partition).start));
    }
    intake.open(partitions);
  }

  private void commit() {
    intake
        .consumed(new HashMap<>(delivered))
        .forEach((partition, offset) -> broker.groupOffsets.put(partition, offset.offset()));
  }

  private void seek() {
    seeks.forEach(this::moveTo);
    seeks.clear();
  }

  private void moveTo(TopicPartition partition, long offset) {
    positions.put(partition, offset);
    delivered.put(partition, new OffsetAndMetadata(offset));
  }

  private long fetch(TopicPartition partition, long position) {
    Broker.Log log = broker.logs.get(partition);
    if (paused.contains(partition) || log.lagSteps > 0 || fate.oneIn(4)) {
      return position;
    }
    // An offset that is out of range silently becomes the earliest.
    int from = position < log.start || position > log.values.size() ? log.start : (int) position;
    int to = Math.min(log.values.size(), from + 1 + fate.below(12));
    for (int offset = from; offset < to; offset++) {
      undelivered.add(
          new SinkRecord(
              partition.topic(),
              partition.partition(),
              null,
              null,
              null,
              log.values.get(offset),
              offset));
    }
    return to;
  }

  @Override
  public Map<String, String> configs() {
    return Map.of();
  }

  @Override
  public void offset(Map<TopicPartition, Long> offsets) {
    seeks.putAll(offsets);
  }

  @Override
  public void offset(TopicPartition partition, long offset) {
    seeks.put(partition, offset);
  }

  @Override
  public void timeout(long millis) {}

  @Override
  public Set<TopicPartition> assignment() {
    return positions.keySet();
  }

  @Override
  public void pause(TopicPartition... partitions) {
    paused.addAll(List.of(partitions));
  }

  @Override
  public void resume(TopicPartition... partitions) {
    List.of(partitions).forEach(paused::remove);
  }

  @Override
  public void requestCommit() {}
}
