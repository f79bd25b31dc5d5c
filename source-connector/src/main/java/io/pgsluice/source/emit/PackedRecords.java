package io.pgsluice.source.emit;

import io.pgsluice.control.BatchId;
import io.pgsluice.model.ByteSink;
import io.pgsluice.model.Change;
import io.pgsluice.model.TableDefinition;
import io.pgsluice.source.config.SourceConfig;
import io.pgsluice.wire.Conversion;
import io.pgsluice.wire.Frame;
import io.pgsluice.wire.PackedChange;
import io.pgsluice.wire.Piece;
import io.pgsluice.wire.Stamp;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.jspecify.annotations.Nullable;

/**
 * Many changes to a record. Frames may go to any partition, since a sink orders changes by their
 * sequence.
 */
final class PackedRecords implements TableRecords {
  private static final int MOST_BYTES = 256 << 10;
  private static final int LEAST_BYTES = 32;

  /** For the frame's header and Kafka's. */
  private static final int HEADROOM = 1024;

  private final String prefix;
  private final TableDefinition definition;
  private final @Nullable Integer partition;
  private final Pending pending;
  private final int frameBytes;
  private @Nullable ByteSink frame;
  private int changes;

  PackedRecords(
      SourceConfig config,
      TableDefinition definition,
      @Nullable Integer partition,
      Pending pending) {
    this.prefix = config.prefix();
    this.definition = definition;
    this.partition = partition;
    this.pending = pending;
    this.frameBytes =
        (int)
            Math.max(
                LEAST_BYTES,
                Math.min(MOST_BYTES, new RecordLimit(config.settings()).bytes() - HEADROOM));
  }

  @Override
  public void add(BatchId batch, Change change, long nowMillis) {
    if (change.beginsRead()) {
      return;
    }
    if (change.changesKey()) {
      // Its delete takes a sequence, as it does in row records.
      long sequence = pending.nextSequence();
      PackedChange.writeInert(sequence, frameWith(0, batch, sequence));
    }
    long sequence = pending.nextSequence();
    long room = change.weight();
    if (room <= frameBytes) {
      PackedChange.write(change, sequence, 0, frameWith(room, batch, sequence));
    } else {
      ByteSink whole = new ByteSink(Math.toIntExact(room));
      PackedChange.write(change, sequence, 0, whole);
      addInPieces(whole, new Stamp(definition.id(), batch, sequence));
    }
  }

  @Override
  public int held() {
    return frame == null ? 0 : frame.array().length;
  }

  @Override
  public void flush() {
    if (frame != null) {
      send(frame, changes, partition);
      frame = null;
      changes = 0;
    }
  }

  /** The frame that takes one more change, of at most this size. */
  private ByteSink frameWith(long room, BatchId batch, long sequence) {
    boolean filled = frame != null && frame.size() + room > frameBytes;
    if (filled) {
      flush();
    }
    if (frame == null) {
      frame =
          Frame.begin(
              prefix,
              new Stamp(definition.id(), batch, sequence),
              new ByteSink(filled ? frameBytes : HEADROOM));
    }
    changes++;
    return frame;
  }

  /** On one partition, which keeps them in order. The change counts with its last piece. */
  private void addInPieces(ByteSink whole, Stamp stamp) {
    flush();
    for (int at = 0; at < whole.size(); at += frameBytes) {
      int length = Math.min(frameBytes, whole.size() - at);
      ByteSink piece = Frame.begin(prefix, stamp, new ByteSink(length + HEADROOM));
      Piece.write(stamp.sequence(), whole, at, length, piece);
      send(piece, at + length == whole.size() ? 1 : 0, 0);
    }
  }

  private void send(ByteSink full, int count, @Nullable Integer where) {
    pending.addChanges(
        definition,
        count,
        where,
        SchemaAndValue.NULL,
        Conversion.bytes(Frame.seal(full)),
        full.size());
  }
}
