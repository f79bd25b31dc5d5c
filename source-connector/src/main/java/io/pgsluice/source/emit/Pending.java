package io.pgsluice.source.emit;

import io.pgsluice.control.Barrier;
import io.pgsluice.model.TableDefinition;
import io.pgsluice.source.order.ResumePoint;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.jspecify.annotations.Nullable;

/** Numbers the open batch's changes, and hands its records to the outbox some at a time. */
final class Pending {
  private static final long FLUSH_WEIGHT = 512 << 10;

  /** What Connect and the producer keep for each record. */
  private static final long RECORD_WEIGHT = 400;

  private final Outbox outbox;
  private final List<Outgoing> records = new ArrayList<>();
  private long weight;
  private Tally tally = new Tally();
  private long sequence;

  Pending(Outbox outbox) {
    this.outbox = outbox;
  }

  long nextSequence() {
    return sequence++;
  }

  void addChanges(
      TableDefinition table,
      int changes,
      @Nullable Integer partition,
      SchemaAndValue key,
      SchemaAndValue value,
      long bytes) {
    add(
        new Outgoing(
            tally,
            table.table(),
            changes,
            table.topic(),
            partition,
            key,
            value,
            RECORD_WEIGHT + bytes));
  }

  /** A record that no sink counts. */
  void addUncounted(
      String topic, @Nullable Integer partition, SchemaAndValue key, SchemaAndValue value) {
    add(new Outgoing(tally, null, 0, topic, partition, key, value, RECORD_WEIGHT));
  }

  void flush() {
    if (!records.isEmpty()) {
      outbox.add(records);
      records.clear();
      weight = 0;
    }
  }

  void close(Barrier barrier, ResumePoint resumePoint) {
    flush();
    outbox.close(tally, barrier, resumePoint);
    tally = new Tally();
    sequence = 0;
  }

  private void add(Outgoing record) {
    records.add(record);
    weight += record.weight();
    if (weight >= FLUSH_WEIGHT) {
      flush();
    }
  }
}
