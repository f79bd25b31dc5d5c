package io.pgsluice.sink.epoch;

/**
 * Applies what is staged of one source, or of all foreign topics. All that it decides on is in the
 * target, so any task may run it at any time.
 */
public interface EpochLoop {
  /** What an attempt found. */
  enum Outcome {
    APPLIED,
    ROWS_AWAITED,
    NOTHING_STAGED
  }

  Outcome applyNext(Books books, TargetTables tables);
}
