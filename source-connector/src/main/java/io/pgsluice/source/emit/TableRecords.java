package io.pgsluice.source.emit;

import io.pgsluice.control.BatchId;
import io.pgsluice.model.Change;

/** Writes the changes of one definition in a record format. */
interface TableRecords {
  void add(BatchId batch, Change change, long nowMillis);

  /** How many bytes it holds for records that it has yet to write. */
  default int held() {
    return 0;
  }

  default void flush() {}
}
