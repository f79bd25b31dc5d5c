package io.pgsluice.sink.mirror;

import io.pgsluice.model.Change;
import io.pgsluice.sink.schema.Actor;

/** A slice of one table's changes, reduced to their net effect. */
interface Gathered {
  void add(Change change, long sequence);

  long weight();

  /**
   * Writes them, and starts the next slice. Returns false if the table lacks a row that they
   * change.
   */
  boolean write(Actor actor);
}
