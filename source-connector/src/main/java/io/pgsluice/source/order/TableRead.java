package io.pgsluice.source.order;

import io.pgsluice.model.Change;
import java.util.Optional;

/** One read of one table. Only {@link #observe} is called inside a transaction. */
sealed interface TableRead permits KeyedRead, ScanRead, SyncRead {
  /** Sees each change of the table as it is emitted. */
  void observe(Change change);

  /** Whether {@link #advance} would now emit the read's first step. */
  boolean aboutToBegin();

  /**
   * Emits what is ready, keeps up to {@code lanes} queries going, and returns whether the read is
   * complete.
   */
  boolean advance(OpenBatch batch, int lanes);

  /** Empty if an interruption would start the read over. */
  Optional<TableProgress.Bookmark> bookmark();

  void cancel();
}
