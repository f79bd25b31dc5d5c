package io.pgsluice.source.emit;

import io.pgsluice.control.BatchId;
import io.pgsluice.model.Change;
import io.pgsluice.model.Op;
import io.pgsluice.model.TableDefinition;
import io.pgsluice.source.config.SourceConfig;
import io.pgsluice.wire.Conversion;
import io.pgsluice.wire.Envelope;
import io.pgsluice.wire.RowEncoder;
import io.pgsluice.wire.Stamp;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.jspecify.annotations.Nullable;

/** A record for each change, and a tombstone after each delete. */
final class RowRecords implements TableRecords {
  /** A struct's cells are objects. */
  private static final int STRUCT_BYTES_PER_CELL = 48;

  private final TableDefinition definition;
  private final Pending pending;
  private final RecordLimit limit;
  private final RowEncoder keys;
  private final RowEncoder values;
  private final @Nullable Integer partition;

  RowRecords(
      SourceConfig config,
      TableDefinition definition,
      @Nullable Integer partition,
      Pending pending) {
    this.definition = definition;
    this.pending = pending;
    this.limit = new RecordLimit(config.settings());
    this.keys = Conversion.ofKeys(config.settings()).encoder(config.prefix(), definition);
    this.values = Conversion.ofValues(config.settings()).encoder(config.prefix(), definition);
    // With no key to spread them by, records stay in order on one partition.
    this.partition = definition.keyed() ? partition : Integer.valueOf(0);
  }

  @Override
  public void add(BatchId batch, Change change, long nowMillis) {
    if (change.changesKey()) {
      add(Envelope.deleteOfOldKey(change, stamp(batch), nowMillis));
      add(Envelope.createOfNewKey(change, stamp(batch), nowMillis));
    } else {
      add(Envelope.of(change, stamp(batch), nowMillis));
    }
  }

  private void add(Envelope envelope) {
    Change change = envelope.change();
    SchemaAndValue key = key(change);
    SchemaAndValue value = values.value(envelope);
    long weight =
        value.value() instanceof byte[] bytes
            ? bytes.length
            : change.weight() + 2L * STRUCT_BYTES_PER_CELL * definition.columns().size();
    limit.check(definition.table(), key, value, weight);
    pending.addChanges(
        definition,
        1,
        change.op() == Op.TRUNCATE ? Integer.valueOf(0) : partition,
        key,
        value,
        weight);
    if (change.op() == Op.DELETE && definition.keyed()) {
      pending.addUncounted(definition.topic(), partition, key, SchemaAndValue.NULL);
    }
  }

  private SchemaAndValue key(Change change) {
    if (!definition.keyed()) {
      return SchemaAndValue.NULL;
    }
    return change.op() == Op.TRUNCATE
        ? keys.truncationKey()
        : keys.key(change.op() == Op.DELETE ? change.oldRow() : change.newRow());
  }

  private Stamp stamp(BatchId batch) {
    return new Stamp(definition.id(), batch, pending.nextSequence());
  }
}
