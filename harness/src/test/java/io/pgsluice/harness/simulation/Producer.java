package io.pgsluice.harness.simulation;

import io.pgsluice.source.emit.Outbox;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.source.SourceRecord;

/** Stands in for Connect's side of a source task: its producer, and its offsets. */
final class Producer {
  private static final class Sent {
    final SourceRecord record;
    RecordMetadata written;
    boolean acknowledged;

    Sent(SourceRecord record) {
      this.record = record;
    }
  }

  private final Outbox outbox;
  private final Broker broker;
  private final Fate fate;
  private final Deque<Sent> submitted = new ArrayDeque<>();
  private final Map<TopicPartition, Deque<Sent>> queues = new LinkedHashMap<>();
  private Map<String, ?> committable;

  Producer(Outbox outbox, Broker broker, Fate fate) {
    this.outbox = outbox;
    this.broker = broker;
    this.fate = fate;
  }

  void poll() {
    for (SourceRecord record : outbox.poll()) {
      Sent sent = new Sent(record);
      submitted.add(sent);
      queues
          .computeIfAbsent(broker.logOf(record).partition, partition -> new ArrayDeque<>())
          .add(sent);
    }
  }

  /** Each partition may write a batch, or hear that its batch was written. */
  void exchange() {
    queues.forEach(
        (partition, queue) -> {
          if (queue.isEmpty() || fate.oneIn(3)) {
            return;
          }
          if (queue.element().written == null || fate.strikes(Fault.RESENT_BATCH, 12)) {
            write(broker.logs.get(partition), queue);
            return;
          }
          while (!queue.isEmpty() && queue.element().written != null) {
            Sent sent = queue.remove();
            sent.acknowledged = true;
            outbox.acknowledge(sent.record, sent.written);
          }
        });
  }

  /** The offset of the last record in the unbroken line of acknowledged ones, if it is new. */
  Optional<Map<String, ?>> takeOffset() {
    while (!submitted.isEmpty() && submitted.element().acknowledged) {
      committable = submitted.remove().record.sourceOffset();
    }
    Optional<Map<String, ?>> offset = Optional.ofNullable(committable);
    committable = null;
    return offset;
  }

  private void write(Broker.Log log, Deque<Sent> queue) {
    int room = 1 + fate.below(12);
    for (Sent sent : queue) {
      if (room-- <= 0 && sent.written == null) {
        return;
      }
      sent.written = new RecordMetadata(log.partition, log.values.size(), 0, 0, 0, 0);
      log.values.add(sent.record.value());
    }
  }
}
