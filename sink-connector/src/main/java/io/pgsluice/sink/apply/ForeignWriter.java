package io.pgsluice.sink.apply;

import io.pgsluice.sink.ledger.TableState;

/**
 * Writes the records of a topic that pgsluice did not write to one table, which it creates and
 * widens as they need.
 */
public interface ForeignWriter extends TableWriter {
  /** The table's state, after a flush. */
  TableState state();
}
