package io.pgsluice.sink.apply;

import io.pgsluice.sink.stage.Entry;

/**
 * Applies one table's entries in order, a bounded slice at a time, within the epoch's transaction.
 */
public interface TableWriter {
  /** {@code sequence} becomes the row's {@code _sluice_seq}. */
  void write(Entry entry, long sequence);

  void flush();
}
