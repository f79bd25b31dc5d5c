package io.pgsluice.sink.ddl;

/** Why a table is compared with a definition. */
public enum Occasion {
  /** The source has altered it, or a hold may be over. */
  CHANGE,
  /** It has refused a value, or would round one. */
  MISFIT,
  /** A read of some of its rows is to be put in place. */
  PART_READ,
  /** The same, with a value for every cell. */
  WHOLE_READ;

  boolean read() {
    return this == PART_READ || this == WHOLE_READ;
  }
}
