package io.pgsluice.sink.stage;

import io.pgsluice.control.BatchId;

/**
 * Consecutive records of one partition, batch and definition, staged as one value.
 *
 * @param definition empty for a barrier, whose payload is its JSON
 */
public record Segment(Partition partition, long firstOffset, BatchId batch, String definition) {
  /** That of records that pgsluice did not write. */
  public static final BatchId NO_BATCH = new BatchId("", 0);

  public boolean foreign() {
    return batch.equals(NO_BATCH);
  }
}
