package io.pgsluice.source.emit;

import io.pgsluice.control.Barrier;
import io.pgsluice.control.BatchId;
import io.pgsluice.model.Change;
import io.pgsluice.model.TableDefinition;
import io.pgsluice.source.config.SourceConfig;
import io.pgsluice.source.order.Output;
import io.pgsluice.source.order.ResumePoint;
import io.pgsluice.wire.ControlRecords;
import io.pgsluice.wire.Conversion;
import java.time.Duration;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.kafka.connect.data.SchemaAndValue;

/** Writes one run's batches as control records, and row or packed records. */
public final class RecordWriter implements Output {
  /** Definitions are repeated, so that retention leaves no row without one. */
  private static final long REDEFINE_MILLIS = Duration.ofHours(1).toMillis();

  /** Bounded: what all tables together may hold back for their next records. */
  private static final long MOST_HELD = 4 << 20;

  private record Defined(TableRecords records, long millis) {}

  private final SourceConfig config;
  private final InstantSource clock;
  private final Pending pending;
  private final Map<String, Defined> defined = new HashMap<>();

  /** At most one for a table, so that its changes stay in order when its definition changes. */
  private final Map<String, TableRecords> holding = new LinkedHashMap<>();

  private long held;

  public RecordWriter(SourceConfig config, Outbox outbox, InstantSource clock) {
    this.config = config;
    this.clock = clock;
    this.pending = new Pending(outbox);
  }

  @Override
  public void define(TableDefinition definition) {
    recordsOf(definition, clock.millis());
  }

  @Override
  public void add(BatchId batch, Change change) {
    long now = clock.millis();
    TableRecords records = recordsOf(change.definition(), now);
    TableRecords earlier = holding.put(change.definition().topic(), records);
    if (earlier != null && earlier != records) {
      held -= earlier.held();
      earlier.flush();
    }
    held -= records.held();
    records.add(batch, change, now);
    held += records.held();
    if (held > MOST_HELD) {
      writeHeld();
    }
  }

  @Override
  public void close(Barrier barrier, ResumePoint resumePoint) {
    writeHeld();
    pending.close(barrier, resumePoint);
  }

  /** Hands the records that are written to Connect. */
  public void flush() {
    pending.flush();
  }

  private void writeHeld() {
    holding.values().forEach(TableRecords::flush);
    holding.clear();
    held = 0;
  }

  private TableRecords recordsOf(TableDefinition definition, long now) {
    Defined known = defined.get(definition.id());
    if (known == null || now - known.millis() > REDEFINE_MILLIS) {
      Integer partition =
          config.settings().get(SourceConfig.PARTITION_BY, definition.table())
                  == SourceConfig.PartitionBy.KEY
              ? null
              : 0;
      known =
          new Defined(
              config.packs()
                  ? new PackedRecords(config, definition, partition, pending)
                  : new RowRecords(config, definition, partition, pending),
              now);
      defined.put(definition.id(), known);
      pending.addUncounted(
          ControlRecords.topic(config.prefix()),
          0,
          SchemaAndValue.NULL,
          Conversion.ofValues(config.settings()).of(ControlRecords.of(definition)));
    }
    return known.records();
  }
}
