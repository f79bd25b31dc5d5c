package io.pgsluice.sink.intake;

import static java.util.Objects.requireNonNull;

import io.pgsluice.failure.SluiceException;
import io.pgsluice.sink.config.SinkConfig;
import io.pgsluice.sink.stage.Load;
import io.pgsluice.sink.stage.Partition;
import io.pgsluice.sink.stage.StageWriter;
import java.time.InstantSource;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.sink.SinkTaskContext;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Stages a task's partitions, and keeps the consumer where the stage says it should be.
 *
 * <p><b>Once:</b> records are staged only from a partition's claimed progress on, and any failure
 * gives up all claims.
 */
public final class Intake {
  private static final Logger LOG = LoggerFactory.getLogger(Intake.class);

  /** A crash of the target empties the stage, which a task with no records would not notice. */
  private static final long RECLAIM_MILLIS = 1000;

  private static final long WARN_MILLIS = 60_000;

  private record Wait(String definition, long warnAtMillis) {}

  private final StageWriter stage;
  private final SinkTaskContext consumer;
  private final InstantSource clock;
  private final ForeignReader foreign;
  private final RecordReader reader;
  private final Set<Partition> assigned = new HashSet<>();
  private final Map<Partition, Long> claimed = new HashMap<>();
  private final Map<Partition, Wait> waiting = new HashMap<>();
  private final Set<Partition> seeking = new HashSet<>();

  /** Those whose next record will be the consumer's answer to a seek. */
  private final Set<Partition> sought = new HashSet<>();

  private final Overlap overlap;
  private long claimedMillis;
  private boolean foundForeign;

  /**
   * {@code rejected} returns once a foreign record that has no form as a row is in the dead-letter
   * topic.
   */
  public Intake(
      SinkConfig config,
      StageWriter stage,
      SinkTaskContext consumer,
      BiConsumer<SinkRecord, RuntimeException> rejected,
      Overlap overlap,
      InstantSource clock) {
    this.overlap = overlap;
    this.stage = stage;
    this.consumer = consumer;
    this.clock = clock;
    this.foreign = new ForeignReader(config, rejected);
    this.reader = new RecordReader(config, stage, foreign);
  }

  public void open(Collection<TopicPartition> partitions) {
    settle();
    partitions.forEach(partition -> assigned.add(ours(partition)));
  }

  public void close(Collection<TopicPartition> partitions) {
    settle();
    partitions.stream()
        .map(Intake::ours)
        .forEach(
            partition -> {
              assigned.remove(partition);
              claimed.remove(partition);
              sought.remove(partition);
            });
  }

  public Set<Partition> assigned() {
    return Collections.unmodifiableSet(assigned);
  }

  /** Whether it has met records that have no barriers, in its partitions or in the stage. */
  public boolean metForeign() {
    return foundForeign || foreign.used();
  }

  /** Whether it should be called again soon even if no records come. */
  public boolean restless() {
    return overlap.busy()
        || waiting.keySet().stream().anyMatch(assigned::contains)
        || !seeking.isEmpty();
  }

  /** After a failure the same records may be offered again. */
  public void put(Collection<SinkRecord> records) {
    try {
      settle();
      overlap.throwIfFailed();
      seeking.clear();
      claim(records);
      Map<Partition, Wait> blocked = new HashMap<>();
      if (seeking.isEmpty()
          && sought.isEmpty()
          && waiting.isEmpty()
          && overlap.pays(records.size())) {
        List<SinkRecord> kept = List.copyOf(records);
        overlap.start(() -> stageAll(kept, blocked));
        return;
      }
      stageAll(records, blocked);
      stageFreed(records, blocked);
      steer(blocked);
      if (!records.isEmpty() && seeking.isEmpty()) {
        overlap.failing(false);
      }
    } catch (SluiceException e) {
      overlap.failing(true);
      giveUpClaims();
      throw e;
    }
  }

  /**
   * Waits until the records that were put are staged. Where they are not, the next claim seeks
   * back.
   */
  public void settle() {
    if (overlap.busy() && !(overlap.finish() && seeking.isEmpty())) {
      giveUpClaims();
    }
  }

  private void giveUpClaims() {
    claimed.clear();
    sought.clear();
  }

  /**
   * Moves progress past records that never reached the task, so that their loss shows, and returns
   * the progress.
   */
  public Map<TopicPartition, OffsetAndMetadata> consumed(
      Map<TopicPartition, OffsetAndMetadata> positions) {
    settle();
    Load load = new Load();
    claimed.forEach(
        (partition, progress) -> {
          OffsetAndMetadata position = positions.get(theirs(partition));
          if (position != null
              && position.offset() > progress
              && !seeking.contains(partition)
              && !waiting.containsKey(partition)) {
            load.advance(partition, position.offset());
          }
        });
    try {
      write(load);
    } catch (SluiceException e) {
      // The next put meets the same failure, and can report it.
      claimed.clear();
    }
    Map<TopicPartition, OffsetAndMetadata> progress = new HashMap<>();
    claimed.forEach(
        (partition, offset) -> progress.put(theirs(partition), new OffsetAndMetadata(offset)));
    // Connect warns of an offset that this task has not consumed up to.
    progress
        .entrySet()
        .removeIf(
            entry -> {
              OffsetAndMetadata position = positions.get(entry.getKey());
              return position == null || entry.getValue().offset() > position.offset();
            });
    return progress;
  }

  private void claim(Collection<SinkRecord> records) {
    if (claimed.size() == assigned.size() && clock.millis() - claimedMillis < RECLAIM_MILLIS) {
      return;
    }
    Map<Partition, Long> found = stage.claim(assigned);
    foundForeign = foundForeign || (!found.equals(claimed) && stage.holdsForeign());
    found.forEach(
        (partition, progress) -> {
          if (!progress.equals(claimed.put(partition, progress))) {
            sought.remove(partition);
            if (!startsAt(records, partition, progress)) {
              seeking.add(partition);
            }
          }
        });
    claimedMillis = clock.millis();
  }

  private void stageAll(Collection<SinkRecord> records, Map<Partition, Wait> blocked) {
    Load load = new Load();
    for (SinkRecord record : records) {
      Partition partition = ours(record);
      Long progress = claimed.get(partition);
      if (progress == null || seeking.contains(partition)) {
        continue;
      }
      boolean answersSeek = sought.remove(partition);
      if (record.originalKafkaOffset() < progress) {
        if (!answersSeek) {
          seeking.add(partition);
          continue;
        }
        LOG.warn(
            "{} has no offset {}, so it was made again or cut short. Staging it from {}",
            theirs(partition),
            progress,
            record.originalKafkaOffset());
        stage.rewind(partition, record.originalKafkaOffset());
        claimed.put(partition, record.originalKafkaOffset());
      }
      Optional<String> missing = reader.read(record, partition, load);
      if (missing.isPresent()) {
        blocked.put(partition, new Wait(missing.get(), clock.millis() + WARN_MILLIS));
        seeking.add(partition);
      } else {
        load.advance(partition, record.originalKafkaOffset() + 1);
      }
      if (load.full()) {
        write(load);
        load = new Load();
      }
    }
    write(load);
  }

  /** Takes the rows that came just ahead of their definition. A seek would wait out a fetch. */
  private void stageFreed(Collection<SinkRecord> records, Map<Partition, Wait> blocked) {
    Map<Partition, Long> freed = new HashMap<>();
    blocked.forEach(
        (partition, wait) -> {
          if (reader.knows(wait.definition())) {
            freed.put(partition, claimed.get(partition));
          }
        });
    if (!freed.isEmpty()) {
      blocked.keySet().removeAll(freed.keySet());
      seeking.removeAll(freed.keySet());
      stageAll(
          records.stream()
              .filter(
                  record ->
                      record.originalKafkaOffset()
                          >= freed.getOrDefault(ours(record), Long.MAX_VALUE))
              .toList(),
          blocked);
    }
  }

  private void write(Load load) {
    if (!load.nextOffsets().isEmpty()) {
      stage.write(load, claimed);
      claimed.putAll(load.nextOffsets());
    }
  }

  /** Seeks last of all: a seek followed by a failure would not match the records offered again. */
  private void steer(Map<Partition, Wait> blocked) {
    waiting.putAll(blocked);
    blocked.keySet().forEach(partition -> consumer.pause(theirs(partition)));
    for (Map.Entry<Partition, Wait> entry : Map.copyOf(waiting).entrySet()) {
      Partition partition = entry.getKey();
      // Connect keeps a partition paused if a rebalance gives it back, so its wait must outlive
      // that.
      if (!assigned.contains(partition)) {
        continue;
      }
      if (reader.knows(entry.getValue().definition())) {
        waiting.remove(partition);
        consumer.resume(theirs(partition));
      } else if (clock.millis() > entry.getValue().warnAtMillis()) {
        LOG.warn(
            "{} waits for a table definition from the control topic. If retention has removed it,"
                + " restart the source, which sends its definitions again",
            theirs(partition));
        waiting.put(
            partition, new Wait(entry.getValue().definition(), clock.millis() + WARN_MILLIS));
      }
    }
    seeking.forEach(
        partition -> consumer.offset(theirs(partition), requireNonNull(claimed.get(partition))));
    sought.addAll(seeking);
  }

  private static boolean startsAt(
      Collection<SinkRecord> records, Partition partition, long offset) {
    return records.stream()
        .filter(record -> ours(record).equals(partition))
        .findFirst()
        .filter(first -> first.originalKafkaOffset() == offset)
        .isPresent();
  }

  private static Partition ours(SinkRecord record) {
    return new Partition(record.originalTopic(), record.originalKafkaPartition());
  }

  private static Partition ours(TopicPartition partition) {
    return new Partition(partition.topic(), partition.partition());
  }

  private static TopicPartition theirs(Partition partition) {
    return new TopicPartition(partition.topic(), partition.number());
  }
}
