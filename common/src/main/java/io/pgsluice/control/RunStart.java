package io.pgsluice.control;

import io.pgsluice.model.Lsn;

/**
 * When a run took the slot, which puts runs in order.
 *
 * @param lsn past all that earlier runs have read, unless the server has gone back
 * @param millis by the server's clock, which tells that case from a zombie
 */
public record RunStart(Lsn lsn, long millis) {
  public static final RunStart NONE = new RunStart(Lsn.ZERO, 0);

  /** The log stands still on an idle standby, and for a source that follows none. */
  public boolean before(RunStart other) {
    return lsn.equals(other.lsn) ? millis < other.millis : lsn.before(other.lsn);
  }
}
