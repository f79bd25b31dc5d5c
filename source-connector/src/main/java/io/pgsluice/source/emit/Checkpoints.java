package io.pgsluice.source.emit;

import io.pgsluice.source.order.ResumePoint;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/**
 * Decides which resume point Connect may store.
 *
 * <p><b>Once:</b> only one whose barrier was in Kafka while its run still held the slot. No later
 * run's barrier comes before that one, so no sink passes it over.
 */
public final class Checkpoints {
  private final IdentityHashMap<SourceRecord, ResumePoint> unacknowledged = new IdentityHashMap<>();
  private String run = "";
  private @Nullable ResumePoint acknowledged;
  private @Nullable ResumePoint safe;
  private Map<String, ?> offset = Map.of();

  /** Where this task's next run can go on from. */
  public synchronized Optional<ResumePoint> safe() {
    return Optional.ofNullable(safe);
  }

  public synchronized void begin(String newRun, ResumePoint start) {
    run = newRun;
    acknowledged = null;
    unacknowledged.clear();
    adopt(start);
  }

  /** {@code checkSlot} throws unless the run holds the slot. */
  public void advance(Runnable checkSlot) {
    ResumePoint candidate;
    synchronized (this) {
      candidate = acknowledged;
    }
    checkSlot.run();
    synchronized (this) {
      if (candidate != null && candidate.run().equals(run)) {
        adopt(candidate);
      }
    }
  }

  synchronized Map<String, ?> offset() {
    return offset;
  }

  synchronized void sent(SourceRecord barrier, ResumePoint point) {
    unacknowledged.put(barrier, point);
  }

  synchronized void acknowledge(SourceRecord record) {
    Optional.ofNullable(unacknowledged.remove(record)).ifPresent(point -> acknowledged = point);
  }

  private void adopt(ResumePoint point) {
    if (!point.equals(safe)) {
      offset = safe == null ? point.toOffset() : point.toOffset(safe, offset);
      safe = point;
    }
  }
}
