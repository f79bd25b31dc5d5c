package io.pgsluice.sink.stage;

import io.pgsluice.model.Commit;
import io.pgsluice.model.Lsn;

/**
 * What a record of another source says besides its change. Such a change has no transaction, so
 * this is staged in its place.
 */
public enum ForeignRole {
  PLAIN,
  TOMBSTONE,
  /** The delete that begins a key change. */
  OLD_KEY,
  /** The create that ends one. */
  NEW_KEY;

  private static final ForeignRole[] ALL = values();

  public static ForeignRole of(Entry entry) {
    return ALL[(int) entry.commit().xid()];
  }

  @SuppressWarnings("EnumOrdinal") // The order is part of the stage's format.
  public Commit commit() {
    return new Commit(Lsn.ZERO, ordinal(), 0);
  }
}
