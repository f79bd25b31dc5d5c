package io.pgsluice.source.emit;

import io.pgsluice.control.Barrier;
import io.pgsluice.control.BatchId;
import io.pgsluice.model.Change;
import io.pgsluice.model.Op;
import io.pgsluice.model.Row;
import io.pgsluice.model.TableDefinition;
import io.pgsluice.source.config.SourceConfig;
import io.pgsluice.source.order.Output;
import io.pgsluice.source.order.ResumePoint;
import io.pgsluice.wire.ControlRecords;
import io.pgsluice.wire.RowEncoder;
import io.pgsluice.wire.Stamp;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/** Writes one run's batches as row records and control records. */
public final class RecordWriter implements Output {
  /** Definitions are repeated, so that retention leaves no row without one. */
  private static final long REDEFINE_MILLIS = Duration.ofHours(1).toMillis();

  private static final long FLUSH_WEIGHT = 512 << 10;
  private static final long RECORD_WEIGHT = 400;

  private record Defined(RowEncoder encoder, @Nullable Integer partition, long millis) {}

  private final SourceConfig config;
  private final Outbox outbox;
  private final InstantSource clock;
  private final RecordLimit limit;
  private final Map<String, Defined> defined = new HashMap<>();
  private final List<Outgoing> pending = new ArrayList<>();
  private long pendingWeight;
  private Tally tally = new Tally();
  private long sequence;

  public RecordWriter(SourceConfig config, Outbox outbox, InstantSource clock) {
    this.config = config;
    this.outbox = outbox;
    this.clock = clock;
    this.limit = new RecordLimit(config.settings());
  }

  @Override
  public void define(TableDefinition definition) {
    defined(definition, clock.millis());
  }

  @Override
  public void add(BatchId batch, Change change) {
    long now = clock.millis();
    Defined table = defined(change.definition(), now);
    RowEncoder encoder = table.encoder();
    if (change.changesKey()) {
      row(
          table,
          change,
          encoder.key(change.oldRow()),
          encoder.deleteOfOldKey(change, stamp(batch, change), now),
          true);
      row(
          table,
          change,
          encoder.key(change.newRow()),
          encoder.createOfNewKey(change, stamp(batch, change), now),
          false);
    } else {
      Row keyed = change.op() == Op.DELETE ? change.before() : change.after();
      row(
          table,
          change,
          keyed == null ? encoder.truncationKey() : encoder.key(keyed),
          encoder.value(change, stamp(batch, change), now),
          change.op() == Op.DELETE);
    }
    if (pendingWeight >= FLUSH_WEIGHT) {
      flush();
    }
  }

  @Override
  public void close(Barrier barrier, ResumePoint resumePoint) {
    flush();
    outbox.close(tally, barrier, resumePoint);
    tally = new Tally();
    sequence = 0;
  }

  /** Hands what has been written to Connect. */
  public void flush() {
    if (!pending.isEmpty()) {
      outbox.add(pending);
      pending.clear();
      pendingWeight = 0;
    }
  }

  private Stamp stamp(BatchId batch, Change change) {
    return new Stamp(change.definition().id(), batch, sequence++);
  }

  private void row(
      Defined table, Change change, @Nullable Struct key, Struct value, boolean deleted) {
    TableDefinition definition = change.definition();
    long weight = RECORD_WEIGHT + change.weight();
    limit.check(definition.table(), key, value, weight);
    // With no key to spread them by, records stay in order on one partition.
    Integer partition =
        key == null || change.op() == Op.TRUNCATE ? Integer.valueOf(0) : table.partition();
    queue(
        new Outgoing(tally, definition.table(), definition.topic(), partition, key, value, weight));
    if (deleted && key != null) {
      queue(new Outgoing(tally, null, definition.topic(), partition, key, null, RECORD_WEIGHT));
    }
  }

  private Defined defined(TableDefinition definition, long now) {
    Defined known = defined.get(definition.id());
    if (known == null || now - known.millis() > REDEFINE_MILLIS) {
      boolean byKey =
          config.settings().get(SourceConfig.PARTITION_BY, definition.table())
              == SourceConfig.PartitionBy.KEY;
      known = new Defined(new RowEncoder(config.prefix(), definition), byKey ? null : 0, now);
      defined.put(definition.id(), known);
      queue(
          new Outgoing(
              tally,
              null,
              ControlRecords.topic(config.prefix()),
              0,
              null,
              ControlRecords.of(definition),
              RECORD_WEIGHT));
    }
    return known;
  }

  private void queue(Outgoing record) {
    pending.add(record);
    pendingWeight += record.weight();
  }
}
