package io.pgsluice.sink.apply;

import io.pgsluice.control.Scope;

/** Fills the table of a read. */
public interface ShadowWriter extends TableWriter {
  /** From now on a row may come twice. */
  void index();

  boolean indexed();

  /** Takes out the rows that a read of some partitions is about to bring. */
  void clear(Scope scope);
}
