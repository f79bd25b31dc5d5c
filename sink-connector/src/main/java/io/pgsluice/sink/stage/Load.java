package io.pgsluice.sink.stage;

import io.pgsluice.control.Barrier;
import io.pgsluice.control.SourceReport;
import io.pgsluice.model.ByteSink;
import io.pgsluice.model.Change;
import io.pgsluice.model.Json;
import io.pgsluice.model.TableDefinition;
import io.pgsluice.wire.Frame;
import io.pgsluice.wire.PackedChange;
import io.pgsluice.wire.Stamp;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * What one transaction stages: segments, definitions, and the offsets that they bring each
 * partition to.
 */
public final class Load {
  /** An epoch holds one segment of each partition in memory. */
  private static final int SEGMENT_BYTES = 256 << 10;

  private static final int LOAD_BYTES = 2 << 20;

  /** A segment and its payload. */
  public record Filled(Segment segment, ByteSink payload) {}

  private final List<Filled> segments = new ArrayList<>();
  private final Map<Partition, Filled> open = new HashMap<>();
  private final Map<String, TableDefinition> definitions = new TreeMap<>();
  private final List<SourceReport> reports = new ArrayList<>();
  private final Map<Partition, Long> nextOffsets = new HashMap<>();

  private int bytes;

  public void addRow(Partition partition, long offset, Stamp stamp, Optional<Change> change) {
    Filled filled = open.get(partition);
    if (filled == null
        || filled.payload().size() >= SEGMENT_BYTES
        || !filled.segment().batch().equals(stamp.batch())
        || !filled.segment().definition().equals(stamp.definition())) {
      // After a full segment another is likely, which spares growing it.
      boolean afterFull = filled != null && filled.payload().size() >= SEGMENT_BYTES;
      filled =
          new Filled(
              new Segment(partition, offset, stamp.batch(), stamp.definition()),
              afterFull ? new ByteSink(SEGMENT_BYTES * 5 / 4) : new ByteSink());
      open.put(partition, filled);
      segments.add(filled);
    }
    int before = filled.payload().size();
    if (change.isPresent()) {
      PackedChange.write(
          change.get(),
          stamp.sequence(),
          (int) (offset - filled.segment().firstOffset()),
          filled.payload());
    } else {
      PackedChange.writeInert(stamp.sequence(), filled.payload());
    }
    bytes += filled.payload().size() - before;
  }

  /** Its changes are staged as they came. */
  public void addFrame(Partition partition, long offset, Frame frame) {
    ByteBuffer changes = frame.changes();
    ByteSink payload =
        new ByteSink(changes.remaining())
            .put(changes.array(), changes.arrayOffset() + changes.position(), changes.remaining());
    segments.add(
        new Filled(
            new Segment(partition, offset, frame.stamp().batch(), frame.stamp().definition()),
            payload));
    open.remove(partition);
    bytes += payload.size();
  }

  public void addBarrier(Partition partition, long offset, Barrier barrier) {
    ByteSink payload = new ByteSink().put(Json.write(barrier));
    segments.add(new Filled(new Segment(partition, offset, barrier.batch(), ""), payload));
    bytes += payload.size();
  }

  public void addDefinition(TableDefinition definition) {
    definitions.putIfAbsent(definition.id(), definition);
  }

  public void addReport(SourceReport report) {
    reports.add(report);
  }

  public void advance(Partition partition, long nextOffset) {
    nextOffsets.put(partition, nextOffset);
  }

  public boolean full() {
    return bytes >= LOAD_BYTES;
  }

  public List<Filled> segments() {
    return segments;
  }

  /** In one order for all tasks, which may be storing the same ones. */
  public Collection<TableDefinition> definitions() {
    return definitions.values();
  }

  public List<SourceReport> reports() {
    return reports;
  }

  public Map<Partition, Long> nextOffsets() {
    return nextOffsets;
  }
}
