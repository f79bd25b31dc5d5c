package io.pgsluice.sink.apply;

/** Fills the table of a read. */
public interface ShadowWriter extends TableWriter {
  /** From now on a row may come twice. */
  void index();

  boolean indexed();
}
