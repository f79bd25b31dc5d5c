package io.pgsluice.source.order;

import io.pgsluice.control.Barrier;
import io.pgsluice.control.BatchId;
import io.pgsluice.model.Change;
import io.pgsluice.model.TableDefinition;

/** Where batches go. */
public interface Output {
  /** Makes a definition known before the barrier that names it. */
  void define(TableDefinition definition);

  /**
   * Adds to the open batch, waiting if too much is in flight. If a mask fails it throws a {@code
   * CompletionException}, as a read that fails does.
   */
  void add(BatchId batch, Change change);

  /** How long a batch should last, for what closing it costs. */
  default long leastBatchMillis() {
    return 0;
  }

  /** Closes the open batch. The barrier has no spans yet. */
  void close(Barrier barrier, ResumePoint resumePoint);
}
