package io.pgsluice.sink.epoch;

import io.pgsluice.sink.stage.Partition;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;

/** What every kind of epoch owes the stage. */
final class Housekeeping {
  private static final long TIDY_BYTES = 128 << 20;

  /** What an epoch's own bookkeeping counts for, so that small ones are tidied after too. */
  private static final long EPOCH_BYTES = 2 << 20;

  private long turnover;

  /** Whatever was staged since {@code progress} was read lies above it. */
  static void mark(Books books, Stream<Partition> partitions, Map<Partition, Long> progress) {
    Map<Partition, Long> markers = new HashMap<>();
    partitions
        .filter(progress::containsKey)
        .forEach(partition -> markers.put(partition, progress.get(partition)));
    books
        .lowestStaged(markers.keySet())
        .forEach((partition, lowest) -> markers.merge(partition, lowest, Math::min));
    books.mark(markers);
  }

  /** Counts an epoch, and returns whether it is time to tidy. */
  boolean dueAfter(long bytes) {
    turnover += EPOCH_BYTES + bytes;
    boolean due = turnover >= TIDY_BYTES;
    turnover = due ? 0 : turnover;
    return due;
  }
}
