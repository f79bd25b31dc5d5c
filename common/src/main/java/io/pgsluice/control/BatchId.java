package io.pgsluice.control;

/**
 * A batch: the {@code number}th of a run, which is one unbroken pass of the source over the log.
 */
public record BatchId(String run, long number) {
  public boolean atOrBefore(BatchId other) {
    return run.equals(other.run) && number <= other.number;
  }

  public BatchId next() {
    return new BatchId(run, number + 1);
  }
}
